/* What keeps C safe from the bees' numbers and from a saved state. */
#include "sim/bees/bees.h"

static bool all_within(const float *first, const float *last, float low, float high) {
    for (; first <= last; first++)
        if (!(*first >= low && *first <= high))
            return false;
    return true;
}

static bool rules_valid(const es_bee_rules *r) {
    int64_t days = 0;
    for (int stage = 0; stage < 3; stage++)
        days += r->brood_days[stage] > 0 ? r->brood_days[stage] : ES_MAX_BROOD_DAYS + 1;
    return days <= ES_MAX_BROOD_DAYS && all_within(&r->time_scale, &r->starving_time, 1e-7f, 1e9f) &&
           all_within(&r->flight_cost, &r->most_eggs, 0, 1e9f) && r->time_scale <= 1e4f && r->zigzag <= 140 &&
           r->most_eggs <= 1e6f && r->carry_over <= 1 && r->most_visits <= 1e6f;
}

es_status es_check_bee_config(const es_config *c) {
    bool valid = c->plant_count >= (c->hive_count > 0) && c->plant_count <= ES_MAX_PLANTS &&
                 c->hive_count >= 0 && c->hive_count <= ES_MAX_HIVE_KINDS && c->hazard_count >= 0 &&
                 c->hazard_count <= ES_MAX_HAZARDS &&
                 all_within(&c->bushes.pollinator_dependence, &c->bushes.pollinator_dependence, 0, 1) &&
                 (c->plant_count == 0 || rules_valid(&c->bees));
    for (const es_plant *p = c->plants; valid && p < c->plants + c->plant_count; p++)
        valid = all_within(&p->blossoms, &p->blossom_life, 1e-7f, 1e9f) &&
                all_within(&p->nectar, &p->refill, 0, 1e9f);
    for (const es_hive_kind *h = c->hives; valid && h < c->hives + c->hive_count; h++)
        valid = h->bees >= 0 && h->room >= 0 && all_within(&h->honey, &h->pollen, 0, 1e9f);
    return valid ? ES_OK : es_fail(ES_ERROR_VALUE, "a number of the bees, hives or plants is out of range");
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
