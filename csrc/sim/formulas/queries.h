/* Choosing rows of a table by formulas, and computing values for them. */
#ifndef ES_FORMULAS_QUERIES_H
#define ES_FORMULAS_QUERIES_H

#include "sim/state.h"

es_status es_check_query(const es_sim *sim, const es_query *query);
/* Fills in the simulation's selection. A rate acts over `seconds`, and `key` picks its random numbers. */
es_status es_run_query(es_sim *sim, const es_query *query, double seconds, uint64_t key);

/* Likewise among some rising rows. Of a rate with several outputs, all are checked and the last one counts.
 */
es_status es_run_query_among(es_sim *sim, const es_query *query, const int32_t *among, int32_t count,
                             double seconds, uint64_t key);
/* Fails, with the key and the row, for the i-th of the selection. `reason` is what its value must be. */
es_status es_refuse_selected(const es_sim *sim, const es_program *program, int32_t output, int32_t i,
                             const char *reason);
/* Likewise for the first whose value lies outside the bounds, if any. */
es_status es_check_selected(const es_sim *sim, const es_program *program, int32_t output, double low,
                            double high, const char *reason);

static inline const double *es_selected_values(const es_sim *sim, int32_t output) {
    return sim->formulas.selection.values.items + (size_t)output * sim->formulas.selection.count;
}

#endif
