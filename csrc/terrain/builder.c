/* Makes a terrain from rasters: its gaps, its counts of walkable cells and its shores. */
#include "terrain/terrain.h"

#include "core/buffer.h"

#include <float.h>
#include <sys/mman.h>

enum { FAR = 254 };

static inline uint8_t least(uint8_t a, uint8_t b) {
    return a < b ? a : b;
}

/* Lowers a row's gaps to one more than those of the three neighbours in the row beside it. */
static void spread_across(uint8_t *restrict row, const uint8_t *restrict beside, int32_t columns) {
    int32_t last = columns - 1;
    for (int32_t i = 1; i < last; i++)
        row[i] = least(row[i], least(beside[i], least(beside[i - 1], beside[i + 1])) + 1);
    row[0] = least(row[0], least(beside[0], beside[last > 0]) + 1);
    row[last] = least(row[last], least(beside[last], beside[last - (last > 0)]) + 1);
}

static void spread_along(uint8_t *gap, int32_t count, int direction) {
    int32_t before = FAR;
    for (int32_t i = 0; i < count; i++)
        gap[i * direction] = (uint8_t)(before = es_min_int(gap[i * direction], before + 1));
}

/* The chessboard distance transform, in two sweeps. */
static void spread_gaps(uint8_t *gap, int32_t columns, int32_t rows) {
    for (int32_t row = 0; row < rows; row++) {
        if (row > 0)
            spread_across(gap + row * columns, gap + (row - 1) * columns, columns);
        spread_along(gap + row * columns, columns, 1);
    }
    for (int32_t row = rows - 1; row >= 0; row--) {
        if (row < rows - 1)
            spread_across(gap + row * columns, gap + (row + 1) * columns, columns);
        spread_along(gap + row * columns + columns - 1, columns, -1);
    }
}

static void measure_gaps(es_terrain *terrain) {
    const es_rasters r = terrain->rasters;
    for (int32_t row = 0; row < r.rows; row++) {
        const uint8_t *restrict ground = r.ground + row * r.columns;
        uint8_t *restrict obstacle = terrain->obstacle_gap + row * r.columns;
        uint8_t *restrict water = terrain->water_gap + row * r.columns;
        int32_t walkable = 0;
        for (int32_t column = 0; column < r.columns; column++) {
            bool edge = (row == 0) | (row == r.rows - 1) | (column == 0) | (column == r.columns - 1);
            obstacle[column] = !es_ground_walkable(ground[column]) ? 0 : edge ? 1 : FAR;
            water[column] = ground[column] == ES_GROUND_WATER ? 0 : FAR;
            walkable += es_ground_walkable(ground[column]);
        }
        terrain->walkable_before[row + 1] = terrain->walkable_before[row] + walkable;
    }
    spread_gaps(terrain->obstacle_gap, r.columns, r.rows);
    spread_gaps(terrain->water_gap, r.columns, r.rows);
}

/* Animals read the terrain all over, so large pages save most of their page-table walks. */
static uint8_t *create_gaps(size_t cells) {
    uint8_t *gaps = es_buffer_create(cells);
    if (gaps && cells > (size_t)2 << 20)
        (void)madvise(gaps + (-(uintptr_t)gaps) % 4096, cells - 4096, MADV_HUGEPAGE);
    return gaps;
}

static es_status index_ground(es_terrain *terrain) {
    const es_rasters *r = &terrain->rasters;
    terrain->width = (float)r->columns * r->cell_size;
    terrain->height = (float)r->rows * r->cell_size;
    terrain->blur = 4 * FLT_EPSILON * es_max(terrain->width, terrain->height);
    terrain->obstacle_gap = create_gaps((size_t)r->columns * r->rows);
    terrain->water_gap = create_gaps((size_t)r->columns * r->rows);
    terrain->walkable_before = calloc(r->rows + 1, sizeof *terrain->walkable_before);
    if (!terrain->obstacle_gap || !terrain->water_gap || !terrain->walkable_before)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a terrain of %d by %d cells", r->columns, r->rows);
    measure_gaps(terrain);
    if (terrain->walkable_before[r->rows] == 0)
        return es_fail(ES_ERROR_VALUE, "the world has no land to walk on");
    return es_shores_build(terrain);
}

es_status es_terrain_create(const es_rasters *rasters, es_terrain **terrain) {
    ES_TRY(es_rasters_check(rasters));
    es_terrain *made = calloc(1, sizeof *made);
    if (made == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the terrain");
    made->rasters = *rasters;
    es_status status = index_ground(made);
    if (status == ES_OK)
        *terrain = made;
    else
        es_terrain_destroy(made);
    return status;
}

void es_terrain_destroy(es_terrain *terrain) {
    if (terrain == NULL)
        return;
    es_buffer_release(terrain->obstacle_gap);
    es_buffer_release(terrain->water_gap);
    free(terrain->walkable_before);
    es_grid_free(&terrain->shores);
    free(terrain);
}
