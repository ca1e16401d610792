/* Arithmetic that gives the same bits everywhere. Of libm it uses only what IEEE 754 fixes exactly. */
#ifndef ES_MATHS_H
#define ES_MATHS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define ES_PI 3.14159265358979323846f
#define ES_DEGREE (ES_PI / 180)

typedef struct {
    float x, y;
} es_vec;

/* Each gives `b` if either is NaN. */
static inline float es_min(float a, float b) {
    return a < b ? a : b;
}

static inline float es_max(float a, float b) {
    return a > b ? a : b;
}

/* `condition ? a : b` with no branch, which would stop a loop from vectorising. */
static inline float es_select(bool condition, float a, float b) {
    union {
        float value;
        uint32_t bits;
    } yes = {a}, no = {b};
    no.bits ^= (yes.bits ^ no.bits) & -(uint32_t)condition;
    return no.value;
}

static inline float es_clamp(float value, float low, float high) {
    return es_min(es_max(value, low), high);
}

static inline int32_t es_min_int(int32_t a, int32_t b) {
    return a < b ? a : b;
}

static inline int32_t es_max_int(int32_t a, int32_t b) {
    return a > b ? a : b;
}

static inline es_vec es_add(es_vec a, es_vec b) {
    return (es_vec){a.x + b.x, a.y + b.y};
}

static inline es_vec es_sub(es_vec a, es_vec b) {
    return (es_vec){a.x - b.x, a.y - b.y};
}

static inline es_vec es_scale(es_vec a, float factor) {
    return (es_vec){a.x * factor, a.y * factor};
}

static inline float es_length2(es_vec a) {
    return a.x * a.x + a.y * a.y;
}

static inline float es_distance2(es_vec a, es_vec b) {
    return es_length2(es_sub(a, b));
}

/* Turns `a` by the angle of the unit vector `turn`. */
static inline es_vec es_rotate(es_vec a, es_vec turn) {
    return (es_vec){a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x};
}

/* (cos, sin) of an angle in [-pi, pi], within 1e-6: Taylor series at the half angle. */
static inline es_vec es_direction(float angle) {
    float h = 0.5f * angle, q = h * h;
    float odd = 1.f / 120 + q * (-1.f / 5040 + q * (1.f / 362880 - q * (1.f / 39916800)));
    float even = -1.f / 720 + q * (1.f / 40320 + q * (-1.f / 3628800 + q * (1.f / 479001600)));
    es_vec half = {1 + q * (-0.5f + q * (1.f / 24 + q * even)), h * (1 + q * (-1.f / 6 + q * odd))};
    return es_rotate(half, half);
}

/* The natural logarithm of a positive number, by the series of atanh. */
static inline double es_log(double value) {
    int exponent;
    double mantissa = frexp(value, &exponent);
    double z = (mantissa - 1) / (mantissa + 1), sum = 0;
    for (int k = 31; k > 0; k -= 2)
        sum = sum * z * z + 1.0 / k;
    return 2 * z * sum + exponent * 0.6931471805599453;
}

#endif
