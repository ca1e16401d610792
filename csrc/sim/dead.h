/* Animals that have died. They keep their rows until a stage removes them all. */
#ifndef ES_DEAD_H
#define ES_DEAD_H

#include "sim/state.h"

/* Marks the animal as dead, and counts and records that. The killer is an id, or -1. */
es_status es_count_death(es_sim *sim, int32_t row, int cause, int64_t killer);
/* Likewise the newborns whom their genome kills. It follows the births, before any row moves. */
es_status es_cull_inbred(es_sim *sim);
es_status es_remove_dead(es_sim *sim);

#endif
