/* Food that grows and food that rots. */
#include "sim/sim.h"

#include <string.h>

/* The i-th of the given places or, if none are given, a random one. */
static es_vec place_for(const es_sim *sim, int64_t id, const float *x, const float *y, int32_t i) {
    es_random random = es_random_for(sim, id, ES_FOR_PLACE);
    return x ? (es_vec){x[i], y[i]} : es_terrain_random_place(sim->terrain, &random);
}

static void log_food(const es_sim *sim, es_worker *worker, es_event_kind kind, const es_table *table,
                     int32_t row, float amount) {
    if (!(sim->logged_events >> kind & 1))
        return;
    bool carcass = table == &sim->carcasses.table;
    es_food food = carcass                        ? ES_FOOD_CARCASS
                   : table == &sim->carrots.table ? ES_FOOD_CARROT
                                                  : ES_FOOD_BERRIES;
    es_log_event(sim, worker,
                 (es_event){.kind = kind,
                            .id = es_ids(table)[row],
                            .other = -1,
                            .species = carcass ? sim->carcasses.species[row] : ES_NO_SPECIES,
                            .food = food,
                            .at = {es_xs(table)[row], es_ys(table)[row]},
                            .amount = amount});
}

static es_status plant_bushes(es_sim *sim, int64_t count, const float *x, const float *y) {
    es_bushes *bushes = &sim->bushes;
    int32_t row = bushes->table.count;
    ES_TRY(es_table_append(&bushes->table, count));
    for (int32_t i = 0; i < count; i++, row++) {
        bushes->id[row] = ES_FIRST_BUSH_ID + sim->counters.bushes_made++;
        es_vec at = place_for(sim, bushes->id[row], x, y, i);
        bushes->x[row] = at.x;
        bushes->y[row] = at.y;
        bushes->berries[row] = es_min(sim->config.bushes.start, sim->config.bushes.capacity);
    }
    sim->bush_index.fresh = false;
    return ES_OK;
}

static es_status plant_carrots(es_sim *sim, int64_t count, const float *x, const float *y) {
    es_carrots *carrots = &sim->carrots;
    int32_t row = carrots->table.count;
    ES_TRY(es_table_append(&carrots->table, count));
    for (int32_t i = 0; i < count; i++, row++) {
        carrots->id[row] = ES_FIRST_CARROT_ID + sim->counters.carrots_made++;
        es_vec at = place_for(sim, carrots->id[row], x, y, i);
        carrots->x[row] = at.x;
        carrots->y[row] = at.y;
        carrots->value[row] = sim->config.carrots.value;
        log_food(sim, sim->workers, ES_EVENT_GROWTH, &carrots->table, row, sim->config.carrots.value);
    }
    sim->carrot_index.fresh = false;
    return ES_OK;
}

static int32_t patch_of_cell(const es_sim *sim, int32_t column, int32_t row) {
    return row / sim->patch_cells * sim->patch_columns + column / sim->patch_cells;
}

int32_t es_grass_patch(const es_sim *sim, es_vec at) {
    return patch_of_cell(sim, es_terrain_column(sim->terrain, at.x), es_terrain_row(sim->terrain, at.y));
}

/* Patches are squares of whole cells, in rows from the south-west. Unlimited grass needs none. */
int32_t es_grass_patches(const es_sim *sim) {
    const es_rasters *r = &sim->terrain->rasters;
    return isinf(sim->config.grass.capacity) ? 0 : patch_of_cell(sim, r->columns - 1, r->rows - 1) + 1;
}

static es_status sow_grass(es_sim *sim) {
    const es_rasters *r = &sim->terrain->rasters;
    es_grass *grass = &sim->grass;
    ES_TRY(es_table_append(&grass->table, es_grass_patches(sim)));
    for (int32_t patch = 0; patch < grass->table.count; patch++) {
        int32_t west = patch % sim->patch_columns * sim->patch_cells,
                south = patch / sim->patch_columns * sim->patch_cells;
        grass->id[patch] = ES_FIRST_GRASS_ID + patch;
        grass->x[patch] = (float)(west + es_min_int(west + sim->patch_cells, r->columns)) * r->cell_size / 2;
        grass->y[patch] = (float)(south + es_min_int(south + sim->patch_cells, r->rows)) * r->cell_size / 2;
        grass->amount[patch] = INFINITY; /* until it is fitted to its area */
    }
    return ES_OK;
}

static es_status fit_grass(es_sim *sim) {
    const es_rasters *r = &sim->terrain->rasters;
    es_grass *grass = &sim->grass;
    if (es_grass_patches(sim) == 0) {
        grass->table.count = 0;
        return ES_OK;
    }
    ES_TRY(grass->table.count ? ES_OK : sow_grass(sim));
    memset(grass->area, 0, grass->table.count * sizeof *grass->area);
    for (int32_t row = 0; row < r->rows; row++)
        for (int32_t column = 0; column < r->columns; column++)
            grass->area[patch_of_cell(sim, column, row)] +=
                r->ground[row * r->columns + column] == ES_GROUND_GRASS;
    for (int32_t patch = 0; patch < grass->table.count; patch++) {
        grass->area[patch] *= r->cell_size * r->cell_size;
        grass->amount[patch] = es_min(grass->amount[patch], grass->area[patch] * sim->config.grass.capacity);
    }
    return ES_OK;
}

