/* Counter-based random numbers: a draw depends on its key alone, never on who drew before. */
#ifndef ES_RANDOM_H
#define ES_RANDOM_H

#include "core/maths.h"

typedef struct {
    uint64_t counter;
} es_random;

#define ES_GOLDEN 0x9e3779b97f4a7c15u

/* The output function of SplitMix64 (Steele, Lea and Flood 2014). */
static inline uint64_t es_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* Folds one more number into a key. */
static inline uint64_t es_key(uint64_t key, uint64_t more) {
    return es_mix(key + (more + 1) * ES_GOLDEN);
}

static inline uint64_t es_random_bits(es_random *random) {
    random->counter += ES_GOLDEN;
    return es_mix(random->counter);
}

/* In [0, 1). */
static inline float es_uniform(es_random *random) {
    return (float)(int32_t)(es_random_bits(random) >> 40) * 0x1p-24f;
}

static inline float es_between(es_random *random, float low, float high) {
    return es_min(low + (high - low) * es_uniform(random), high);
}

/* With all 53 bits, so that rare events keep their odds. */
static inline double es_fine_uniform(es_random *random) {
    return (double)(int64_t)(es_random_bits(random) >> 11) * 0x1p-53;
}

static inline int es_chance(es_random *random, double probability) {
    return es_fine_uniform(random) < probability;
}

/* Whether it happens in any of some tries, which need not be a whole number. */
static inline int es_chance_within(es_random *random, double probability, double tries) {
    double draw = es_fine_uniform(random);
    return draw < probability * fmax(tries, 1) &&
           (probability >= 1 || es_log(1 - draw) > tries * es_log(1 - probability));
}

/* In [0, count). */
static inline uint64_t es_below(es_random *random, uint64_t count) {
    return es_random_bits(random) % count;
}

/* One of the two whole numbers round `mean`, with that mean. */
static inline int64_t es_round_randomly(es_random *random, double mean) {
    return (int64_t)mean + es_chance(random, mean - floor(mean));
}

static inline es_vec es_random_direction(es_random *random) {
    return es_direction(es_between(random, -ES_PI, ES_PI));
}

/* Mean 0 and deviation 1, by Box and Muller's method. */
static inline float es_normal(es_random *random) {
    double radius = sqrt(fabs(2 * es_log(1.0 - es_uniform(random))));
    return (float)radius * es_random_direction(random).x;
}

#endif
