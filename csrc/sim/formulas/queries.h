/* Choosing rows of a table by formulas, and computing values for them. */
#ifndef ES_FORMULAS_QUERIES_H
#define ES_FORMULAS_QUERIES_H

#include "sim/state.h"

es_status es_check_query(const es_sim *sim, const es_query *query);
/* Fills in the simulation's selection. A rate acts over `seconds`, and `key` picks its random numbers. */
es_status es_run_query(es_sim *sim, const es_query *query, double seconds, uint64_t key);

static inline const double *es_selected_values(const es_sim *sim, int32_t output) {
    return sim->formulas.selection.values.items + (size_t)output * sim->formulas.selection.count;
}

#endif
