/* Stage: females that touch a willing male conceive. */
#ifndef ES_THESIS_MATINGS_H
#define ES_THESIS_MATINGS_H

#include "sim/state.h"

es_status es_settle_matings(es_sim *sim);
void es_start_cooldown(es_sim *sim, int32_t row);

#endif
