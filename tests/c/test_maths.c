#include "suite.h"

#include "core/random.h"
#include "terrain/noise.h"

#include <float.h>

enum { DRAWS = 200000 };

START_TEST(directions_and_logarithms_match_libm) {
    double worst = 0;
    for (int i = -1000; i <= 1000; i++) {
        float angle = ES_PI * (float)i / 1000;
        worst = fmax(worst, hypotf(es_direction(angle).x - cosf(angle), es_direction(angle).y - sinf(angle)));
        worst = fmax(worst, fabs(es_log(pow(1.02, i)) - log(pow(1.02, i))));
    }
    ck_assert_double_lt(worst, 1e-6);
}
END_TEST

START_TEST(the_rough_logarithm_and_exponential_are_within_a_few_units_in_the_last_place) {
    double worst_log = 0, worst_exp = 0;
    for (int i = 1; i <= DRAWS; i++) {
        float x = -80.f * (float)i / DRAWS, values[] = {expf(x), expf(-x), 1 + x / 200, 1 - x / 100};
        worst_exp = fmax(worst_exp, fabs(es_rough_exp(x) / exp((double)x) - 1));
        for (int k = 0; k < 4; k++)
            worst_log = fmax(worst_log, fabs(es_rough_log(values[k]) / log((double)values[k]) - 1));
    }
    ck_assert_double_lt(worst_log, 4 * FLT_EPSILON);
    ck_assert_double_lt(worst_exp, 4 * FLT_EPSILON);
    ck_assert(es_rough_log(1) == 0 && es_rough_exp(0) == 1);
    ck_assert(es_rough_exp(-80.1f) == 0 && es_rough_exp(-INFINITY) == 0);
}
END_TEST

START_TEST(the_generator_is_splitmix64) {
    es_random random = {0};
    ck_assert_uint_eq(es_random_bits(&random), 0xe220a8397b1dcdafu);
    ck_assert_uint_eq(es_random_bits(&random), 0x6e789e6aa1b965f4u);
}
END_TEST

START_TEST(neighbouring_keys_give_independent_normal_draws) {
    double sum = 0, squares = 0, fourths = 0, products = 0, last = 0;
    for (int id = 0; id < DRAWS; id++) {
        es_random random = {es_key(1, id)};
        double draw = es_normal(&random);
        sum += draw;
        squares += draw * draw;
        fourths += pow(draw, 4);
        products += draw * last;
        last = draw;
    }
    ck_assert_double_eq_tol(sum / DRAWS, 0, 0.01);
    ck_assert_double_eq_tol(squares / DRAWS, 1, 0.015);
    ck_assert_double_eq_tol(fourths / DRAWS, 3, 0.1);
    ck_assert_double_eq_tol(products / DRAWS, 0, 0.01);
}
END_TEST

static double noise_by_sixteen_vertices(double x, double y) {
    double skew = (x + y) * (sqrt(3) - 1) / 2, sum = 0;
    for (int i = -1; i <= 2; i++)
        for (int j = -1; j <= 2; j++)
            sum += es_noise_vertex(7, (int32_t)floor(x + skew) + i, (int32_t)floor(y + skew) + j, x, y);
    return sum;
}

START_TEST(the_noise_is_opensimplex2s) {
    es_random random = {1};
    double sum = 0, squares = 0, peak = 0, error = 0;
    for (int i = 0; i < DRAWS; i++) {
        double x = es_between(&random, -500, 500), y = es_between(&random, -500, 500),
               value = es_noise(7, x, y);
        error = fmax(error, fabs(value - noise_by_sixteen_vertices(x, y)));
        peak = fmax(peak, fabs(value));
        sum += value;
        squares += value * value;
    }
    ck_assert_double_lt(error, 1e-6);
    ck_assert(peak > 0.95 && peak <= 1.00001);
    ck_assert_double_eq_tol(sum / DRAWS, 0, 0.005);
    ck_assert_double_eq_tol(sqrt(squares / DRAWS), 0.418, 0.004);
    ck_assert_float_eq_tol(es_noise(7, 0, 0), 0, 1e-6);
    ck_assert_float_gt(fabsf(es_fbm(7, 0, 0, 3)), 1e-3f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, directions_and_logarithms_match_libm);
    tcase_add_test(tests, the_rough_logarithm_and_exponential_are_within_a_few_units_in_the_last_place);
    tcase_add_test(tests, the_generator_is_splitmix64);
    tcase_add_test(tests, neighbouring_keys_give_independent_normal_draws);
    tcase_add_test(tests, the_noise_is_opensimplex2s);
}
