/* Stage: the grids that the senses search. */
#ifndef ES_THESIS_INDEX_H
#define ES_THESIS_INDEX_H

#include "sim/state.h"

es_status es_index_world(es_sim *sim);
es_status es_build_index(es_sim *sim, es_index *index, const es_table *table, const uint8_t *tags, int parts);

#endif
