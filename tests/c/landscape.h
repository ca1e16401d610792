/* A generated landscape for tests. */
#ifndef ES_TEST_LANDSCAPE_H
#define ES_TEST_LANDSCAPE_H

#include "suite.h"

#include "terrain/terrain.h"

enum { COLUMNS = 150, ROWS = 110 };

static inline es_terrain *make_terrain(float cell_size, float boulders_a_cell) {
    static float height[ROWS * COLUMNS];
    static uint8_t ground[ROWS * COLUMNS], cover[ROWS * COLUMNS];
    es_rasters rasters = {COLUMNS, ROWS, cell_size, 0, height, ground, cover};
    es_landscape landscape = {.seed = 3,
                              .water = 0.15f,
                              .rivers = 0.4f,
                              .lake_size = 50 * cell_size,
                              .hill_size = 50,
                              .boulders = boulders_a_cell * 1e4f / (cell_size * cell_size),
                              .boulders_block = true};
    es_terrain *terrain = NULL;
    ck_assert_int_eq(es_rasters_generate(&rasters, &landscape, 2), ES_OK);
    ck_assert_int_eq(es_rasters_scatter(&rasters, &landscape, 2), ES_OK);
    ck_assert_int_eq(es_terrain_create(&rasters, &terrain), ES_OK);
    return terrain;
}

#endif
