#include "core/variates.h"

#define GOLDEN 0x9e3779b9u
#define LEAST_CONCENTRATION 1e-6f /* below it, turns are even */

/* Which numbers of a stream serve what. A try at a rejection method takes the next few. */
enum { FOR_LENGTH = 0, FOR_LOWERING = 1 << 13, FOR_TURN = 1 << 14, A_TRY = 4, A_STREAM = 1 << 16 };
enum { MOST_SUMMED_SHAPE = 3 }; /* up to here, a whole shape is a sum of waiting times */

/* In (0, 1), by Wellons's hash "lowbias32", with the key's second half added between its two rounds. */
ES_INLINE float uniform(const es_streams *s, int i, uint32_t number) {
    uint32_t bits = s->low[i] + number * GOLDEN;
    bits = (bits ^ (bits >> 16)) * 0x7feb352du + s->high[i];
    bits = (bits ^ (bits >> 15)) * 0x846ca68bu;
    return ((float)(int32_t)((bits ^ (bits >> 16)) >> 9) + 0.5f) * 0x1p-23f;
}

ES_INLINE float angle(const es_streams *s, int i, uint32_t number) {
    return (uniform(s, i, number) - 0.5f) * (2 * ES_PI);
}

ES_INLINE void branch(es_streams *restrict s, int keys, const uint64_t *restrict key, int each) {
    s->count = keys * each;
    for (int i = 0; i < keys; i++) {
        s->low[i] = (uint32_t)key[i];
        s->high[i] = (uint32_t)(key[i] >> 32);
    }
    for (int k = 1; k < each; k++) {
        ES_INDEPENDENT
        for (int i = 0; i < keys; i++) {
            s->low[k * keys + i] = s->low[i] + (uint32_t)k * A_STREAM * GOLDEN;
            s->high[k * keys + i] = s->high[i];
        }
    }
}
ES_KERNEL(branch, (es_streams * s, int keys, const uint64_t *key, int each), (s, keys, key, each))

void es_branch(bool vector, es_streams *streams, int keys, const uint64_t *key, int each) {
    branch_on(vector, streams, keys, key, each);
}

/* Repeats `attempt`, which gives NaN for a rejection, for each draw that is NaN: in vector lanes while those
 * are many, and then one by one. A draw's tries are numbered, so it does not depend on the others. */
#define UNTIL_ACCEPTED(open, first_number, attempt)                                                          \
    uint32_t round = (first_number);                                                                         \
    for (; (open) > count / 8; round += A_TRY) {                                                             \
        (open) = 0;                                                                                          \
        ES_INDEPENDENT                                                                                       \
        for (int i = 0; i < count; i++) {                                                                    \
            draws[i] = es_select(draws[i] == draws[i], draws[i], attempt(s, i, round, parameters[i]));       \
            (open) += draws[i] != draws[i];                                                                  \
        }                                                                                                    \
    }                                                                                                        \
    for (int i = 0; (open) && i < count; i++)                                                                \
        for (uint32_t number = round; draws[i] != draws[i]; number += A_TRY)                                 \
    draws[i] = attempt(s, i, number, parameters[i])

/* ---- Gamma ---- */

/* By Marsaglia and Tsang's (2000) method, with 1 added to a shape below 1. Their test is written as a tail of
 * the series of log(1 + t), since for a large shape its terms would cancel. */
ES_INLINE float try_gamma(const es_streams *s, int i, uint32_t number, float shape) {
    float centre = shape + es_select(shape < 1, 2.f / 3, -1.f / 3);
    float normal = sqrtf(-2 * es_rough_log(uniform(s, i, number))) * es_direction(angle(s, i, number + 1)).x;
    float t = normal / sqrtf(9 * centre), q = t * t;
    float tail =
        es_select(q < 0.01f, q * q * (-1.f / 4 + t * (1.f / 5 + t * (-1.f / 6 + t * (1.f / 7 - t / 8)))),
                  es_rough_log(es_max(1 + t, 1e-30f)) - t + q / 2 - q * t / 3);
    bool accepted = (t > -1) & (es_rough_log(uniform(s, i, number + 2)) < 3 * centre * tail);
    return es_select(accepted, centre * (1 + t) * (1 + t) * (1 + t), NAN);
}

ES_INLINE bool is_summed(float shape) {
    return (shape == 1) | (shape == 2) | (shape == MOST_SUMMED_SHAPE);
}

ES_INLINE void sum_waiting_times(const es_streams *s, const float *shapes, int terms, float *restrict draws) {
    for (int i = 0, count = s->count; i < count; i++) {
        float product = uniform(s, i, FOR_LENGTH);
        for (int term = 1; term < terms; term++)
            product *= es_select(shapes[i] > (float)term, uniform(s, i, FOR_LENGTH + term), 1);
        draws[i] = product;
    }
    for (int i = 0, count = s->count; i < count; i++)
        draws[i] = es_select(is_summed(shapes[i]), -es_rough_log(draws[i]), NAN);
}

