/* Walks each animal straight towards its goal, and never past it. */
#ifndef ES_THESIS_MOVE_H
#define ES_THESIS_MOVE_H

#include "sim/thesis/actor.h"

void es_move_rows(const es_sim *sim, int32_t first, int count, const float *strides);

#endif
