/* Where founders appear. */
#ifndef ES_WILDLIFE_PLACES_H
#define ES_WILDLIFE_PLACES_H

#include "sim/state.h"

/* Brings a species' weights of the cells up to date, if it has a `where`. */
es_status es_weigh_cells(es_sim *sim, int species);
/* A place by those weights, or evenly on the land. */
es_status es_draw_place(const es_sim *sim, int species, int64_t id, es_vec *place);

#endif
