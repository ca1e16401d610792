/* Stage: deaths from hunger, thirst and age. */
#ifndef ES_THESIS_DEATHS_H
#define ES_THESIS_DEATHS_H

#include "sim/state.h"

es_status es_settle_deaths(es_sim *sim);
/* Counts a death and appends its carcass. The killer is an id, or -1. */
es_status es_die(es_sim *sim, int32_t row, int cause, int64_t killer);
es_status es_kill_animals(es_sim *sim, const es_removals *doomed);

#endif
