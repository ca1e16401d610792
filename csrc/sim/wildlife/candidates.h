/* The places among which some groups choose. */
#ifndef ES_WILDLIFE_CANDIDATES_H
#define ES_WILDLIFE_CANDIDATES_H

#include "sim/state.h"

enum { ES_SHAPE, ES_SCALE, ES_CONCENTRATION }; /* the outputs of a kernel */

/* Each group has `each` consecutive candidates. */
typedef struct {
    int groups, each;
    const int32_t *leaders;
    /* By group. A move by steps has no first leg, and so passes through its start. */
    es_random random[ES_LANES];
    es_vec from[ES_LANES], through[ES_LANES];
    /* By candidate: its end, the direction to it, and its distance and turn. */
    float x[ES_MAX_CANDIDATES], y[ES_MAX_CANDIDATES], east[ES_MAX_CANDIDATES], north[ES_MAX_CANDIDATES];
    double length[ES_MAX_CANDIDATES], cos_turn[ES_MAX_CANDIDATES];
} es_candidates;

/* Both take `groups`, `each` and `leaders`, and fill in the rest. `kernel` has three arrays, by group. */
void es_draw_steps(const es_sim *sim, es_candidates *c, const double *const *kernel);
/* Each group's first candidate is its present place. */
void es_draw_places(const es_sim *sim, es_candidates *c, float radius);

#endif
