/* Stage 5, first part: seasons, conceptions and the choice of fathers. */
#ifndef ES_WILDLIFE_CONCEIVE_H
#define ES_WILDLIFE_CONCEIVE_H

#include "sim/state.h"

es_status es_conceive(es_sim *sim);

#endif
