#include "terrain/noise.h"

#include "core/random.h"

#define SKEW 0.36602540378443865   /* (sqrt(3) - 1) / 2 */
#define UNSKEW 0.21132486540518713 /* (3 - sqrt(3)) / 6 */
#define PEAK 0.05481866495625118

/* Unit vectors at 7.5 + 15 k degrees. */
static const es_vec GRADIENTS[24] = {
    {0.991444861f, 0.130526192f},   {0.923879533f, 0.382683432f},   {0.793353340f, 0.608761429f},
    {0.608761429f, 0.793353340f},   {0.382683432f, 0.923879533f},   {0.130526192f, 0.991444861f},
    {-0.130526192f, 0.991444861f},  {-0.382683432f, 0.923879533f},  {-0.608761429f, 0.793353340f},
    {-0.793353340f, 0.608761429f},  {-0.923879533f, 0.382683432f},  {-0.991444861f, 0.130526192f},
    {-0.991444861f, -0.130526192f}, {-0.923879533f, -0.382683432f}, {-0.793353340f, -0.608761429f},
    {-0.608761429f, -0.793353340f}, {-0.382683432f, -0.923879533f}, {-0.130526192f, -0.991444861f},
    {0.130526192f, -0.991444861f},  {0.382683432f, -0.923879533f},  {0.608761429f, -0.793353340f},
    {0.793353340f, -0.608761429f},  {0.923879533f, -0.382683432f},  {0.991444861f, -0.130526192f}};

static inline float vertex(uint64_t seed, int32_t i, int32_t j, double x, double y) {
    double shift = (i + j) * UNSKEW;
    es_vec offset = {(float)(x - i + shift), (float)(y - j + shift)};
    uint64_t hash = es_key(seed, (uint64_t)(uint32_t)i << 32 | (uint32_t)j);
    es_vec gradient = GRADIENTS[(hash >> 32) * 24 >> 32];
    float weight = 2.f / 3 - es_length2(offset);
    weight = 0.5f * (weight + fabsf(weight));
    weight *= weight;
    return weight * weight * (gradient.x * offset.x + gradient.y * offset.y) * (float)(1 / PEAK);
}

float es_noise_vertex(uint64_t seed, int32_t i, int32_t j, double x, double y) {
    return vertex(seed, i, j, x, y);
}

static inline int32_t round_down(double value) {
    int32_t whole = (int32_t)value;
    return whole - (value < whole);
}

/* A vertex reaches as far as one edge of the lattice. So four count: the corners of the triangle that
 * holds the point, and the mirror image, across the opposite edge, of the corner that weighs least. */
float es_noise(uint64_t seed, double x, double y) {
    double skewed_x = x + (x + y) * SKEW, skewed_y = y + (x + y) * SKEW;
    int32_t i = round_down(skewed_x), j = round_down(skewed_y);
    float u = (float)(skewed_x - i), v = (float)(skewed_y - j);
    int32_t east = u > v, north = !east;
    const int32_t corners[3][2] = {{0, 0}, {east, north}, {1, 1}};
    float first = 1 - es_max(u, v), middle = fabsf(u - v), last = es_min(u, v);
    const int32_t *least = corners[last < es_min(first, middle) ? 2 : middle < first];
    return vertex(seed, i, j, x, y) + vertex(seed, i + east, j + north, x, y) +
           vertex(seed, i + 1, j + 1, x, y) +
           vertex(seed, i + 1 + east - 2 * least[0], j + 1 + north - 2 * least[1], x, y);
}

float es_fbm(uint64_t seed, double x, double y, int octaves) {
    float sum = 0, weights = 0, weight = 1;
    for (int octave = 0; octave < octaves; octave++) {
        /* The noise is 0 at every lattice vertex, so no two octaves may share their lattice. */
        uint64_t key = es_key(seed, octave);
        sum += weight * es_noise(key, x + (double)(key & 0xffff) / 1024, y + (double)(key >> 48) / 1024);
        weights += weight;
        weight /= 2;
        x *= 2;
        y *= 2;
    }
    return sum / weights;
}
