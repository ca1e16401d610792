#include "sim/wildlife/order.h"

#include "sim/wildlife/choices.h"

enum { SORT_FROM_ROWS = 32768, STEPS_BETWEEN_SORTS = 128 };

/* Keeps the order within each species. */
static void sort_by_species(const es_sim *sim, const int32_t *rows, int32_t *sorted) {
    int64_t next[ES_MAX_SPECIES] = {0};
    for (int s = 1; s < sim->config.species_count; s++)
        next[s] = next[s - 1] + sim->counters.species[s - 1].alive;
    for (int32_t i = 0; i < sim->animals.table.count; i++)
        sorted[next[sim->animals.species[rows[i]]]++] = rows[i];
}

/* The grid is let go again, since nothing else needs one of all animals. */
static es_status sort_rows(es_sim *sim, es_grid *grid) {
    es_animals *a = &sim->animals;
    es_rows *order = &sim->wildlife.roster.touched_rows;
    es_points points = {a->x,           a->y, NULL, a->table.count, sim->terrain->width, sim->terrain->height,
                        .thrifty = true};
    void *spare;
    points.radius = 16 * sqrtf(points.width * points.height / (float)points.count);
    ES_TRY(es_grid_build(grid, &points, 1, sim->execution.vector));
    sort_by_species(sim, es_grid_take_order(grid, &spare), order->items);
    es_table_reorder(&a->table, order->items, spare, sim->parts);
    es_touch_all_groups(sim);
    return ES_OK;
}

/* At fixed steps, so that even the order of rows is the same however a run is computed. */
es_status es_keep_wild_order(es_sim *sim) {
    if (sim->animals.table.count < SORT_FROM_ROWS || es_now(sim) % STEPS_BETWEEN_SORTS != 1)
        return ES_OK;
    es_grid grid = {0};
    es_status status = sort_rows(sim, &grid);
    es_grid_free(&grid);
    return status ? status : es_update_roster(sim);
}
