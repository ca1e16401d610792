#include "terrain/terrain.h"

#include <float.h>

enum { PLACE_TRIES = 64 };

/* A line's progress along one axis. */
typedef struct {
    int32_t left, stride; /* cell borders still to cross; the change in cell number at each */
    float next, length;   /* metres along this axis: to the next border, and in all */
} crossing;

ES_INLINE crossing start_crossing(float from, float to, int32_t first, int32_t last, float size,
                                  int32_t stride) {
    bool rising = last > first;
    float border = (float)(first + rising) * size;
    return (crossing){abs(last - first), rising ? stride : -stride, fabsf(border - from), fabsf(to - from)};
}

int32_t es_terrain_first_obstacle(const es_terrain *terrain, es_vec from, es_vec to) {
    float size = terrain->rasters.cell_size;
    int32_t column = es_terrain_column(terrain, from.x), row = es_terrain_row(terrain, from.y);
    int32_t last_column = es_terrain_column(terrain, to.x), last_row = es_terrain_row(terrain, to.y);
    /* Most lines lie within the free square round their middle. */
    int32_t middle = ((row + last_row) >> 1) * terrain->rasters.columns + ((column + last_column) >> 1);
    if (2 * terrain->obstacle_gap[middle] > es_max_int(abs(last_column - column), abs(last_row - row)) + 1)
        return -1;
    crossing x = start_crossing(from.x, to.x, column, last_column, size, 1);
    crossing y = start_crossing(from.y, to.y, row, last_row, size, terrain->rasters.columns);
    float lead = x.next * y.length - y.next * x.length; /* negative: an east-west crossing comes first */
    for (int32_t cell = row * terrain->rasters.columns + column;;) {
        int gap = terrain->obstacle_gap[cell];
        if (gap == 0)
            return cell;
        if (gap > es_max_int(x.left, y.left))
            return -1;
        bool across = (y.left == 0) | ((x.left > 0) & (lead < 0));
        cell += across ? x.stride : y.stride;
        lead += size * (across ? y.length : -x.length);
        x.left -= across;
        y.left -= !across;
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
