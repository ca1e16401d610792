/* Animals that enter the world from outside. */
#ifndef ES_THESIS_FOUNDERS_H
#define ES_THESIS_FOUNDERS_H

#include "sim/state.h"

es_status es_spawn(es_sim *sim, const es_arrivals *arrivals);
es_status es_place_founders(es_sim *sim);

#endif
