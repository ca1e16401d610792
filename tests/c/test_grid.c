#include "suite.h"

#include "core/grid.h"
#include "core/random.h"

enum { MOST = 5000, QUERIES = 200 };
static const float WIDTH = 300, HEIGHT = 120;
static float xs[MOST], ys[MOST];
static uint8_t tags[MOST];
static int64_t ids[MOST];

/* Whole metres, so that ties, points on a circle's rim and points on the world's edge are all common. */
static es_vec lattice_point(es_random *random, int margin) {
    float x = (float)es_below(random, (int)WIDTH + 1 + 2 * margin);
    return (es_vec){x - margin, (float)es_below(random, (int)HEIGHT + 1 + 2 * margin) - margin};
}

static es_points scatter(int count, bool in_order) {
    es_random random = {count};
    for (int i = 0; i < count; i++) {
        es_vec at = lattice_point(&random, 0);
        xs[i] = i % 7 ? at.x : at.x / 30; /* a crowd along the west edge */
        ys[i] = in_order && i % 20 ? floorf(HEIGHT * i / count) : at.y;
        tags[i] = (uint8_t)es_below(&random, 256);
        ids[i] = (int64_t)(es_random_bits(&random) >> 1);
    }
    return (es_points){xs, ys, tags, count, WIDTH, HEIGHT, 6, in_order};
}

static es_hit brute_nearest(int count, const es_search *s, es_hit after) {
    es_hit best = ES_NO_HIT;
    for (int i = 0; i < count; i++) {
        float d2 = es_distance2((es_vec){xs[i], ys[i]}, s->at);
        bool wanted =
            (s->kinds >> tags[i] / 4 & 1) && (!s->variant || s->variant == tags[i] % 4) && i != s->self;
        bool later =
            after.row < 0 || d2 > after.distance2 || (d2 == after.distance2 && ids[i] > ids[after.row]);
        bool better = best.row < 0 || d2 < best.distance2 || (d2 == best.distance2 && ids[i] < ids[best.row]);
        if (d2 <= s->radius * s->radius && wanted && later && better)
            best = (es_hit){i, d2, {xs[i], ys[i]}};
    }
    return best;
}

static uint32_t brute_scan(int count, es_vec at, float radius) {
    uint32_t seen = 0;
    for (int i = 0; i < count; i++)
        if (es_distance2((es_vec){xs[i], ys[i]}, at) <= radius * radius)
            seen |= ES_TAG_BIT(tags[i]);
    return seen;
}

static void check_searches(const es_grid *grid, int count) {
    static const float RADII[] = {0, 1, 2.5f, 5, 6, 13, 50, 1e4f};
    es_random random = {99};
    float x[QUERIES], y[QUERIES], radius[QUERIES];
    uint32_t seen[QUERIES];
    for (int q = 0; q < QUERIES; q++) {
        bool on_a_point = count && q % 3 == 0;
        es_vec at = on_a_point ? (es_vec){xs[q % count], ys[q % count]} : lattice_point(&random, 10);
        es_search search = {at, RADII[q % 8], q % 5 ? UINT64_MAX : es_random_bits(&random), q % 7 % 3,
                            q,  ids};
        es_hit hit = ES_NO_HIT;
        for (int rank = 0; rank < 3 && (rank == 0 || hit.row >= 0); rank++) {
            es_hit expected = brute_nearest(count, &search, hit);
            hit = es_grid_nearest(grid, &search, hit);
            ck_assert(hit.row == expected.row && hit.distance2 == expected.distance2 &&
                      hit.at.x == expected.at.x);
        }
        x[q] = at.x;
        y[q] = at.y;
        radius[q] = search.radius;
    }
    es_grid_scan(grid, QUERIES - 1, x, y, radius, seen);
    for (int q = 0; q < QUERIES - 1; q++)
        ck_assert_uint_eq(seen[q], brute_scan(count, (es_vec){x[q], y[q]}, radius[q]));
}

START_TEST(searches_equal_brute_force) {
    static const int COUNTS[] = {0, 1, 9, 300, MOST, 40};
    es_grid grid = {0};
    for (int c = 0; c < 6; c++) {
        es_points points = scatter(COUNTS[c], _i & 1);
        ck_assert_int_eq(es_grid_build(&grid, &points, _i & 2 ? 3 : 1, _i & 4), ES_OK);
        check_searches(&grid, COUNTS[c]);
    }
    es_grid_free(&grid);
}
END_TEST

START_TEST(a_grid_of_some_points_finds_those_alone) {
    static uint8_t chosen[MOST];
    es_grid grid = {0};
    es_points points = scatter(MOST, _i & 1);
    es_choice choice = {chosen, 0};
    for (int i = 0; i < MOST; i++)
        choice.count += chosen[i] = i % 3 == 0 && (i < 1000 || i > 3500); /* so one part has none */
    ck_assert_int_eq(es_grid_build_some(&grid, &points, choice, _i & 2 ? 4 : 1, _i & 4), ES_OK);
    for (int i = 0; i < MOST; i++)
        ys[i] = chosen[i] ? ys[i] : 1e6f; /* out of the reach of brute force */
    check_searches(&grid, MOST);
    es_grid_free(&grid);
}
END_TEST

START_TEST(the_order_is_the_same_for_any_number_of_parts) {
    es_grid serial = {0}, parallel = {0};
    es_points points = scatter(MOST, _i);
    void *spare;
    ck_assert_int_eq(es_grid_build(&serial, &points, 1, true), ES_OK);
    ck_assert_int_eq(es_grid_build(&parallel, &points, 4, true), ES_OK);
    ck_assert_mem_eq(serial.row, parallel.row, sizeof xs);
    ck_assert_mem_eq(es_grid_take_order(&serial, &spare), es_grid_take_order(&parallel, &spare), sizeof xs);
    es_grid_free(&serial);
    es_grid_free(&parallel);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, searches_equal_brute_force, 0, 8);
    tcase_add_loop_test(tests, a_grid_of_some_points_finds_those_alone, 0, 8);
    tcase_add_loop_test(tests, the_order_is_the_same_for_any_number_of_parts, 0, 2);
}
