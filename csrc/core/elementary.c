#include "core/elementary.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each loop takes the usual arguments with no branch, so that it vectorises. A second pass mends the rest. */

#define ROUNDER 0x1.8p52         /* adding it leaves a small number's nearest integer in the low bits */
#define LN2_HIGH 0x1.62e42feep-1 /* 32 bits, so that its product with an exponent is exact */
#define LN2_LOW 0x1.a39ef35793c76p-33
#define LOG2_E 0x1.71547652b82fep+0
#define HALF_PI 0x1.921fb54442d18p+0

/* A number as an unevaluated sum. */
typedef struct {
    double high, low;
} wide;

ES_INLINE uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ES_INLINE double from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The first 26 bits. The product of two such numbers is exact. */
ES_INLINE double head(double value) {
    return from_bits(bits_of(value) & ~UINT64_C(0x7ffffff));
}

ES_INLINE wide exact_sum(double a, double b) {
    double sum = a + b, b_part = sum - a;
    return (wide){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* An even number of terms, lowest first. Two chains keep the processor busier than one. */
ES_INLINE double polynomial(double x, const double *terms, int count) {
    double square = x * x, even = terms[count - 2], odd = terms[count - 1];
#pragma GCC unroll 16
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * square + terms[i];
        odd = odd * square + terms[i + 1];
    }
    return even + odd * x;
}

/* ---- exp ---- */

ES_INLINE double two_to(double whole) {
    return from_bits((bits_of(whole + ROUNDER) + 1023) << 52);
}

ES_INLINE double exp_of(double high, double low) {
    static const double TERMS[] = {1. / 2,       1. / 6,        1. / 24,        1. / 120,
                                   1. / 720,     1. / 5040,     1. / 40320,     1. / 362880,
                                   1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    low = fabs(high) > 800 ? 0 : low;
    high = high > 800 ? 800 : high;
    high = high < -800 ? -800 : high;
    double k = ((high + low) * LOG2_E + ROUNDER) - ROUNDER;
    double r = (high - k * LN2_HIGH) + (low - k * LN2_LOW);
    double half = (k / 2 + ROUNDER) - ROUNDER; /* two factors reach overflow and the subnormal numbers */
    return (1 + (r + r * r * polynomial(r, TERMS, 12))) * two_to(half) * two_to(k - half);
}

ES_INLINE void exps(int count, const double *restrict x, double *restrict result) {
    for (int i = 0; i < count; i++)
        result[i] = exp_of(x[i], 0);
}
ES_KERNEL(exps, (int count, const double *x, double *result), (count, x, result))

void es_exps(bool vector, int count, const double *x, double *result) {
    exps_on(vector, count, x, result);
}

/* ---- log ---- */

/* Of a positive number, the mantissa between the roots of 1/2 and 2, and the exponent that goes with it. */
ES_INLINE double split_exponent(double x, double *exponent) {
    const uint64_t root_half = UINT64_C(0x3fe6a09e667f3bcd), mantissa = (UINT64_C(1) << 52) - 1;
    double boost = x < DBL_MIN ? 54 : 0;
    uint64_t shifted = bits_of(x * two_to(boost)) + (bits_of(1) - root_half);
    *exponent = from_bits(shifted >> 52 | bits_of(0x1p52)) - (0x1p52 + 1023) - boost;
    return from_bits((shifted & mantissa) + root_half);
}

/* log m = 2 atanh s, for s = (m - 1) / (m + 1). These are the terms of atanh from s^3 on. */
static const double ATANH_TERMS[] = {1. / 3,  1. / 5,  1. / 7,  1. / 9,  1. / 11, 1. / 13, 1. / 15,
                                     1. / 17, 1. / 19, 1. / 21, 1. / 23, 1. / 25, 1. / 27};

ES_INLINE double log_of(double x) {
    double k, f = split_exponent(x, &k) - 1, s = f / (2 + f), half_square = f * f / 2;
    double rest = 2 * s * s * polynomial(s * s, ATANH_TERMS, 10);
    double value = k * LN2_HIGH + (f - (half_square - (s * (half_square + rest) + k * LN2_LOW)));
    value = x < INFINITY ? value : x;
    value = x == 0 ? -INFINITY : value;
    return x < 0 ? NAN : value;
}

ES_INLINE void logs(int count, const double *restrict x, double *restrict result) {
    for (int i = 0; i < count; i++)
        result[i] = log_of(x[i]);
}
ES_KERNEL(logs, (int count, const double *x, double *result), (count, x, result))

void es_logs(bool vector, int count, const double *x, double *result) {
    logs_on(vector, count, x, result);
}

/* ---- pow ---- */

/* To about 64 bits, since a power multiplies its error by up to 745. The high part is a head. */
ES_INLINE wide wide_log(double x) {
    const double two_thirds = 0x1.555555p-1, two_thirds_low = 0x1.5555555555555p-27;
    double k, m = split_exponent(x, &k), inverse = 1 / (m + 1), s = (m - 1) * inverse;
    double s_high = head(s), below = head(m + 1);
    double s_low = (((m - 1) - s_high * below) - s_high * (m - (below - 1))) * inverse;
    /* log m = 2/3 s t, for t = 3 + s^2 + 3/5 s^4 + ... */
    double z = s * s, square = s_high * s_high;
    double rest = 3 * z * z * polynomial(z, ATANH_TERMS + 1, 12) + s_low * (s_high + s);
    double t_high = head(3 + square + rest), t_low = rest - ((t_high - 3) - square);
    double exact = s_high * t_high, small = s_low * t_high + t_low * s;
    double p_high = head(exact + small), p_low = small - (p_high - exact);
    double most = two_thirds * p_high, least = two_thirds_low * p_high + p_low * (2. / 3) + k * LN2_LOW;
    double high = head(k * LN2_HIGH + most + least);
    return (wide){high, least - ((high - k * LN2_HIGH) - most)};
}

ES_INLINE double usual_power(double x, double y) {
    wide log = wide_log(x);
    return exp_of(head(y) * log.high, (y - head(y)) * log.high + y * log.low);
}

static double unusual_power(double x, double y) {
    if (x == 1 || y == 0 || (x == -1 && isinf(y)))
        return 1;
    if (isnan(x) || isnan(y) || (x < 0 && isfinite(x) && floor(y) != y))
        return NAN;
    double size = fabs(x), sign = signbit(x) && fabs(fmod(y, 2)) == 1 ? -1 : 1;
    if (size == 0 || isinf(size) || isinf(y))
        return sign * ((size > 1) == (y > 0) ? INFINITY : 0);
    return sign * usual_power(size, y);
}

ES_INLINE void powers(int count, const double *restrict x, const double *restrict y,
                      double *restrict result) {
    int64_t unusual = 0;
    for (int i = 0; i < count; i++) {
        result[i] = usual_power(x[i], y[i]);
        unusual |= ((x[i] > 0) & (x[i] < INFINITY) & (fabs(y[i]) < INFINITY)) ? 0 : 1;
    }
    for (int i = 0; unusual && i < count; i++)
        if (!(x[i] > 0 && isfinite(x[i]) && isfinite(y[i])))
            result[i] = unusual_power(x[i], y[i]);
}
ES_KERNEL(powers, (int count, const double *x, const double *y, double *result), (count, x, y, result))

void es_powers(bool vector, int count, const double *x, const double *y, double *result) {
    powers_on(vector, count, x, y, result);
}

/* ---- sin and cos ---- */

#define LARGE_ANGLE 1e6 /* below it, a number of quarter turns has 20 bits at most */

/* The sine of so many quarter turns and a rest of up to an eighth of a turn. */
ES_INLINE double sine_of(uint64_t quarters, wide rest) {
    static const double SINE[] = {-1. / 6,        1. / 120,        -1. / 5040,          1. / 362880,
                                  -1. / 39916800, 1. / 6227020800, -1. / 1307674368000, 1. / 355687428096000};
    static const double COSINE[] = {
        1. / 24,        -1. / 720,         1. / 40320,          -1. / 3628800,
        1. / 479001600, -1. / 87178291200, 1. / 20922789888000, -1. / 6402373705728000};
    double r = rest.high, z = r * r;
    double sine = r + (rest.low + r * z * polynomial(z, SINE, 8));
    double cosine = 1 - (z / 2 - (z * z * polynomial(z, COSINE, 8) - r * rest.low));
    uint64_t odd = -(quarters & 1);
    return from_bits(((bits_of(cosine) & odd) | (bits_of(sine) & ~odd)) ^ (quarters & 2) << 62);
}

/* By Payne and Hanek's method: only the 192 bits of 2 / pi that matter at this exponent are multiplied. */
static double sine_of_large(double x, uint64_t more_quarters) {
    static const uint64_t TWO_OVER_PI[] = {
        0x0000000000000000u, 0xa2f9836e4e441529u, 0xfc2757d1f534ddc0u, 0xdb6295993c439041u,
        0xfe5163abdebbc561u, 0xb7246e3a424dd2e0u, 0x06492eea09d1921cu, 0xfe1deb1cb129a73eu,
        0xe88235f52ebb4484u, 0xe99c7026b45f7e41u, 0x3991d639835339f4u, 0x9c845f8bbdf9283bu,
        0x1ff897ffde05980fu, 0xef2f118b5a0a6d1fu, 0x6d367ecf27cb09b7u, 0x4f463f669e5fea2du,
        0x7527bac7ebe5f17bu, 0x3d0739f78a5292eau, 0x6bfb5fb11f8d5d08u, 0x56033046fc7b6babu};
    if (!isfinite(x))
        return NAN;
    uint64_t mantissa = (bits_of(x) & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52, window[3];
    int first = (int)(bits_of(fabs(x)) >> 52) - 1075 + 62;
    for (int i = 0; i < 3; i++) {
        const uint64_t *word = TWO_OVER_PI + first / 64 + i;
        window[i] = (uint64_t)((((__uint128_t)word[0] << 64 | word[1]) << first % 64) >> 64);
    }
    /* Quarter turns modulo 4, with 126 bits after the point. */
    __uint128_t turns =
        mantissa * ((__uint128_t)window[0] << 64 | window[1]) + ((__uint128_t)mantissa * window[2] >> 64);
    turns = x < 0 ? -turns : turns;
    __int128_t part = (__int128_t)(turns << 2);
    double high = head((double)part), low = (double)((part >> 1) - (__int128_t)(high / 2)) * 2;
    double most = high * head(HALF_PI), least = high * 0x1.110b4611a6263p-26 + low * HALF_PI;
    uint64_t quarters = (uint64_t)(turns >> 126) + (part < 0) + more_quarters;
    return sine_of(quarters, exact_sum(most * 0x1p-128, least * 0x1p-128));
}

ES_INLINE void sines(int count, const double *restrict x, uint64_t more_quarters, double *restrict result) {
    /* pi / 2 in three pieces of 33 bits and a rest. */
    static const double PIECES[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                    0x1.b839a252049c1p-104};
    int64_t unusual = 0;
    for (int i = 0; i < count; i++) {
        double rounded = x[i] * (1 / HALF_PI) + ROUNDER, k = rounded - ROUNDER;
        wide first = exact_sum(x[i] - k * PIECES[0], -k * PIECES[1]),
             second = exact_sum(first.high, -k * PIECES[2]);
        wide rest = exact_sum(second.high, first.low + second.low - k * PIECES[3]);
        result[i] = sine_of(bits_of(rounded) + more_quarters, rest);
        unusual |= ((fabs(x[i]) < LARGE_ANGLE) & (x[i] != 0)) ? 0 : 1;
    }
    for (int i = 0; unusual && i < count; i++)
        if (!(fabs(x[i]) < LARGE_ANGLE))
            result[i] = sine_of_large(x[i], more_quarters);
        else if (x[i] == 0 && more_quarters == 0)
            result[i] = x[i]; /* with its sign */
}
ES_KERNEL(sines, (int count, const double *x, uint64_t quarters, double *result),
          (count, x, quarters, result))

void es_sines(bool vector, int count, const double *x, double *result) {
    sines_on(vector, count, x, 0, result);
}

void es_cosines(bool vector, int count, const double *x, double *result) {
    sines_on(vector, count, x, 1, result);
}

/* ---- atan2 ---- */

/* The angle is a number of eighths of a turn, plus or minus the arc tangent of at most 1/2. */
ES_INLINE double angle_of(double y, double x) {
    static const double TERMS[] = {-1. / 3,  1. / 5,   -1. / 7,  1. / 9,   -1. / 11, 1. / 13,  -1. / 15,
                                   1. / 17,  -1. / 19, 1. / 21,  -1. / 23, 1. / 25,  -1. / 27, 1. / 29,
                                   -1. / 31, 1. / 33,  -1. / 35, 1. / 37,  -1. / 39, 1. / 41,  -1. / 43,
                                   1. / 45,  -1. / 47, 1. / 49,  -1. / 51, 1. / 53};
    const double eighth = 0x1.921fb54442d18p-1, eighth_low = 0x1.1a62633145c07p-55;
    double across = fabs(x), up = fabs(y);
    double less = up > across ? across : up, more = up > across ? up : across;
    double scale = less > 0x1p1000 ? 0.25 : 1; /* so that their sum is finite */
    less = less == INFINITY ? 1 : less * scale;
    more = (more == 0) | ((up == INFINITY) & (across == INFINITY)) ? 1 : more * scale;
    double eighths = 2 * less > more ? 1 : 0;
    double t = (eighths != 0 ? less - more : less) / (eighths != 0 ? less + more : more);
    eighths = up > across ? 2 - eighths : eighths;
    t = up > across ? -t : t;
    eighths = copysign(1, x) < 0 ? 4 - eighths : eighths;
    t = copysign(1, x) < 0 ? -t : t;
    return copysign(
        (eighths * eighth + t) + (t * (t * t) * polynomial(t * t, TERMS, 26) + eighths * eighth_low), y);
}

ES_INLINE void angles(int count, const double *restrict y, const double *restrict x,
                      double *restrict result) {
    for (int i = 0; i < count; i++)
        result[i] = angle_of(y[i], x[i]);
}
ES_KERNEL(angles, (int count, const double *y, const double *x, double *result), (count, y, x, result))

void es_angles(bool vector, int count, const double *y, const double *x, double *result) {
    angles_on(vector, count, y, x, result);
}
