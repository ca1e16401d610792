/* Formulas that give an amount for each cell of land. */
#ifndef ES_WILDLIFE_CELLS_H
#define ES_WILDLIFE_CELLS_H

#include "sim/state.h"

/* Readies a program, and says whether it may give other values than when `computed_from` was last set. */
es_status es_prepare_cells(es_sim *sim, es_program *program, uint64_t *computed_from, bool *stale);
/* Runs it on up to ES_LANES cells, for es_output. On land, its values must be finite and at least 0. */
es_status es_evaluate_cells(const es_sim *sim, const es_program *program, int32_t first, int count);

static inline bool es_is_land(const es_sim *sim, int32_t cell) {
    return es_ground_walkable(sim->terrain->rasters.ground[cell]);
}

#endif
