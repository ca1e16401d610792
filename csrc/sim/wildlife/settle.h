/* Stage 6, last part: groups take homes, at a distance from those of their species. */
#ifndef ES_WILDLIFE_SETTLE_H
#define ES_WILDLIFE_SETTLE_H

#include "sim/state.h"

es_status es_settle_groups(es_sim *sim);

#endif
