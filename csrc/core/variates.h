/* Many draws at once, in floats and in vector lanes, with the same bits on every path. */
#ifndef ES_VARIATES_H
#define ES_VARIATES_H

#include "core/machine.h"
#include "core/maths.h"

enum { ES_MOST_VARIATES = 1024 }; /* at once */

/* A stream of random numbers for each draw. Both halves of a key are 32 bits, which suits vector lanes. */
typedef struct {
    int count;
    uint32_t low[ES_MOST_VARIATES], high[ES_MOST_VARIATES];
} es_streams;

/* Gives each of some keys so many streams: key i has the streams i, keys + i, 2 × keys + i and so on. */
void es_branch(bool vector, es_streams *streams, int keys, const uint64_t *key, int each);

/* With the scale 1, and shapes above 0. */
void es_gammas(bool vector, const es_streams *streams, const float *shapes, float *draws);
/* Unit vectors at a von Mises angle to the x axis. A negative concentration gathers them behind. */
void es_turns(bool vector, const es_streams *streams, const float *concentrations, float *cosines,
              float *sines);
/* Evenly within the unit circle. */
void es_points_in_disc(bool vector, const es_streams *streams, float *x, float *y);

#endif
