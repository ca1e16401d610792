/* Single draws of waiting times and counts, with the same bits everywhere. */
#ifndef ES_DISTRIBUTIONS_H
#define ES_DISTRIBUTIONS_H

#include "core/machine.h"
#include "core/random.h"

/* The time to an event of rate 1, from an even draw in [0, 1). */
double es_waiting_time(double draw);

/* With the chance 1 - exp(-expected), which is less than `expected`. The logarithm keeps small chances exact.
 */
static inline bool es_fires(double draw, double expected) {
    return draw < expected && (draw < expected * (1 - expected / 2) || es_waiting_time(draw) < expected);
}

enum { ES_MOST_DRAWS = 128 };
/* Likewise for several, with no branch that a draw decides. Lists the places of those that fire, and counts
 * them. */
int es_list_firing(bool vector, int count, const double *draws, const double *expected, uint8_t *places);

/* Its cost grows with the mean. */
int64_t es_poisson(es_random *random, double mean);

#endif
