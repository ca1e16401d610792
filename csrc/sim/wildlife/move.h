/* Stage 1: each group chooses among some candidate places, by weights. */
#ifndef ES_WILDLIFE_MOVE_H
#define ES_WILDLIFE_MOVE_H

#include "sim/state.h"

es_status es_move_groups(es_sim *sim);

#endif