es_status es_refit_food(es_sim *sim) {
    for (int32_t row = 0; row < sim->bushes.table.count; row++)
        sim->bushes.berries[row] = es_min(sim->bushes.berries[row], sim->config.bushes.capacity);
    return fit_grass(sim);
}

es_status es_plant_food(es_sim *sim) {
    ES_TRY(plant_bushes(sim, sim->config.bushes.count, NULL, NULL));
    ES_TRY(plant_carrots(sim, sim->config.carrots.count, NULL, NULL));
    return fit_grass(sim);
}

es_status es_sim_plant(es_sim *sim, int32_t table, int32_t species, int64_t count, const float *x,
                       const float *y) {
    const es_table *target = es_sim_table(sim, table);
    ES_TRY(es_check_walkable(sim, count, x, y));
    if (target == &sim->hives.table || target == &sim->flowers.table)
        return es_place_for_bees(sim, target, species, count, x, y);
    if (species != -1 || (target != &sim->bushes.table && target != &sim->carrots.table))
        return es_fail(ES_ERROR_VALUE, "only bushes, carrots, flowers and hives can be planted");
    ES_TRY(es_begin_change(sim));
    ES_TRY((target == &sim->bushes.table ? plant_bushes : plant_carrots)(sim, count, x, y));
    ES_TRY(es_end_change(sim, es_refit_bees(sim)));
    return es_end_change(sim, es_record_events(sim));
}

/* How many of a series of events, `rate` a second, fall in this step. The nudge keeps one that is due at
 * the end of a step from slipping into the next by rounding. */
static int64_t events_in_step(const es_sim *sim, double rate) {
    double a_step = fmin(rate * sim->config.dt, ES_MAX_ROWS), nudge = 1e-3 * fmin(a_step, 1);
    return (int64_t)(es_now(sim) * a_step + nudge) - (int64_t)((es_now(sim) - 1) * a_step + nudge);
}

static void grow_berries(const es_sim *sim, es_worker *worker, es_range rows) {
    const es_bush_rules *rules = &sim->config.bushes;
    int64_t crops = events_in_step(sim, 1.0 / rules->interval);
    for (int32_t row = rows.begin; crops && row < rows.end; row++) {
        es_random random = es_random_for(sim, sim->bushes.id[row], ES_FOR_GROWTH);
        float *berries = &sim->bushes.berries[row], before = *berries;
        uint64_t gain =
            rules->growth[0] + es_below(&random, (uint64_t)rules->growth[1] - rules->growth[0] + 1);
        *berries = es_min(before + (float)(gain * crops) * es_berry_yield(sim, row), rules->capacity);
        if (*berries > before)
            log_food(sim, worker, ES_EVENT_GROWTH, &sim->bushes.table, row,
                     (*berries - before) * rules->berry_value);
    }
}

static void grow_grass(const es_sim *sim, es_range rows) {
    const es_grass_rules *rules = &sim->config.grass;
    const es_grass *grass = &sim->grass;
    float gain = (float)events_in_step(sim, 1.0 / rules->interval) * rules->interval * rules->regrowth;
    for (int32_t row = rows.begin; gain > 0 && row < rows.end; row++)
        grass->amount[row] =
            es_min(grass->amount[row] + gain * grass->area[row], rules->capacity * grass->area[row]);
}

static void rot(const es_sim *sim, es_worker *worker, const es_table *table, double *value, float decay,
                es_rows *gone) {
    es_range rows = es_share(table->count, (int)(worker - sim->workers), sim->parts);
    double loss = decay * sim->config.dt;
    gone->count = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double before = value[row];
        if ((value[row] = before - loss) > 0)
            continue;
        worker->failed |= !ES_PUSH(*gone, row);
        if (before > 0)
            log_food(sim, worker, ES_EVENT_DECAY, table, row, 0);
    }
}

static void tend_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    es_worker *worker = &sim->workers[part];
    grow_berries(sim, worker, es_share(sim->bushes.table.count, part, parts));
    grow_grass(sim, es_share(sim->grass.table.count, part, parts));
    rot(sim, worker, &sim->carrots.table, sim->carrots.value, sim->config.carrots.decay,
        &worker->gone_carrots);
    rot(sim, worker, &sim->carcasses.table, sim->carcasses.value, sim->config.carcass_decay,
        &worker->gone_carcasses);
}

static void clear_away(es_table *table, es_index *index, const es_rows *gone) {
    for (size_t i = gone->count; i > 0; i--)
        es_table_remove(table, gone->items[i - 1]);
    index->fresh &= gone->count == 0;
}

es_status es_tend_food(es_sim *sim) {
    es_parallel(sim->parts, tend_part, sim);
    if (events_in_step(sim, 1.0 / sim->config.bushes.interval))
        sim->bush_index.fresh = false; /* it knows which bushes are empty */
    for (int part = sim->parts - 1; part >= 0; part--) {
        clear_away(&sim->carrots.table, &sim->carrot_index, &sim->workers[part].gone_carrots);
        clear_away(&sim->carcasses.table, &sim->carcass_index, &sim->workers[part].gone_carcasses);
    }
    int64_t sprouts = events_in_step(sim, sim->config.carrots.rate);
    return sprouts ? plant_carrots(sim, sprouts, NULL, NULL) : ES_OK;
}
