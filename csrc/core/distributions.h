/* Draws from the distributions that the models need, with the same bits everywhere. */
#ifndef ES_DISTRIBUTIONS_H
#define ES_DISTRIBUTIONS_H

#include "core/machine.h"
#include "core/random.h"

enum { ES_MOST_DRAWS = 1024 }; /* at once */

/* The time to an event of rate 1, from an even draw in [0, 1). */
double es_waiting_time(double draw);

/* With the chance 1 - exp(-expected), which is less than `expected`. The logarithm keeps small chances exact.
 */
static inline bool es_fires(double draw, double expected) {
    return draw < expected && (draw < expected * (1 - expected / 2) || es_waiting_time(draw) < expected);
}

/* Its cost grows with the mean. */
int64_t es_poisson(es_random *random, double mean);

/* Each of these makes `count` draws, each from a stream of its own. */

/* With the scale 1, and shapes above 0. */
void es_gammas(bool vector, int count, es_random *streams, const double *shapes, double *draws);
/* Unit vectors at a von Mises angle to the x axis. A negative concentration gathers them behind. */
void es_turns(bool vector, int count, es_random *streams, const double *concentrations, float *cosines,
              float *sines);
/* Evenly within the unit circle. */
void es_points_in_disc(bool vector, int count, es_random *streams, float *x, float *y);

#endif
