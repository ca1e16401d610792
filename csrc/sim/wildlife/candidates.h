/* The places among which some groups choose. */
#ifndef ES_WILDLIFE_CANDIDATES_H
#define ES_WILDLIFE_CANDIDATES_H

#include "sim/state.h"

enum { ES_SHAPE, ES_SCALE, ES_CONCENTRATION }; /* the outputs of a kernel */

/* Group g has the candidates g, groups + g, 2 × groups + g and so on, so that groups lie side by side in
 * lanes. */
typedef struct {
    int groups, each;
    const int32_t *leaders;
    /* By group. A move by steps has no first leg, and so passes through its start. */
    uint64_t key[ES_LANES];
    float from_x[ES_LANES], from_y[ES_LANES], through_x[ES_LANES], through_y[ES_LANES];
    float heading_x[ES_LANES], heading_y[ES_LANES];
    /* By candidate: its end, its distance, and the turn from the heading towards it. */
    float x[ES_MAX_CANDIDATES], y[ES_MAX_CANDIDATES], length[ES_MAX_CANDIDATES];
    float cos_turn[ES_MAX_CANDIDATES], sin_turn[ES_MAX_CANDIDATES];
} es_candidates;

/* Both take `groups`, `each` and `leaders`, and fill in the rest. `kernel` has three arrays, by group. */
void es_draw_steps(const es_sim *sim, es_candidates *c, const double *const *kernel);
/* Each group's first candidate is its present place. */
void es_draw_places(const es_sim *sim, es_candidates *c, float radius);

#endif
