/* The grids that the senses search, and the order of rows that makes them cheap. */
#include "sim/actor.h"

enum { SORT_FROM_ROWS = 2048 };

/* The vision of the keenest common species. Rarer ones may see farther; their searches are merely slower. */
static float usual_radius(const es_sim *sim) {
    float radius = 0;
    for (int s = 0; s < sim->config.species_count; s++)
        if (20 * sim->counters.species[s].alive >= sim->animals.table.count)
            radius = es_max(radius, sim->traits[s].far_sight);
    return radius;
}

static es_status build(es_sim *sim, es_index *index, const es_table *table, const uint8_t *tags, int parts) {
    es_points points = {es_xs(table),         es_ys(table),      tags, table->count, sim->terrain->width,
                        sim->terrain->height, usual_radius(sim), true};
    ES_TRY(es_grid_build(&index->grid, &points, parts, sim->execution.vector));
    index->fresh = true;
    return ES_OK;
}

static es_status index_bushes(es_sim *sim) {
    const es_grid *grid = &sim->bush_index.grid;
    ES_TRY(build(sim, &sim->bush_index, &sim->bushes.table, NULL, sim->parts));
    for (int32_t entry = 0; entry < grid->count; entry++)
        grid->tag[entry] = sim->bushes.berries[grid->row[entry]] > 0 ? ES_STOCKED : ES_EMPTY;
    return ES_OK;
}

static bool anyone_scavenges(const es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        if (sim->counters.species[s].alive && sim->config.species[s].scavenges)
            return true;
    return false;
}

es_status es_index_world(es_sim *sim) {
    if (!sim->bush_index.fresh)
        ES_TRY(index_bushes(sim));
    if (!sim->carrot_index.fresh)
        ES_TRY(build(sim, &sim->carrot_index, &sim->carrots.table, NULL, sim->parts));
    if (!sim->carcass_index.fresh && anyone_scavenges(sim))
        ES_TRY(build(sim, &sim->carcass_index, &sim->carcasses.table, sim->carcasses.tag, sim->parts));
    return build(sim, &sim->animal_index, &sim->animals.table, sim->animals.tag, sim->parts);
}

static es_status sort_table(es_sim *sim, es_index *index, es_table *table, int grid_parts) {
    if (table->count < SORT_FROM_ROWS)
        return ES_OK;
    ES_TRY(build(sim, index, table, NULL, grid_parts));
    index->fresh = false;
    void *spare;
    const int32_t *order = es_grid_take_order(&index->grid, &spare);
    es_table_reorder(table, order, spare, sim->parts);
    return ES_OK;
}

es_status es_sort_rows(es_sim *sim, bool from_scratch) {
    int grid_parts = from_scratch ? 1 : sim->parts;
    if (from_scratch)
        ES_TRY(sort_table(sim, &sim->bush_index, &sim->bushes.table, grid_parts));
    ES_TRY(sort_table(sim, &sim->carrot_index, &sim->carrots.table, grid_parts));
    ES_TRY(sort_table(sim, &sim->carcass_index, &sim->carcasses.table, grid_parts));
    return sort_table(sim, &sim->animal_index, &sim->animals.table, grid_parts);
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
