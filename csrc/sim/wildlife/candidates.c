#include "sim/wildlife/candidates.h"

#include "core/distributions.h"

_Static_assert((int)ES_MAX_CANDIDATES <= (int)ES_MOST_DRAWS, "one call draws a group's candidates");

/* Gives each group and each candidate random numbers of its own. */
static void start(const es_sim *sim, es_candidates *c, es_random *streams) {
    for (int g = 0; g < c->groups; g++) {
        c->random[g] = es_random_for(sim, sim->animals.id[c->leaders[g]], ES_FOR_MOVE);
        c->from[g] = c->through[g] = es_place_of(&sim->animals, c->leaders[g]);
        for (int k = 0; k < c->each; k++) /* far enough apart in the group's stream never to meet */
            streams[g * c->each + k].counter = c->random[g].counter + ((uint64_t)(k + 1) << 32) * ES_GOLDEN;
    }
}

static es_vec heading_of(const es_sim *sim, int32_t row) {
    return (es_vec){sim->animals.heading_x[row], sim->animals.heading_y[row]};
}

static void spread(const es_candidates *c, const double *by_group, double *by_candidate) {
    for (int g = 0; g < c->groups; g++)
        for (int k = 0; k < c->each; k++)
            by_candidate[g * c->each + k] = by_group[g];
}

/* Turns a group's draws, which are relative to its place, heading and scale, into steps. */
ES_INLINE void aim(es_candidates *restrict c, int g, es_vec heading, double scale) {
    const es_vec from = c->from[g];
    for (int i = g * c->each, end = i + c->each; i < end; i++) {
        es_vec direction = es_rotate(heading, (es_vec){c->east[i], c->north[i]});
        c->cos_turn[i] = c->east[i];
        c->length[i] *= scale;
        c->east[i] = direction.x;
        c->north[i] = direction.y;
        c->x[i] = from.x + (float)c->length[i] * direction.x;
        c->y[i] = from.y + (float)c->length[i] * direction.y;
    }
}

void es_draw_steps(const es_sim *sim, es_candidates *c, const double *const *kernel) {
    es_random streams[ES_MAX_CANDIDATES];
    double numbers[ES_MAX_CANDIDATES];
    int count = c->groups * c->each;
    start(sim, c, streams);
    spread(c, kernel[ES_SHAPE], numbers);
    es_gammas(sim->execution.vector, count, streams, numbers, c->length);
    spread(c, kernel[ES_CONCENTRATION], numbers);
    es_turns(sim->execution.vector, count, streams, numbers, c->east, c->north);
    for (int g = 0; g < c->groups; g++)
        aim(c, g, heading_of(sim, c->leaders[g]), kernel[ES_SCALE][g]);
}

static void place(es_candidates *c, int i, es_vec from, es_vec to, es_vec heading) {
    float length = sqrtf(es_distance2(to, from));
    es_vec direction = length > 1e-15f ? es_scale(es_sub(to, from), 1 / length) : heading;
    c->x[i] = to.x;
    c->y[i] = to.y;
    c->east[i] = direction.x;
    c->north[i] = direction.y;
    c->length[i] = length;
    c->cos_turn[i] = es_clamp(direction.x * heading.x + direction.y * heading.y, -1, 1);
}

void es_draw_places(const es_sim *sim, es_candidates *c, float radius) {
    es_random streams[ES_MAX_CANDIDATES];
    start(sim, c, streams);
    es_points_in_disc(sim->execution.vector, c->groups * c->each, streams, c->x, c->y);
    for (int g = 0; g < c->groups; g++) {
        int first = g * c->each; /* whose draw gives the middle point */
        es_vec heading = heading_of(sim, c->leaders[g]);
        c->through[g] = es_add(c->from[g], es_scale((es_vec){c->x[first], c->y[first]}, radius));
        place(c, first, c->from[g], c->from[g], heading);
        for (int i = first + 1; i < first + c->each; i++)
            place(c, i, c->from[g], es_add(c->through[g], es_scale((es_vec){c->x[i], c->y[i]}, radius)),
                  heading);
    }
}
