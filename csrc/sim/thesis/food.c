#include "sim/thesis/food.h"

#include "sim/bees/flowers.h"
#include "sim/events.h"
#include "sim/logs.h"

#include <string.h>

static void log_food(const es_sim *sim, es_worker *worker, es_event_kind kind, const es_table *table,
                     es_food food, int32_t row, float amount) {
    if (!(sim->logged_events >> kind & 1))
        return;
    es_log_event(sim, worker,
                 (es_event){.kind = kind,
                            .id = es_ids(table)[row],
                            .other = -1,
                            .species = food == ES_FOOD_CARCASS ? sim->carcasses.species[row] : ES_NO_SPECIES,
                            .food = food,
                            .at = {es_xs(table)[row], es_ys(table)[row]},
                            .amount = amount});
}

es_status es_plant_bushes(es_sim *sim, const es_arrivals *arrivals) {
    es_bushes *bushes = &sim->bushes;
    int32_t row = bushes->table.count;
    ES_TRY(es_table_append(&bushes->table, arrivals->count));
    for (int32_t i = 0; i < arrivals->count; i++, row++) {
        bushes->id[row] = ES_FIRST_BUSH_ID + sim->counters.bushes_made++;
        es_vec at = es_place_of_arrival(sim, arrivals, i, bushes->id[row]);
        bushes->x[row] = at.x;
        bushes->y[row] = at.y;
        bushes->berries[row] = es_min(sim->config.bushes.start, sim->config.bushes.capacity);
    }
    sim->thesis.bush_index.fresh = false;
    return ES_OK;
}

es_status es_plant_carrots(es_sim *sim, const es_arrivals *arrivals) {
    es_carrots *carrots = &sim->carrots;
    int32_t row = carrots->table.count;
    ES_TRY(es_table_append(&carrots->table, arrivals->count));
    for (int32_t i = 0; i < arrivals->count; i++, row++) {
        carrots->id[row] = ES_FIRST_CARROT_ID + sim->counters.carrots_made++;
        es_vec at = es_place_of_arrival(sim, arrivals, i, carrots->id[row]);
        carrots->x[row] = at.x;
        carrots->y[row] = at.y;
        carrots->value[row] = sim->config.carrots.value;
        log_food(sim, sim->workers, ES_EVENT_GROWTH, &carrots->table, ES_FOOD_CARROT, row,
                 sim->config.carrots.value);
    }
    sim->thesis.carrot_index.fresh = false;
    return ES_OK;
}

static int32_t patch_of_cell(const es_sim *sim, int32_t column, int32_t row) {
    return row / sim->thesis.patch_cells * sim->thesis.patch_columns + column / sim->thesis.patch_cells;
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
        int32_t west = patch % sim->thesis.patch_columns * sim->thesis.patch_cells,
                south = patch / sim->thesis.patch_columns * sim->thesis.patch_cells;
        grass->id[patch] = ES_FIRST_GRASS_ID + patch;
        grass->x[patch] =
            (float)(west + es_min_int(west + sim->thesis.patch_cells, r->columns)) * r->cell_size / 2;
        grass->y[patch] =
            (float)(south + es_min_int(south + sim->thesis.patch_cells, r->rows)) * r->cell_size / 2;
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
    ES_TRY(es_plant_bushes(sim, &(es_arrivals){.count = sim->config.bushes.count}));
    ES_TRY(es_plant_carrots(sim, &(es_arrivals){.count = sim->config.carrots.count}));
    return fit_grass(sim);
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
            log_food(sim, worker, ES_EVENT_GROWTH, &sim->bushes.table, ES_FOOD_BERRIES, row,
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

static void rot(const es_sim *sim, es_worker *worker, const es_table *table, es_food food, double *value,
                float decay, es_rows *gone) {
    es_range rows = es_share(table->count, (int)(worker - sim->workers), sim->parts);
    double loss = decay * sim->config.dt;
    gone->count = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double before = value[row];
        if ((value[row] = before - loss) > 0)
            continue;
        worker->failed |= !ES_PUSH(*gone, row);
        if (before > 0)
            log_food(sim, worker, ES_EVENT_DECAY, table, food, row, 0);
    }
}

static void tend_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    es_worker *worker = &sim->workers[part];
    grow_berries(sim, worker, es_share(sim->bushes.table.count, part, parts));
    grow_grass(sim, es_share(sim->grass.table.count, part, parts));
    rot(sim, worker, &sim->carrots.table, ES_FOOD_CARROT, sim->carrots.value, sim->config.carrots.decay,
        &worker->gone_carrots);
    rot(sim, worker, &sim->carcasses.table, ES_FOOD_CARCASS, sim->carcasses.value,
        sim->config.carcasses.decay, &worker->gone_carcasses);
}

static void clear_away(es_table *table, es_index *index, const es_rows *gone) {
    for (size_t i = gone->count; i > 0; i--)
        es_table_remove(table, gone->items[i - 1]);
    index->fresh &= gone->count == 0;
}

es_status es_tend_food(es_sim *sim) {
    es_parallel(sim->parts, tend_part, sim);
    if (events_in_step(sim, 1.0 / sim->config.bushes.interval))
        sim->thesis.bush_index.fresh = false; /* it knows which bushes are empty */
    for (int part = sim->parts - 1; part >= 0; part--) {
        clear_away(&sim->carrots.table, &sim->thesis.carrot_index, &sim->workers[part].gone_carrots);
        clear_away(&sim->carcasses.table, &sim->thesis.carcass_index, &sim->workers[part].gone_carcasses);
    }
    int64_t sprouts = events_in_step(sim, sim->config.carrots.rate);
    return sprouts ? es_plant_carrots(sim, &(es_arrivals){.count = sprouts}) : ES_OK;
}

static double sum_floats(const float *values, int32_t count) {
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

void es_count_food(const es_sim *sim, int32_t row) {
    const es_count_log *log = &sim->recorder->counts;
    log->berries[row] = sum_floats(sim->bushes.berries, sim->bushes.table.count);
    log->grass[row] = sim->grass.table.count ? sum_floats(sim->grass.amount, sim->grass.table.count) : NAN;
    log->carrots[row] = sim->carrots.table.count;
    log->carcasses[row] = sim->carcasses.table.count;
    double carrion = 0;
    for (int32_t i = 0; i < sim->carcasses.table.count; i++)
        carrion += sim->carcasses.value[i];
    log->carrion[row] = carrion;
}
