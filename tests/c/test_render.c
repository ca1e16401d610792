/* The parts of the renderer that run on the processor, so that the sanitisers see them without EGL. */
#include "suite.h"

#include "render/instances.h"
#include "terrain/rays.h"

enum { COLUMNS = 300, ROWS = 270 };

static float height[ROWS * COLUMNS];
static uint8_t ground[ROWS * COLUMNS], cover[ROWS * COLUMNS];
static const es_rasters rasters = {COLUMNS, ROWS, 2, NAN, height, ground, cover};
static const es_look look = {
    .sun = {0, 0.6f, 0.8f}, .detail = 1, .lod = true, .scenery = true, .grass = true};

static void tilt_plane(void) {
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            height[row * COLUMNS + column] = 0.6f * (float)column - 0.2f * (float)row;
            cover[row * COLUMNS + column] = column % 50 == 0 && row % 50 == 0 ? ES_COVER_TREE : ES_COVER_NONE;
        }
}

/* Straight down on a point from `altitude` above it, with a field of view that takes in the world. */
static es_frustum view_from(double x, double y, double altitude) {
    es_camera camera = {{x, y, es_surface_at(&rasters, x, y) + altitude},
                        {1, 0, 0},
                        {0, 1, 0},
                        {0, 0, -1},
                        altitude,
                        4,
                        false,
                        false};
    return es_frustum_make(&camera, 2000, 2000, (es_bounds){{0, 0, -60}, {600, 540, 180}}, (float)altitude);
}

static float unpack_tilt(uint32_t bits) {
    float root = ((float)(bits & 127) - 63) / 63;
    return root * fabsf(root);
}

START_TEST(a_word_holds_the_height_normal_and_lod) {
    tilt_plane();
    es_chunk chunk = {0, 2, 3, _i};
    uint32_t words[ES_CHUNK_MAX_VERTICES];
    es_chunk_vertices(&rasters, chunk, -60, 180, words);
    int32_t side = es_chunk_row_vertices(_i);
    for (int32_t y = 0; y <= es_chunk_quads(_i); y++)
        for (int32_t x = 0; x <= es_chunk_quads(_i); x++) {
            uint32_t word = words[(y + 1) * side + x + 1];
            float expected = height[(95 + (y << _i)) * COLUMNS + 63 + (x << _i)];
            ck_assert_float_eq_tol(-60 + 240 * (float)(word & 0xffff) / 65535, expected, 0.6f * 240 / 65535);
            ck_assert_float_eq_tol(unpack_tilt(word >> 16), -0.3f / sqrtf(1.1f), 0.01f);
            ck_assert_float_eq_tol(unpack_tilt(word >> 23), 0.1f / sqrtf(1.1f), 0.01f);
            ck_assert_uint_eq(word >> 30, _i);
        }
}

START_TEST(the_chosen_chunks_cover_every_cell_once) {
    static const double altitudes[] = {300, 700, 5000};
    uint8_t times[ROWS * COLUMNS] = {0};
    tilt_plane();
    es_terrain_mesh land = {0};
    ck_assert_int_eq(es_terrain_mesh_survey(&land, &rasters), ES_OK);
    es_frustum view = view_from(100, 100, altitudes[_i]);
    ck_assert(es_terrain_mesh_choose(&land, &view, &look, 0));
    for (size_t index = 0; index < land.chosen.count; index++) {
        es_chunk chunk = land.chosen.items[index].chunk;
        int32_t span = es_chunk_span(chunk);
        for (int32_t row = chunk.row * span; row < es_min_int(ROWS, (chunk.row + 1) * span); row++)
            for (int32_t column = chunk.column * span;
                 column < es_min_int(COLUMNS, (chunk.column + 1) * span); column++)
                times[row * COLUMNS + column]++;
        uint8_t *map = es_ground_map_create(&rasters, chunk);
        ck_assert_uint_eq(map[0], 0);
        free(map);
    }
    for (int cell = 0; cell < ROWS * COLUMNS; cell++)
        if (times[cell] != 1)
            ck_abort_msg("cell %d is covered %d times", cell, times[cell]);
    es_terrain_mesh_free(&land);
}

START_TEST(heights_that_are_not_finite_are_refused) {
    height[1234] = NAN;
    es_terrain_mesh land = {0};
    ck_assert_int_eq(es_terrain_mesh_survey(&land, &rasters), ES_ERROR_VALUE);
    ck_assert_int_eq(land.tier_count, 0);
}

START_TEST(rows_are_banded_and_bad_ones_are_dropped_or_refused) {
    static es_instances all;
    tilt_plane();
    es_terrain_mesh land = {0};
    ck_assert_int_eq(es_terrain_mesh_survey(&land, &rasters), ES_OK);
    for (int slot = 0; slot < ES_MODEL_SCENERY_COUNT; slot++)
        all.batches[slot] = (es_batch){.loaded = true, .shape = {.size = 2, .band_pixels = {80, 20, 5}}};
    uint8_t kinds[] = {0, 0, 0, 0, 0, 0};
    es_crowd crowd = {.count = 6,
                      .id = (int64_t[]){1, 2, 3, 4, 5, 6},
                      .x = (float[]){100, 100, 100, 100, NAN, 1e30f},
                      .y = (float[]){100, 105, 119, 100, 100, 100},
                      .scale = (float[]){1, 1, 0.5f, 0.01f, 1, 1},
                      .kind = kinds,
                      .kinds = &(es_crowd_kind){0},
                      .kind_count = 1,
                      .dots = true};
    es_scene scene = {.look = look, .crowds = &crowd, .crowd_count = 1, .hidden_id = -1};
    es_frustum view = view_from(100, 100, 5);
    es_render_stats stats = {0};
    ck_assert_int_eq(es_instances_add_crowds(&all, &scene, &view, &land, &stats), ES_OK);
    for (int band = 0; band < 4; band++)
        ck_assert_int_eq(stats.bands[band], 1);
    es_instances_add_scenery(&all, &look, &view, &land, &stats);
    ck_assert_int_gt(stats.scenery, 100);
    kinds[5] = 1;
    ck_assert_int_eq(es_instances_add_crowds(&all, &scene, &view, &land, &stats), ES_ERROR_VALUE);
    es_instances_free(&all);
    es_terrain_mesh_free(&land);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_word_holds_the_height_normal_and_lod, 0, ES_CHUNK_LODS);
    tcase_add_loop_test(tests, the_chosen_chunks_cover_every_cell_once, 0, 3);
    tcase_add_test(tests, heights_that_are_not_finite_are_refused);
    tcase_add_test(tests, rows_are_banded_and_bad_ones_are_dropped_or_refused);
}
