#include "sim/thesis/index.h"

/* The vision of the keenest common species. Rarer ones may see farther; their searches are merely slower. */
static float usual_radius(const es_sim *sim) {
    float radius = 0;
    for (int s = 0; s < sim->config.species_count; s++)
        if (20 * sim->counters.species[s].alive >= sim->animals.table.count)
            radius = es_max(radius, sim->thesis.watchlists[s].far_sight);
    return radius;
}

static es_points points_of(const es_sim *sim, const es_table *table, const uint8_t *tags) {
    return (es_points){es_xs(table),         es_ys(table),      tags, table->count, sim->terrain->width,
                       sim->terrain->height, usual_radius(sim), true};
}

es_status es_build_index(es_sim *sim, es_index *index, const es_table *table, const uint8_t *tags,
                         int parts) {
    es_points points = points_of(sim, table, tags);
    ES_TRY(es_grid_build(&index->grid, &points, parts, sim->execution.vector));
    index->fresh = true;
    return ES_OK;
}

static es_status index_bushes(es_sim *sim) {
    const es_grid *grid = &sim->thesis.bush_index.grid;
    ES_TRY(es_build_index(sim, &sim->thesis.bush_index, &sim->bushes.table, NULL, sim->parts));
    for (int32_t entry = 0; entry < grid->count; entry++)
        grid->tag[entry] = sim->bushes.berries[grid->row[entry]] > 0 ? ES_STOCKED : ES_EMPTY;
    return ES_OK;
}

static es_status index_animals(es_sim *sim) {
    es_points points = points_of(sim, &sim->animals.table, sim->animals.tag);
    es_choice involved = {sim->thesis.encounters.involved, sim->thesis.encounters.count};
    return es_grid_build_some(&sim->thesis.animal_index.grid, &points, involved, sim->parts,
                              sim->execution.vector);
}

static bool anyone_scavenges(const es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        if (sim->counters.species[s].alive && sim->config.species[s].diet.scavenges)
            return true;
    return false;
}

static bool is_stale(const es_sim *sim, const es_index *index) {
    return !index->fresh || index->grid.vector != sim->execution.vector;
}

es_status es_index_world(es_sim *sim) {
    if (is_stale(sim, &sim->thesis.bush_index))
        ES_TRY(index_bushes(sim));
    if (is_stale(sim, &sim->thesis.carrot_index))
        ES_TRY(es_build_index(sim, &sim->thesis.carrot_index, &sim->carrots.table, NULL, sim->parts));
    if (is_stale(sim, &sim->thesis.carcass_index) && anyone_scavenges(sim))
        ES_TRY(es_build_index(sim, &sim->thesis.carcass_index, &sim->carcasses.table, sim->carcasses.tag,
                              sim->parts));
    return index_animals(sim);
}
