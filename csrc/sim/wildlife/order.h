/* Keeps the rows of a large population by species and place, so that neighbours share the cache. */
#ifndef ES_WILDLIFE_ORDER_H
#define ES_WILDLIFE_ORDER_H

#include "sim/state.h"

es_status es_keep_wild_order(es_sim *sim);

#endif
