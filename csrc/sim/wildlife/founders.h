/* Animals that were not born here: founders, released animals and immigrants. */
#ifndef ES_WILDLIFE_FOUNDERS_H
#define ES_WILDLIFE_FOUNDERS_H

#include "sim/state.h"

es_status es_place_wild_founders(es_sim *sim);
/* Those that come one after another to the same place, or to any, form groups of up to `start_size`. */
es_status es_release(es_sim *sim, const es_arrivals *arrivals);
es_status es_immigrate(es_sim *sim);

#endif
