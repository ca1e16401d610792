/* Smooth noise, from which landscapes are generated. */
#ifndef ES_NOISE_H
#define ES_NOISE_H

#include "core/maths.h"

/* OpenSimplex2S in two dimensions: in [-1, 1], with features about one unit across. */
float es_noise(uint64_t seed, double x, double y);
/* What the lattice vertex (i, j) adds to the noise at (x, y). The noise is the sum over all vertices. */
float es_noise_vertex(uint64_t seed, int32_t i, int32_t j, double x, double y);
/* Fractal Brownian motion in [-1, 1]: each octave has twice the frequency and half the weight. */
float es_fbm(uint64_t seed, double x, double y, int octaves);

#endif
