/* Vectors in three dimensions, and hashes, for the renderer. */
#ifndef ES_RENDER_SUPPORT_H
#define ES_RENDER_SUPPORT_H

#include "core/list.h"
#include "core/maths.h"

typedef struct {
    float x, y, z;
} es_v3;

static inline es_v3 v3_from(const double *v) {
    return (es_v3){(float)v[0], (float)v[1], (float)v[2]};
}

static inline es_v3 v3_add(es_v3 a, es_v3 b) {
    return (es_v3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline es_v3 v3_scale(es_v3 a, float factor) {
    return (es_v3){a.x * factor, a.y * factor, a.z * factor};
}

static inline float v3_dot(es_v3 a, es_v3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline es_v3 v3_cross(es_v3 a, es_v3 b) {
    return (es_v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float v3_length(es_v3 a) {
    return sqrtf(v3_dot(a, a));
}

static inline es_v3 v3_unit(es_v3 a) {
    return v3_scale(a, 1 / v3_length(a));
}

static inline int32_t clampi(int32_t value, int32_t low, int32_t high) {
    return value < low ? low : es_min_int(value, high);
}

static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 31)) * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U;
    bits = (bits ^ (bits >> 29)) * 0xd6e8feb86659fd93U;
    return bits ^ (bits >> 32);
}

static inline uint64_t scramble_cell(int32_t column, int32_t row, uint64_t purpose) {
    return scramble(((uint64_t)(uint32_t)row << 32 | (uint32_t)column) + purpose * 0x51ed270b9f3c1a47U);
}

/* Takes the next number in [0, 1) from a hash. */
static inline float next_unit(uint64_t *bits) {
    *bits = scramble(*bits);
    return (float)(*bits >> 40) / (float)(1 << 24);
}

/* Smooth noise in [0, 1) with one bump a unit. */
static inline float patch_noise(float x, float y, uint64_t purpose) {
    float west = floorf(x), south = floorf(y), u = x - west, v = y - south, sum = 0;
    u = u * u * (3 - 2 * u);
    v = v * v * (3 - 2 * v);
    for (int corner = 0; corner < 4; corner++) {
        uint64_t bits = scramble_cell((int32_t)west + (corner & 1), (int32_t)south + (corner >> 1), purpose);
        sum += (float)(bits >> 40) * (corner & 1 ? u : 1 - u) * (corner >> 1 ? v : 1 - v);
    }
    return sum / (float)(1 << 24);
}

#endif
