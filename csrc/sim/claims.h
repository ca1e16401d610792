/* Contests. Animals that want the same thing go in the order of a random priority, drawn anew in each step.
 */
#ifndef ES_CLAIMS_H
#define ES_CLAIMS_H

#include "sim/state.h"

uint64_t es_priority(const es_sim *sim, int32_t row);
void es_sort_claims(const es_sim *sim, es_claims *claims);
/* Gathers every worker's claims of one sort in the first worker's list, in the order of their priorities. */
es_claims *es_order_claims(es_sim *sim, size_t list_offset);

#endif
