/* Where a straight move can go, and what it crosses. */
#ifndef ES_WILDLIFE_PATHS_H
#define ES_WILDLIFE_PATHS_H

#include "sim/state.h"

static inline bool es_suits_ground(const es_terrain *terrain, int32_t cell, bool swims) {
    return terrain->obstacle_gap[cell] || (swims && terrain->rasters.ground[cell] == ES_GROUND_WATER);
}

static inline bool es_is_all_open(const es_terrain *terrain) {
    return terrain->walkable_before[terrain->rasters.rows] ==
           terrain->rasters.rows * terrain->rasters.columns;
}

bool es_is_swimmable(const es_terrain *terrain, es_vec from, es_vec to);

/* `from` must be within the world. */
ES_INLINE bool es_path_is_open(const es_terrain *terrain, es_vec from, es_vec to, bool swims) {
    if (!es_terrain_contains(terrain, to))
        return false;
    return es_is_all_open(terrain) ||
           (swims ? es_is_swimmable(terrain, from, to) : es_terrain_first_obstacle(terrain, from, to) < 0);
}

/* Of the layers with a bit, which must be up to date, those that are not 0 in a cell that the line enters. */
uint64_t es_crossings(const es_sim *sim, es_vec from, es_vec to, uint64_t layers);

#endif