ES_INLINE void gammas(const es_streams *s, const float *parameters, float *restrict draws) {
    int count = s->count, open = 0, below_one = 0, above_two = 0;
    for (int i = 0; i < count; i++) {
        open += !is_summed(parameters[i]);
        below_one += parameters[i] < 1;
        above_two += parameters[i] > 2;
    }
    if (open == count)
        for (int i = 0; i < count; i++)
            draws[i] = NAN;
    else if (above_two)
        sum_waiting_times(s, parameters, MOST_SUMMED_SHAPE, draws);
    else
        sum_waiting_times(s, parameters, 2, draws);
    UNTIL_ACCEPTED(open, FOR_LENGTH, try_gamma);
    for (int i = 0; i < (below_one ? count : 0);
         i++) /* a power of an even draw takes the added 1 off again */
        draws[i] *= es_select(parameters[i] < 1,
                              es_rough_exp(es_rough_log(uniform(s, i, FOR_LOWERING)) / parameters[i]), 1);
}
ES_KERNEL(gammas, (const es_streams *s, const float *shapes, float *draws), (s, shapes, draws))

void es_gammas(bool vector, const es_streams *streams, const float *shapes, float *draws) {
    gammas_on(vector, streams, shapes, draws);
}

/* ---- Von Mises ---- */

/* By Best and Fisher's (1979) method. It gives 1 less the cosine, with the sign of the turn, and works with
 * the distance of their r from 1: both keep their precision at any concentration. */
ES_INLINE float try_turn(const es_streams *s, int i, uint32_t number, float concentration) {
    float kappa = es_max(fabsf(concentration), LEAST_CONCENTRATION);
    float above_one = (1 + 1 / (sqrtf(1 + 4 * kappa * kappa) + 2 * kappa)) / (2 * kappa);
    es_vec half = es_direction(angle(s, i, number) / 2);
    float below_one = 2 * above_one * half.y * half.y / (above_one + 2 * half.x * half.x);
    float c = kappa * (above_one + below_one);
    bool accepted = es_rough_log(c / uniform(s, i, number + 1)) + 1 - c >= 0;
    return es_select(accepted, copysignf(es_min(below_one, 2), half.y), NAN);
}

/* In two loops, since shorter chains of operations overlap better. */
ES_INLINE void point_evenly(const es_streams *s, float *restrict x, float *restrict y) {
    for (int i = 0, count = s->count; i < count; i++)
        x[i] = angle(s, i, FOR_TURN);
    for (int i = 0, count = s->count; i < count; i++) {
        es_vec direction = es_direction(x[i]);
        x[i] = direction.x;
        y[i] = direction.y;
    }
}

ES_INLINE void turns(const es_streams *s, const float *parameters, float *restrict cosines,
                     float *restrict sines) {
    float draws[ES_MOST_VARIATES];
    int count = s->count, open = 0;
    for (int i = 0; i < count; i++) {
        draws[i] = es_select(fabsf(parameters[i]) < LEAST_CONCENTRATION, 0, NAN);
        open += draws[i] != draws[i];
    }
    point_evenly(s, cosines, sines);
    if (open == 0)
        return;
    UNTIL_ACCEPTED(open, FOR_TURN + A_TRY, try_turn);
    for (int i = 0; i < count; i++) {
        float drop = fabsf(draws[i]);
        bool even = fabsf(parameters[i]) < LEAST_CONCENTRATION;
        cosines[i] = es_select(even, cosines[i], es_select(parameters[i] > 0, 1 - drop, drop - 1));
        sines[i] = es_select(even, sines[i], copysignf(sqrtf(drop * (2 - drop)), draws[i]));
    }
}
ES_KERNEL(turns, (const es_streams *s, const float *concentrations, float *cosines, float *sines),
          (s, concentrations, cosines, sines))

void es_turns(bool vector, const es_streams *streams, const float *concentrations, float *cosines,
              float *sines) {
    turns_on(vector, streams, concentrations, cosines, sines);
}

ES_INLINE void points_in_disc(const es_streams *s, float *restrict x, float *restrict y) {
    point_evenly(s, x, y);
    for (int i = 0, count = s->count; i < count; i++) {
        float radius = sqrtf(uniform(s, i, FOR_LENGTH));
        x[i] *= radius;
        y[i] *= radius;
    }
}
ES_KERNEL(points_in_disc, (const es_streams *s, float *x, float *y), (s, x, y))

void es_points_in_disc(bool vector, const es_streams *streams, float *x, float *y) {
    points_in_disc_on(vector, streams, x, y);
}
