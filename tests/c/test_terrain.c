#include "landscape.h"

#include "terrain/route.h"

static const float CELL_SIZES[] = {0.7f, 4, 31.5f};

static float distance_to_cell(const es_terrain *t, es_vec at, int column, int row) {
    float size = t->rasters.cell_size;
    es_vec nearest = {es_clamp(at.x, column * size, (column + 1) * size),
                      es_clamp(at.y, row * size, (row + 1) * size)};
    return sqrtf(es_distance2(at, nearest));
}

static float distance_to(const es_terrain *t, es_vec at, es_ground least, es_ground most) {
    float distance = INFINITY;
    for (int cell = 0; cell < ROWS * COLUMNS; cell++)
        if (t->rasters.ground[cell] >= least && t->rasters.ground[cell] <= most)
            distance = es_min(distance, distance_to_cell(t, at, cell % COLUMNS, cell / COLUMNS));
    return distance;
}

static float clearance(const es_terrain *t, es_vec at, bool vector) {
    es_soundings soundings;
    es_begin_soundings(t, &at.x, &at.y, &(es_subset){.count = 1}, t->obstacle_gap, &soundings,
                       vector && es_vector_available());
    return es_sounding(t, &soundings, 0);
}

START_TEST(clearance_never_reaches_an_obstacle_and_is_not_much_less) {
    es_terrain *t = make_terrain(CELL_SIZES[_i], 0.003f);
    es_random random = {1};
    for (int i = 0; i < 300; i++) {
        es_vec at = es_terrain_random_place(t, &random);
        float edge = es_min(es_min(at.x, t->width - at.x), es_min(at.y, t->height - at.y));
        float room = es_min(edge, distance_to(t, at, ES_GROUND_WATER, ES_GROUND_BLOCKED));
        ck_assert_float_le(clearance(t, at, i & 1), room);
        ck_assert_float_ge(clearance(t, at, i & 1), room / 1.42f - 1.01f * CELL_SIZES[_i]);
        ck_assert(clearance(t, (es_vec){at.x, i & 2 ? t->height : -1e-6f}, i & 1) == -INFINITY);
    }
    es_terrain_destroy(t);
}
END_TEST

START_TEST(the_nearest_shore_is_the_nearest_water_on_both_paths) {
    es_terrain *t = make_terrain(CELL_SIZES[_i], 0);
    es_random random = {2};
    for (int i = 0; i < 300; i++) {
        es_survey survey = {.at = es_terrain_random_place(t, &random),
                            .radius = (i % 2 ? 8 : 500) * CELL_SIZES[_i]};
        float news2, water = distance_to(t, survey.at, ES_GROUND_WATER, ES_GROUND_WATER);
        es_hit plain = es_shore_nearest(t, &survey, &news2, false);
        ck_assert_int_eq(es_shore_nearest(t, &survey, &news2, es_vector_available()).row, plain.row);
        if (plain.row < 0) {
            ck_assert_float_gt(water, survey.radius - 2 * t->inset);
            continue;
        }
        ck_assert_float_eq_tol(sqrtf(plain.distance2), water, 2 * t->inset);
        ck_assert_float_le(es_shore_bound(t, survey.at), sqrtf(plain.distance2));
        ck_assert(es_terrain_walkable(t, plain.at));
    }
    es_terrain_destroy(t);
}
END_TEST

static bool clear_by_sampling(const es_terrain *t, es_vec from, es_vec to) {
    for (int i = 0; i <= 4000; i++)
        if (!es_terrain_walkable(t, es_add(from, es_scale(es_sub(to, from), (float)i / 4000))))
            return false;
    return true;
}

START_TEST(a_line_is_clear_when_its_points_are) {
    es_terrain *t = make_terrain(CELL_SIZES[_i], 0.01f);
    es_random random = {3};
    int clear = 0, grazed = 0;
    for (int i = 0; i < 1000; i++) {
        es_vec from = es_terrain_random_place(t, &random);
        es_vec way = i % 10 ? es_random_direction(&random) : (es_vec){i % 20 ? 0 : -1, i % 20 ? 1 : 0};
        es_vec to = es_add(from, es_scale(way, es_between(&random, 0, 25) * CELL_SIZES[_i]));
        bool found = es_terrain_clear(t, from, to), sampled = clear_by_sampling(t, from, to);
        ck_assert(sampled || !found);
        clear += found;
        grazed += sampled && !found; /* a corner between two samples */
    }
    ck_assert(clear > 300 && clear < 900 && grazed < 5);
    es_terrain_destroy(t);
}
END_TEST

static void flood(const es_terrain *t, int start, bool *reached) {
    static int queue[ROWS * COLUMNS];
    int end = 0;
    reached[queue[end++] = start] = true;
    for (int next = 0; next < end; next++) {
        int cell = queue[next], column = cell % COLUMNS;
        int beside[] = {cell - COLUMNS, cell + COLUMNS, column ? cell - 1 : -1,
                        column + 1 < COLUMNS ? cell + 1 : -1};
        for (int k = 0; k < 4; k++)
            if (beside[k] >= 0 && beside[k] < ROWS * COLUMNS && t->obstacle_gap[beside[k]] &&
                !reached[beside[k]])
                reached[queue[end++] = beside[k]] = true;
    }
}

START_TEST(waypoints_lead_through_a_maze_to_every_place_that_can_be_reached) {
    es_terrain *t = make_terrain(CELL_SIZES[_i], 0.3f);
    es_router router = {0};
    es_random random = {4};
    int arrivals = 0;
    for (int trip = 0; trip < 30; trip++) {
        es_vec at = es_terrain_random_place(t, &random), to = es_terrain_random_place(t, &random), next;
        bool reached[ROWS * COLUMNS] = {0};
        flood(t, es_terrain_cell(t, at), reached);
        for (int legs = 0; es_distance2(at, to) > 0 && es_route_next(&router, t, at, to, &next); at = next)
            ck_assert(es_terrain_clear(t, at, next) && ++legs < 300);
        ck_assert_int_eq(es_distance2(at, to) == 0, reached[es_terrain_cell(t, to)]);
        arrivals += es_distance2(at, to) == 0;
    }
    ck_assert(arrivals > 5 && arrivals < 30);
    es_router_free(&router);
    es_terrain_destroy(t);
}
END_TEST

START_TEST(bad_rasters_are_refused) {
    float height = 0;
    uint8_t water = ES_GROUND_WATER, cover = 0;
    es_terrain *terrain = NULL;
    ck_assert_int_eq(es_terrain_create(&(es_rasters){1, 1, 1, 0, &height, &water, &cover}, &terrain),
                     ES_ERROR_VALUE);
    ck_assert_str_eq(es_error_message(), "the world has no land to walk on");
    ck_assert_int_eq(es_terrain_create(&(es_rasters){1, 1, NAN, 0, &height, &cover, &cover}, &terrain),
                     ES_ERROR_VALUE);
    ck_assert_int_eq(es_terrain_create(&(es_rasters){-1, 1, 1, 0, &height, &cover, &cover}, &terrain),
                     ES_ERROR_VALUE);
    ck_assert_ptr_null(terrain);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, clearance_never_reaches_an_obstacle_and_is_not_much_less, 0, 3);
    tcase_add_loop_test(tests, the_nearest_shore_is_the_nearest_water_on_both_paths, 0, 3);
    tcase_add_loop_test(tests, a_line_is_clear_when_its_points_are, 0, 3);
    tcase_add_loop_test(tests, waypoints_lead_through_a_maze_to_every_place_that_can_be_reached, 0, 3);
    tcase_add_test(tests, bad_rasters_are_refused);
}
