/* Checks of a terrain's rasters, and of what can be walked on. */
#ifndef ES_RASTERS_H
#define ES_RASTERS_H

#include "core/error.h"

es_status es_rasters_check(const es_rasters *rasters);

static inline bool es_ground_walkable(uint8_t ground) {
    return ground <= ES_GROUND_BARE;
}

#endif
