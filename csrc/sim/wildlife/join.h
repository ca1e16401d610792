/* Stage 6, second part: loners join groups. */
#ifndef ES_WILDLIFE_JOIN_H
#define ES_WILDLIFE_JOIN_H

#include "sim/state.h"

es_status es_join_groups(es_sim *sim);

#endif
