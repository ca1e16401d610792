/* Forage: its patches, and their growth. */
#ifndef ES_WILDLIFE_GROW_H
#define ES_WILDLIFE_GROW_H

#include "sim/state.h"

/* The row of the patch of one kind that a place lies in. */
static inline int32_t es_patch_at(const es_sim *sim, const es_patchwork *patches, es_vec at) {
    return patches->rows.begin + es_terrain_row(sim->terrain, at.y) / patches->side * patches->columns +
           es_terrain_column(sim->terrain, at.x) / patches->side;
}

/* Works out each kind's rows, and returns how many there are in all. */
int64_t es_lay_out_patches(es_sim *sim);
/* Adds the patches, full. */
es_status es_sow(es_sim *sim);
es_status es_grow(es_sim *sim);
es_status es_start_forage_log(es_sim *sim, const es_recording *recording);

#endif
