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

typedef union {
    float value;
    uint32_t bits;
} es_float_bits;

/* The next two have no branch, so that loops vectorise, and are within a few units in the last place. */

/* Of a positive, normal float. */
static inline float es_rough_log(float value) {
    uint32_t shifted = ((es_float_bits){value}).bits + (0x3f800000 - 0x3f3504f3); /* to split it at √½ */
    float mantissa = ((es_float_bits){.bits = (shifted & 0x7fffff) + 0x3f3504f3}).value;
    float z = (mantissa - 1) / (mantissa + 1), q = z * z;
    return z * (2 + q * (2.f / 3 + q * (2.f / 5 + q * (2.f / 7)))) +
           (float)((int32_t)(shifted >> 23) - 127) * 0.69314718f;
}

/* Of a value up to 0. Below -80 it gives 0. */
static inline float es_rough_exp(float value) {
    float x = es_select(value >= -80, value, -80);
    int32_t halvings = (int32_t)(0.5f - x * 1.44269504f);
    float r = x + (float)halvings * 0.693359375f - (float)halvings * 2.12194440e-4f;
    float near =
        1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120 + r * (1.f / 720))))));
    return es_select(value >= -80, near * ((es_float_bits){.bits = (uint32_t)(127 - halvings) << 23}).value,
                     0);
}

#endif
