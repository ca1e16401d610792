#include "sim/wildlife/candidates.h"

#include "core/variates.h"

#include <string.h>

_Static_assert((int)ES_MAX_CANDIDATES <= (int)ES_MOST_VARIATES, "one call draws a group's candidates");

static void start(const es_sim *sim, es_candidates *c, es_streams *streams) {
    const es_animals a = sim->animals;
    for (int g = 0; g < c->groups; g++) {
        int32_t row = c->leaders[g];
        c->key[g] = es_random_for(sim, a.id[row], ES_FOR_MOVE).counter;
        c->from_x[g] = c->through_x[g] = a.x[row];
        c->from_y[g] = c->through_y[g] = a.y[row];
        c->heading_x[g] = a.heading_x[row];
        c->heading_y[g] = a.heading_y[row];
    }
    es_branch(sim->execution.vector, streams, c->groups, c->key, c->each);
}

static void spread(const es_candidates *c, const double *by_group, float *by_candidate) {
    for (int g = 0; g < c->groups; g++)
        by_candidate[g] = (float)by_group[g];
    for (int k = 1; k < c->each; k++)
        memcpy(by_candidate + (size_t)k * c->groups, by_candidate, c->groups * sizeof *by_candidate);
}

/* Turns the draws, which are relative to a group's place, heading and scale, into steps. */
ES_INLINE void aim(es_candidates *restrict c, const double *restrict scale) {
    for (int k = 0, groups = c->groups, each = c->each; k < each; k++)
        for (int g = 0, i = k * groups; g < groups; g++, i++) {
            es_vec direction = es_rotate((es_vec){c->heading_x[g], c->heading_y[g]},
                                         (es_vec){c->cos_turn[i], c->sin_turn[i]});
            c->length[i] *= (float)scale[g];
            c->x[i] = c->from_x[g] + c->length[i] * direction.x;
            c->y[i] = c->from_y[g] + c->length[i] * direction.y;
        }
}
ES_KERNEL(aim, (es_candidates * c, const double *scale), (c, scale))

void es_draw_steps(const es_sim *sim, es_candidates *c, const double *const *kernel) {
    es_streams streams;
    float parameters[ES_MAX_CANDIDATES];
    start(sim, c, &streams);
    spread(c, kernel[ES_SHAPE], parameters);
    es_gammas(sim->execution.vector, &streams, parameters, c->length);
    spread(c, kernel[ES_CONCENTRATION], parameters);
    es_turns(sim->execution.vector, &streams, parameters, c->cos_turn, c->sin_turn);
    aim_on(sim->execution.vector, c, kernel[ES_SCALE]);
}

/* Turns points in the unit circle into places. Each group's first one gives the middle of its two legs. */
ES_INLINE void place(es_candidates *restrict c, float radius) {
    for (int g = 0, groups = c->groups; g < groups; g++) {
        c->through_x[g] += radius * c->x[g];
        c->through_y[g] += radius * c->y[g];
        c->x[g] = c->from_x[g];
        c->y[g] = c->from_y[g];
        c->length[g] = c->sin_turn[g] = 0;
        c->cos_turn[g] = 1;
    }
    for (int k = 1, groups = c->groups, each = c->each; k < each; k++)
        for (int g = 0, i = k * groups; g < groups; g++, i++) {
            c->x[i] = c->through_x[g] + radius * c->x[i];
            c->y[i] = c->through_y[g] + radius * c->y[i];
            es_vec step = {c->x[i] - c->from_x[g], c->y[i] - c->from_y[g]};
            es_vec turn = es_rotate(step, (es_vec){c->heading_x[g], -c->heading_y[g]});
            float length = c->length[i] = sqrtf(es_length2(step));
            c->cos_turn[i] = es_select(length > 1e-15f, es_clamp(turn.x / length, -1, 1), 1);
            c->sin_turn[i] = es_select(length > 1e-15f, turn.y / length, 0);
        }
}
ES_KERNEL(place, (es_candidates * c, float radius), (c, radius))

void es_draw_places(const es_sim *sim, es_candidates *c, float radius) {
    es_streams streams;
    start(sim, c, &streams);
    es_points_in_disc(sim->execution.vector, &streams, c->x, c->y);
    place_on(sim->execution.vector, c, radius);
}
