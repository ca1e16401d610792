#include "sim/thesis/order.h"

#include "sim/thesis/encounters.h"
#include "sim/thesis/index.h"

enum { SORT_FROM_ROWS = 2048 };

static es_status sort_table(es_sim *sim, es_index *index, es_table *table, int grid_parts) {
    if (table->count < SORT_FROM_ROWS)
        return ES_OK;
    ES_TRY(es_build_index(sim, index, table, NULL, grid_parts));
    index->fresh = false;
    void *spare;
    const int32_t *order = es_grid_take_order(&index->grid, &spare);
    es_table_reorder(table, order, spare, sim->parts);
    return ES_OK;
}

/* A sort needs a grid of all the animals, and a step a smaller one and the encounters. They take turns at the
 * memory. */
static es_status sort_animals(es_sim *sim, int grid_parts) {
    es_free_encounters(&sim->thesis.encounters);
    ES_TRY(sort_table(sim, &sim->thesis.animal_index, &sim->animals.table, grid_parts));
    es_grid_free(&sim->thesis.animal_index.grid);
    return ES_OK;
}

es_status es_sort_rows(es_sim *sim, bool from_scratch) {
    int grid_parts = from_scratch ? 1 : sim->parts;
    if (from_scratch)
        ES_TRY(sort_table(sim, &sim->thesis.bush_index, &sim->bushes.table, grid_parts));
    ES_TRY(sort_table(sim, &sim->thesis.carrot_index, &sim->carrots.table, grid_parts));
    ES_TRY(sort_table(sim, &sim->thesis.carcass_index, &sim->carcasses.table, grid_parts));
    return sort_animals(sim, grid_parts);
}

/* The less of a world fits in the cache, the more a row out of place costs. */
static int steps_between_sorts(int32_t animals) {
    return animals < 32768 ? 128 : animals < 262144 ? 64 : 32;
}

/* At fixed steps, so that even the order of rows is the same however a run is computed. */
es_status es_keep_order(es_sim *sim) {
    bool due = sim->counters.steps % steps_between_sorts(sim->animals.table.count) == 0;
    return due ? es_sort_rows(sim, false) : ES_OK;
}
