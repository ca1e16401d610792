/* Counts the places at which an animal would be in trouble, for the warnings of engine/terrain_traps.py. */
#include "terrain/terrain.h"

enum { DIRECTIONS = 64, STRIDE = 25 }; /* with no common factor, so each try is far from the last */

static bool is_hemmed_in(const es_terrain *terrain, es_vec at, float length) {
    for (int i = 0; i < DIRECTIONS; i++) {
        float degrees = (float)(i * STRIDE % DIRECTIONS) * 360 / DIRECTIONS - 180;
        if (es_terrain_clear(terrain, at, es_add(at, es_scale(es_direction(degrees * ES_DEGREE), length))))
            return false;
    }
    return true;
}

int32_t es_terrain_count_hemmed_in(const es_terrain *terrain, const es_places *places, const float *lengths) {
    int32_t count = 0;
    for (int32_t i = 0; i < places->count; i++) {
        es_vec at = {places->x[i], places->y[i]};
        count += !es_terrain_contains(terrain, at) || is_hemmed_in(terrain, at, lengths[i]);
    }
    return count;
}

/* The radius grows by steps, since a search costs as much as there are shores within it. */
static bool is_near_water(const es_terrain *terrain, es_vec at, float radius) {
    float most = es_min(radius, terrain->width + terrain->height), tried = 0, unused;
    while (tried < most) {
        tried = es_min(es_max(2 * tried, 16 * terrain->rasters.cell_size), most);
        es_survey survey = {.at = at, .radius = tried, .known = {NAN, NAN}};
        es_hit shore = es_shore_nearest(terrain, &survey, &unused, false);
        if (shore.row >= 0 && shore.distance2 <= most * most)
            return true;
    }
    return false;
}

int32_t es_terrain_count_far_from_water(const es_terrain *terrain, const es_places *places, float radius) {
    int32_t count = 0;
    for (int32_t i = 0; i < places->count; i++) {
        es_vec at = {places->x[i], places->y[i]};
        count += !es_terrain_contains(terrain, at) || !is_near_water(terrain, at, radius);
    }
    return count;
}
