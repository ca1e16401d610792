#include "terrain/terrain.h"

#include <float.h>

enum { PLACE_TRIES = 64 };

ES_INLINE void locate(const es_terrain *shared, int count, const float *x, const float *y,
                      es_soundings *restrict s) {
    const es_terrain terrain = *shared;
    for (int k = 0; k < count; k++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the caller pads to whole vectors */
        es_vec at = {es_clamp(x[k], 0, terrain.width), es_clamp(y[k], 0, terrain.height)};
        bool within = (x[k] >= 0) & (y[k] >= 0) & (x[k] < terrain.width) & (y[k] < terrain.height);
        s->cell[k] = es_terrain_cell(&terrain, at);
        s->deduction[k] = es_select(within, es_gap_deduction(&terrain, at), INFINITY);
    }
}
ES_KERNEL(locate, (const es_terrain *terrain, int count, const float *x, const float *y, es_soundings *s),
          (terrain, count, x, y, s))

void es_begin_soundings(const es_terrain *terrain, const float *x, const float *y, const es_subset *points,
                        const uint8_t *gaps, es_soundings *soundings, bool vector) {
    float east[ES_BLOCK + 8], north[ES_BLOCK + 8];
    const int count = points->count;
    for (int k = 0; k < count; k++) {
        east[k] = x[points->index[k]];
        north[k] = y[points->index[k]];
    }
    for (int k = count; k < count + 8; k++) /* whole vectors leave no slow remainder */
        east[k] = north[k] = 0;
    locate_on(vector, terrain, (count + 7) & ~7, east, north, soundings);
    soundings->gaps = gaps;
    for (int k = 0; k < count; k++)
        es_prefetch(gaps + soundings->cell[k]);
}

int32_t es_terrain_first_obstacle(const es_terrain *terrain, es_vec from, es_vec to) {
    int32_t column = es_terrain_column(terrain, from.x), row = es_terrain_row(terrain, from.y);
    int32_t last_column = es_terrain_column(terrain, to.x), last_row = es_terrain_row(terrain, to.y);
    /* Most lines lie within the free square round their middle. */
    int32_t middle = ((row + last_row) >> 1) * terrain->rasters.columns + ((column + last_column) >> 1);
    if (2 * terrain->obstacle_gap[middle] > es_max_int(abs(last_column - column), abs(last_row - row)) + 1)
        return -1;
    for (es_line line = es_line_between(terrain, from, to);; es_line_advance(&line)) {
        int gap = terrain->obstacle_gap[line.cell];
        if (gap == 0)
            return line.cell;
        if (gap > es_max_int(line.x.left, line.y.left))
            return -1;
    }
}

static int32_t nth_walkable_cell(const es_terrain *terrain, int32_t rank) {
    int32_t row = 0;
    while (terrain->walkable_before[row + 1] <= rank)
        row++;
    int32_t cell = row * terrain->rasters.columns;
    for (rank -= terrain->walkable_before[row]; rank > 0 || !terrain->obstacle_gap[cell]; cell++)
        rank -= terrain->obstacle_gap[cell] > 0;
    return cell;
}

es_vec es_terrain_random_place(const es_terrain *terrain, es_random *random) {
    for (int try = 0; try < PLACE_TRIES; try++) {
        es_vec at;
        at.x = es_uniform(random) * terrain->width;
        at.y = es_uniform(random) * terrain->height;
        if (es_terrain_walkable(terrain, at))
            return at;
    }
    /* Land is scarce: draw one of its cells, and keep off the cell's borders. */
    const es_rasters *r = &terrain->rasters;
    int32_t cell = nth_walkable_cell(terrain, (int32_t)es_below(random, terrain->walkable_before[r->rows]));
    int32_t column = cell % r->columns, row = cell / r->columns;
    float x = ((float)column + es_between(random, 0.01f, 0.99f)) * r->cell_size;
    return (es_vec){x, ((float)row + es_between(random, 0.01f, 0.99f)) * r->cell_size};
}

typedef struct {
    es_vec at;
    float distance2;
} refuge;

static void consider_cell(const es_terrain *terrain, es_vec from, int32_t column, int32_t row, refuge *best) {
    float size = terrain->rasters.cell_size;
    es_vec centre = {((float)column + 0.5f) * size, ((float)row + 0.5f) * size};
    if (es_distance2(centre, from) < best->distance2 && es_terrain_walkable(terrain, centre))
        *best = (refuge){centre, es_distance2(centre, from)};
}

/* By ever wider square rings. */
es_vec es_terrain_nearest_land(const es_terrain *terrain, es_vec from) {
    int32_t column = es_terrain_column(terrain, from.x), row = es_terrain_row(terrain, from.y);
    int32_t rings = es_max_int(terrain->rasters.columns, terrain->rasters.rows);
    refuge best = {from, INFINITY};
    for (int32_t ring = 1; ring <= rings; ring++) {
        float nearest = ((float)ring - 0.5f) * terrain->rasters.cell_size;
        if (nearest * nearest > best.distance2)
            break;
        for (int32_t along = -ring; along < ring; along++) {
            consider_cell(terrain, from, column + along, row - ring, &best);
            consider_cell(terrain, from, column + ring, row + along, &best);
            consider_cell(terrain, from, column - along, row + ring, &best);
            consider_cell(terrain, from, column - ring, row - along, &best);
        }
    }
    return best.at;
}
