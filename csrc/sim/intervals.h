/* How often a rule, a driver or a sample is due. An interval counts steps or, below 0, calendar years. */
#ifndef ES_INTERVALS_H
#define ES_INTERVALS_H

#include "sim/state.h"

/* Whether one ends with the present step. Years end with the step nearest to the start's anniversary. */
bool es_interval_ends(const es_sim *sim, int64_t every);
/* Its length, with years of 365.25 days. */
double es_interval_seconds(const es_sim *sim, int64_t every);

#endif
