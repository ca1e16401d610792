/* The ground as a walker meets it: where it may stand, what is in its way, and where it can drink. */
#ifndef ES_TERRAIN_H
#define ES_TERRAIN_H

#include "core/grid.h"
#include "core/random.h"
#include "terrain/rasters.h"

struct es_terrain {
    es_rasters rasters;
    float width, height;
    float blur; /* a bound on what rounding can add to a move or a distance, m */
    /* Chessboard distances in cells, up to 254: to what cannot be walked on (the world's edge too), and to
     * water. They let most moves and most looks for a shore skip the real test. */
    uint8_t *obstacle_gap, *water_gap;
    int32_t *walkable_before; /* each row of cells, then in all */
    /* Each edge between walkable ground and water, drawn in by `inset` so that it lies on land. */
    es_grid shores;
    float inset;
};

static inline bool es_terrain_contains(const es_terrain *terrain, es_vec at) {
    return at.x >= 0 && at.y >= 0 && at.x < terrain->width && at.y < terrain->height;
}

/* These three take points within the world. */
static inline int32_t es_terrain_column(const es_terrain *terrain, float x) {
    return es_min_int((int32_t)(x / terrain->rasters.cell_size), terrain->rasters.columns - 1);
}

static inline int32_t es_terrain_row(const es_terrain *terrain, float y) {
    return es_min_int((int32_t)(y / terrain->rasters.cell_size), terrain->rasters.rows - 1);
}

static inline int32_t es_terrain_cell(const es_terrain *terrain, es_vec at) {
    return es_terrain_row(terrain, at.y) * terrain->rasters.columns + es_terrain_column(terrain, at.x);
}

/* A large world's rasters do not fit in the cache. This starts loading the gaps in the rows round `at`. */
static inline void es_prefetch_gaps(const es_terrain *terrain, es_vec at, const uint8_t *gaps,
                                    int rows_each_way) {
    const es_rasters *r = &terrain->rasters;
    int32_t column = es_terrain_column(terrain, at.x), row = es_terrain_row(terrain, at.y);
    for (int offset = -rows_each_way; offset <= rows_each_way; offset++)
        es_prefetch(gaps + es_min_int(es_max_int(row + offset, 0), r->rows - 1) * r->columns + column);
}

/* Metres from `at` to the nearest cell whose gap is 0, or a little less. */
static inline float es_gap_metres(const es_terrain *terrain, es_vec at, const uint8_t *gaps) {
    float size = terrain->rasters.cell_size;
    int32_t column = es_terrain_column(terrain, at.x), row = es_terrain_row(terrain, at.y);
    float off_centre =
        es_max(fabsf(at.x - ((float)column + 0.5f) * size), fabsf(at.y - ((float)row + 0.5f) * size));
    int gap = gaps[row * terrain->rasters.columns + column];
    return es_select(gap > 0, ((float)gap - 0.5f) * size - off_centre - 2 * terrain->blur, -INFINITY);
}

/* At least this many metres round `at` are walkable. Minus infinity if `at` itself is not. */
static inline float es_terrain_clearance(const es_terrain *terrain, es_vec at) {
    return es_terrain_contains(terrain, at) ? es_gap_metres(terrain, at, terrain->obstacle_gap) : -INFINITY;
}

static inline bool es_terrain_walkable(const es_terrain *terrain, es_vec at) {
    return es_terrain_contains(terrain, at) && terrain->obstacle_gap[es_terrain_cell(terrain, at)];
}

/* The first cell that cannot be walked on along a line within the world, or -1. */
int32_t es_terrain_first_obstacle(const es_terrain *terrain, es_vec from, es_vec to);

/* Whether one can walk straight from `from`, which is within the world, to `to`. */
static inline bool es_terrain_clear(const es_terrain *terrain, es_vec from, es_vec to) {
    return es_terrain_contains(terrain, to) && es_terrain_first_obstacle(terrain, from, to) < 0;
}

/* A uniformly random walkable point. */
es_vec es_terrain_random_place(const es_terrain *terrain, es_random *random);

/* ---- Shores ---- */

es_status es_shores_build(es_terrain *terrain);

/* No shore is nearer than this. */
static inline float es_shore_bound(const es_terrain *terrain, es_vec at) {
    return es_gap_metres(terrain, at, terrain->water_gap) - 2 * terrain->inset;
}

typedef struct {
    es_vec at;
    float radius;
    es_vec known; /* shores within `known_radius` of this point are old news; it may be NaN */
    float known_radius;
} es_survey;

/* Starts loading what some surveys will read, so that their waits for memory overlap. */
void es_shore_prefetch(const es_terrain *terrain, const es_survey *surveys, int count);
/* The nearest point of any shore within the radius. `news2` gets a squared distance within which all shores
 * are old news, unless they are past the radius. */
es_hit es_shore_nearest(const es_terrain *terrain, const es_survey *survey, float *news2, bool vector);
/* Of each stretch of shore the nearest point, and of those the nearest that one can walk straight to. */
es_hit es_shore_nearest_clear(const es_terrain *terrain, es_vec at, float radius);

#endif
