/* Fleeing. */
#ifndef ES_THESIS_FLIGHT_H
#define ES_THESIS_FLIGHT_H

#include "sim/thesis/actor.h"

/* Moves those of a block that flee, and sets their strides to ES_MOVED. */
void es_flee(const es_sim *sim, int32_t first, int count, float *strides);

#endif
