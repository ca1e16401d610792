/* Stage 5, second part: litters are born, and take their reserves from their mothers. */
#ifndef ES_WILDLIFE_BIRTHS_H
#define ES_WILDLIFE_BIRTHS_H

#include "sim/state.h"

es_status es_bear_litters(es_sim *sim);

#endif
