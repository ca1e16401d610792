#include "sim/wildlife/places.h"

#include "sim/formulas/scope.h"
#include "sim/wildlife/cells.h"
#include "sim/wildlife/choices.h"

/* Only the sum for each block of cells is kept, and a draw computes its block again. */
static es_status weigh_block(const es_sim *sim, const es_program *where, size_t block, double *running) {
    int32_t first = (int32_t)block * ES_LANES,
            count = es_min_int(ES_LANES, (int32_t)es_cell_count(sim) - first);
    ES_TRY(es_evaluate_cells(sim, where, first, count));
    double sum = 0;
    for (int i = 0; i < ES_LANES; i++)
        running[i] = sum += i < count && es_is_land(sim, first + i) ? es_output(where, 0, 0)[i] : 0;
    return ES_OK;
}

es_status es_weigh_cells(es_sim *sim, int species) {
    es_way_of_life *way = &sim->wildlife.ways[species];
    size_t blocks = (es_cell_count(sim) + ES_LANES - 1) / ES_LANES;
    bool stale = false;
    ES_TRY(way->habits.where ? es_prepare_cells(sim, way->habits.where, &way->weighed_from, &stale) : ES_OK);
    if (!stale)
        return ES_OK;
    if (!ES_RESERVE(way->weight_before, blocks + 1))
        return es_out_of_memory(sim);
    double *before = way->weight_before.items, running[ES_LANES];
    way->weight_before.count = blocks + 1;
    *before = 0;
    for (size_t block = 0; block < blocks; block++) {
        ES_TRY(weigh_block(sim, way->habits.where, block, running));
        before[block + 1] = before[block] + running[ES_LANES - 1];
    }
    if (!(before[blocks] > 1e-290))
        return es_fail(ES_ERROR_VALUE, "%s: is 0 on all land, so there is no place for a new animal",
                       *way->habits.where->text.output_keys);
    return ES_OK;
}

/* The first of some rising sums that lies above a share, below 1, of the last. */
static size_t first_above(const double *sums, size_t count, double share) {
    size_t low = 0, high = count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sums[middle] > share * sums[count - 1])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Rounding can carry a point over its cell's border, and then the centre serves. */
static es_vec place_in_cell(const es_terrain *terrain, int32_t cell, es_random *random) {
    int32_t column = cell % terrain->rasters.columns, line = cell / terrain->rasters.columns;
    es_vec corner = {(float)column, (float)line}, within = {es_uniform(random), 0};
    within.y = es_uniform(random);
    es_vec at = es_scale(es_add(corner, within), terrain->rasters.cell_size);
    if (es_terrain_contains(terrain, at) && es_terrain_cell(terrain, at) == cell)
        return at;
    return es_scale(es_add(corner, (es_vec){0.5f, 0.5f}), terrain->rasters.cell_size);
}

es_status es_draw_place(const es_sim *sim, int species, int64_t id, es_vec *place) {
    const es_way_of_life *way = &sim->wildlife.ways[species];
    es_random random = es_random_for(sim, id, ES_FOR_PLACE);
    if (way->habits.where == NULL) {
        *place = es_terrain_random_place(sim->terrain, &random);
        return ES_OK;
    }
    double running[ES_LANES];
    size_t block =
        first_above(way->weight_before.items + 1, way->weight_before.count - 1, es_fine_uniform(&random));
    ES_TRY(weigh_block(sim, way->habits.where, block, running));
    size_t cell = block * ES_LANES + first_above(running, ES_LANES, es_fine_uniform(&random));
    *place = place_in_cell(sim->terrain, (int32_t)cell, &random);
    return ES_OK;
}
