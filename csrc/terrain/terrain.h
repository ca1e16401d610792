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
static inline void es_prefetch_gaps(const es_terrain *terrain, es_vec at) {
    const es_rasters *r = &terrain->rasters;
    uintptr_t gap = (uintptr_t)(terrain->obstacle_gap + es_terrain_cell(terrain, at));
    for (intptr_t offset = -2; offset <= 2; offset++)
        es_prefetch((const void *)(gap + offset * r->columns)); /* NOLINT(performance-no-int-to-ptr) */
}

/* What to take off its cell's gap, in metres, for a point within the world. */
ES_INLINE float es_gap_deduction(const es_terrain *terrain, es_vec at) {
    float size = terrain->rasters.cell_size;
    float column = (float)es_terrain_column(terrain, at.x), row = (float)es_terrain_row(terrain, at.y);
    float off_centre = es_max(fabsf(at.x - (column + 0.5f) * size), fabsf(at.y - (row + 0.5f) * size));
    return size / 2 + off_centre + 2 * terrain->blur;
}

ES_INLINE float es_gap_metres(const es_terrain *terrain, int gap, float deduction) {
    return es_select(gap > 0, (float)gap * terrain->rasters.cell_size - deduction, -INFINITY);
}

/* A sounding is one point's look at a raster of gaps. These are those of some of a block's points. */
typedef struct {
    const uint8_t *gaps;
    int32_t cell[ES_BLOCK];
    float deduction[ES_BLOCK];
} es_soundings;

/* Finds the cells in vector lanes, and starts loading their gaps. */
void es_begin_soundings(const es_terrain *terrain, const float *x, const float *y, const es_subset *points,
                        const uint8_t *gaps, es_soundings *soundings, bool vector);

/* Metres from the k-th point to the nearest cell whose gap is 0, or a little less. Minus infinity if it is in
 * such a cell, or outside the world. */
static inline float es_sounding(const es_terrain *terrain, const es_soundings *soundings, int k) {
    return es_gap_metres(terrain, soundings->gaps[soundings->cell[k]], soundings->deduction[k]);
}

static inline bool es_terrain_walkable(const es_terrain *terrain, es_vec at) {
    return es_terrain_contains(terrain, at) && terrain->obstacle_gap[es_terrain_cell(terrain, at)];
}

/* A line's progress along one axis. */
typedef struct {
    int32_t left, stride; /* cell borders still to cross; the change in cell number at each */
    float next, length;   /* metres along this axis: to the first border, and in all */
} es_axis;

/* A walk over the cells that a line within the world passes through. It never cuts a corner. */
typedef struct {
    int32_t cell;
    es_axis x, y;
    float size, lead; /* a negative lead: an east-west crossing comes first */
} es_line;

ES_INLINE es_axis es_axis_between(float from, float to, int32_t first, int32_t last, float size,
                                  int32_t stride) {
    bool rising = last > first;
    float border = (float)(first + rising) * size;
    return (es_axis){abs(last - first), rising ? stride : -stride, fabsf(border - from), fabsf(to - from)};
}

ES_INLINE es_line es_line_between(const es_terrain *terrain, es_vec from, es_vec to) {
    float size = terrain->rasters.cell_size;
    int32_t column = es_terrain_column(terrain, from.x), row = es_terrain_row(terrain, from.y);
    es_axis x = es_axis_between(from.x, to.x, column, es_terrain_column(terrain, to.x), size, 1);
    es_axis y =
        es_axis_between(from.y, to.y, row, es_terrain_row(terrain, to.y), size, terrain->rasters.columns);
    return (es_line){row * terrain->rasters.columns + column, x, y, size,
                     x.next * y.length - y.next * x.length};
}

ES_INLINE bool es_line_goes_on(const es_line *line) {
    return line->x.left + line->y.left > 0;
}

ES_INLINE void es_line_advance(es_line *line) {
    bool across = (line->y.left == 0) | ((line->x.left > 0) & (line->lead < 0));
    line->cell += across ? line->x.stride : line->y.stride;
    line->lead += line->size * (across ? line->y.length : -line->x.length);
    line->x.left -= across;
    line->y.left -= !across;
}

/* The first cell that cannot be walked on along a line within the world, or -1. */
int32_t es_terrain_first_obstacle(const es_terrain *terrain, es_vec from, es_vec to);

/* Whether one can walk straight from `from`, which is within the world, to `to`. */
static inline bool es_terrain_clear(const es_terrain *terrain, es_vec from, es_vec to) {
    return es_terrain_contains(terrain, to) && es_terrain_first_obstacle(terrain, from, to) < 0;
}

/* A uniformly random walkable point. */
es_vec es_terrain_random_place(const es_terrain *terrain, es_random *random);

/* The centre of the nearest walkable cell, but for that of `from`. Every terrain has one. */
es_vec es_terrain_nearest_land(const es_terrain *terrain, es_vec from);

/* ---- Shores ---- */

es_status es_shores_build(es_terrain *terrain);

/* No shore is nearer than this. */
static inline float es_shore_bound(const es_terrain *terrain, es_vec at) {
    int gap = terrain->water_gap[es_terrain_cell(terrain, at)];
    return es_gap_metres(terrain, gap, es_gap_deduction(terrain, at)) - 2 * terrain->inset;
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
