/* Forage: its patches, and their growth. */
#ifndef ES_WILDLIFE_GROW_H
#define ES_WILDLIFE_GROW_H

#include "sim/state.h"

/* Works out each kind's rows, and returns how many there are in all. */
int64_t es_lay_out_patches(es_sim *sim);
/* Adds the patches, full. */
es_status es_sow(es_sim *sim);
es_status es_grow(es_sim *sim);
es_status es_start_forage_log(es_sim *sim, const es_recording *recording);

#endif
