#include "sim/bees/checks.h"

es_status es_check_bee_config(const es_config *config) {
    const int32_t *days = config->bees.brood_days;
    if (config->plant_count == 0)
        return es_fail(ES_ERROR_VALUE, "hives need a plant for the bushes' blossoms");
    if (es_min_int(es_min_int(days[0], days[1]), days[2]) < 1 ||
        (int64_t)days[0] + days[1] + days[2] > ES_MAX_BROOD_DAYS)
        return es_fail(ES_ERROR_VALUE, "bees.brood_days: must each be at least 1, and %d at most in all",
                       ES_MAX_BROOD_DAYS);
    return ES_OK;
}

static es_status check_arrivals(const es_arrivals *arrivals, int32_t kinds, const char *table) {
    if (arrivals->kind < 0 || arrivals->kind >= kinds || (arrivals->count && !arrivals->x))
        return es_fail(ES_ERROR_VALUE, "%s need a kind that the scenario has, and places", table);
    return ES_OK;
}

es_status es_check_new_hives(const es_sim *sim, const es_arrivals *arrivals) {
    ES_TRY(check_arrivals(arrivals, sim->config.hive_count, "hives"));
    if ((double)arrivals->count * sim->config.hives[arrivals->kind].bees >
        ES_MAX_ROWS - sim->bees.table.count)
        return es_fail(ES_ERROR_LIMIT, "there can be %d bees at most", ES_MAX_ROWS);
    return ES_OK;
}

es_status es_check_new_flowers(const es_sim *sim, const es_arrivals *arrivals) {
    return check_arrivals(arrivals, sim->config.plant_count, "flowers");
}

es_status es_check_bee_edit(const es_sim *sim, const es_edit *e) {
    const float *x = es_edited(e, "patch_x"), *y = es_edited(e, "patch_y");
    const uint8_t *plant = es_edited(e, "plant");
    for (int32_t row = 0; row < e->table->count; row++) {
        if (plant[row] >= sim->config.plant_count && plant[row] != ES_NO_PLANT)
            return es_fail(ES_ERROR_VALUE, "bees.plant: row %d holds %d, which is no plant", row, plant[row]);
        if (x[row] > sim->terrain->width || y[row] > sim->terrain->height)
            return es_fail(ES_ERROR_VALUE, "bees.patch_x and patch_y: row %d is outside the world", row);
    }
    return ES_OK;
}

es_status es_check_flower_edit(const es_sim *sim, const es_edit *e) {
    const es_flowers *f = &sim->flowers;
    const float *x = es_edited(e, "x"), *y = es_edited(e, "y");
    for (int32_t row = 0; row < f->table.count; row++)
        if (f->bush[row] >= 0 && (x[row] != f->x[row] || y[row] != f->y[row]))
            return es_fail(ES_ERROR_VALUE, "flowers: row %d is a bush's blossoms; move the bush", row);
    return ES_OK;
}

static bool among(int64_t id, int64_t first, int64_t made) {
    return id >= first && id - first < made;
}

es_status es_check_bee_state(const es_sim *sim) {
    const es_counters *c = &sim->counters;
    const es_bees *b = &sim->bees;
    const es_flowers *f = &sim->flowers;
    bool valid = c->hives_made <= ES_MAX_ROWS && c->flowers_made <= ES_MAX_ROWS &&
                 (sim->config.hive_count ? c->bushes_made <= ES_MAX_ROWS : b->table.count == 0);
    for (int32_t row = 0; valid && row < b->table.count; row++)
        valid = among(b->hive[row], ES_FIRST_HIVE_ID, c->hives_made) &&
                es_max(b->x[row], b->goal_x[row]) <= sim->terrain->width &&
                es_max(b->y[row], b->goal_y[row]) <= sim->terrain->height;
    for (int32_t row = 0; valid && row < sim->hives.table.count; row++)
        valid = sim->hives.kind[row] < sim->config.hive_count;
    for (int32_t row = 0; valid && row < f->table.count; row++)
        valid = f->species[row] < sim->config.plant_count &&
                (f->bush[row] == -1 || among(f->bush[row], ES_FIRST_BUSH_ID, c->bushes_made));
    return valid ? ES_OK
                 : es_fail(ES_ERROR_VALUE, "a bee, hive or flower has an impossible place, hive or kind");
}
