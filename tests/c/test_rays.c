#include "suite.h"

#include "render/support.h"
#include "terrain/rays.h"

#include <string.h>

enum { COLUMNS = 23, ROWS = 17, SPHERES = 200, RAYS = 2000 };

static float height[ROWS * COLUMNS];
static uint8_t ground[ROWS * COLUMNS], cover[ROWS * COLUMNS];
static const es_rasters rasters = {COLUMNS, ROWS, 2, NAN, height, ground, cover};

static int64_t ids[SPHERES], rows[RAYS];
static float x[SPHERES], y[SPHERES], z[SPHERES], radius[SPHERES];
static double origins[3 * RAYS], directions[3 * RAYS], reach[RAYS], distances[RAYS];
static const es_rays rays = {RAYS, origins, directions, reach, NULL, false, false, 2};

static void scatter(float spread) {
    uint64_t bits = 1;
    for (int cell = 0; cell < ROWS * COLUMNS; cell++)
        height[cell] = 2 * next_unit(&bits);
    for (int row = 0; row < SPHERES; row++) {
        ids[row] = row;
        x[row] = 20 + spread * (next_unit(&bits) - 0.5f);
        y[row] = 15 + spread * (next_unit(&bits) - 0.5f);
        z[row] = 3 * next_unit(&bits);
        radius[row] = 1.5f * next_unit(&bits);
    }
    for (size_t ray = 0; ray < RAYS; ray++) {
        double angle = 2 * M_PI * next_unit(&bits), dip = 0.3 * next_unit(&bits);
        const double from[] = {70 * next_unit(&bits) - 10, 60 * next_unit(&bits) - 10,
                               2.1 + next_unit(&bits)};
        const double along[] = {cos(angle) * cos(dip), sin(angle) * cos(dip), -sin(dip)};
        memcpy(&origins[3 * ray], from, sizeof from);
        memcpy(&directions[3 * ray], along, sizeof along);
        reach[ray] = ray % 2 ? INFINITY : 20;
    }
}

static double scan(size_t ray) {
    const double *from = &origins[3 * ray], *along = &directions[3 * ray];
    double nearest = INFINITY;
    for (int row = 0; row < SPHERES; row++) {
        double gap[] = {x[row] - from[0], y[row] - from[1], z[row] - from[2]};
        double middle = gap[0] * along[0] + gap[1] * along[1] + gap[2] * along[2];
        double outside =
            gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] - (double)radius[row] * radius[row];
        double entry = outside <= 0 ? 0 : middle - sqrt(middle * middle - outside);
        if (entry >= 0 && entry <= reach[ray])
            nearest = fmin(nearest, entry);
    }
    return nearest;
}

START_TEST(the_grid_equals_a_scan_however_the_spheres_are_spread) {
    static const float spreads[] = {0, 3, 40, 300};
    scatter(spreads[_i]);
    es_spheres spheres = {SPHERES, ids, x, y, radius, z};
    ck_assert_int_eq(es_rays_cast(&rays, &spheres, &rasters, rows, distances), ES_OK);
    int hits = 0;
    for (size_t ray = 0; ray < RAYS; ray++) {
        ck_assert(distances[ray] == scan(ray) || fabs(distances[ray] - scan(ray)) < 1e-9);
        hits += rows[ray] >= 0;
    }
    ck_assert_int_gt(hits, 10);
}

START_TEST(rays_from_above_land_on_the_surface) {
    scatter(0);
    es_rays falling = rays;
    falling.terrain = true;
    ck_assert_int_eq(es_rays_cast(&falling, &(es_spheres){0}, &rasters, rows, distances), ES_OK);
    int landed = 0;
    for (size_t ray = 0; ray < RAYS; ray++) {
        const double *from = &origins[3 * ray], *along = &directions[3 * ray], t = distances[ray];
        if (rows[ray] != ES_RAY_TERRAIN || from[0] < 0 || from[1] < 0 || from[0] > 46 || from[1] > 34)
            continue;
        ck_assert_double_eq_tol(es_surface_at(&rasters, from[0] + t * along[0], from[1] + t * along[1]),
                                from[2] + t * along[2], 1e-9);
        landed++;
    }
    ck_assert_int_gt(landed, 200);
}

START_TEST(what_is_not_a_number_is_refused) {
    scatter(10);
    es_spheres spheres = {SPHERES, ids, x, y, radius, NULL};
    x[7] = NAN;
    ck_assert_int_eq(es_rays_cast(&rays, &spheres, &rasters, rows, distances), ES_ERROR_VALUE);
    x[7] = 0;
    directions[5] = NAN;
    ck_assert_int_eq(es_rays_cast(&rays, &spheres, &rasters, rows, distances), ES_ERROR_VALUE);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_grid_equals_a_scan_however_the_spheres_are_spread, 0, 4);
    tcase_add_test(tests, rays_from_above_land_on_the_surface);
    tcase_add_test(tests, what_is_not_a_number_is_refused);
}
