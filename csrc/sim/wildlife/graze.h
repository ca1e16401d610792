/* Stage 2: animals ask their patches for forage, and share what there is. */
#ifndef ES_WILDLIFE_GRAZE_H
#define ES_WILDLIFE_GRAZE_H

#include "sim/state.h"

es_status es_graze(es_sim *sim);

#endif
