/* What the stages of the bee model share. */
#ifndef ES_BEES_H
#define ES_BEES_H

#include "sim/state.h"

#define ES_GLIDE 0.5f                           /* metres up or down for each metre flown */
#define ES_PERCH (ES_PERCH_CENTIMETRES / 100.f) /* m */

static inline es_vec es_bee_place(const es_bees *bees, int32_t row) {
    return (es_vec){bees->x[row], bees->y[row]};
}

/* The row of its hive. */
static inline int32_t es_home_of(const es_sim *sim, int32_t row) {
    return sim->apiary.hive_rows[sim->bees.hive[row] - ES_FIRST_HIVE_ID];
}

static inline es_vec es_hive_place(const es_sim *sim, int32_t hive) {
    return (es_vec){sim->hives.x[hive], sim->hives.y[hive]};
}

/* The row of the plant with that number, or -1 if it is gone. */
static inline int32_t es_flower_row(const es_sim *sim, int32_t number) {
    return number < sim->counters.flowers_made ? sim->apiary.flower_rows[number] : -1;
}

ES_INLINE bool es_is_outside(int state) {
    return (state >= ES_SEARCHING) & (state <= ES_RETURNING);
}

/* A forager's timer starts only when it has landed. */
ES_INLINE bool es_is_airborne(int state, int32_t until) {
    return es_is_outside(state) & ((state != ES_FORAGING) | (until == ES_NEVER));
}

static inline es_vec es_within_world(const es_sim *sim, es_vec at) {
    return (es_vec){es_clamp(at.x, 0, 0.99999f * sim->terrain->width),
                    es_clamp(at.y, 0, 0.99999f * sim->terrain->height)};
}

static inline void es_head_for(const es_sim *sim, int32_t row, es_bee_state state, es_vec goal) {
    goal = es_within_world(sim, goal);
    sim->bees.state[row] = state;
    sim->bees.goal_x[row] = goal.x;
    sim->bees.goal_y[row] = goal.y;
}

static inline void es_head_for_plant(const es_sim *sim, int32_t row, int32_t plant) {
    es_head_for(sim, row, ES_FORAGING, (es_vec){sim->flowers.x[plant], sim->flowers.y[plant]});
    sim->bees.target[row] = (int32_t)(sim->flowers.id[plant] - ES_FIRST_FLOWER_ID);
    sim->bees.until[row] = ES_NEVER;
}

static inline bool es_knows_patch(const es_bees *bees, int32_t row) {
    return !isnan(bees->patch_x[row] + bees->patch_y[row]);
}

/* Seconds of the bees' own time, which `time_scale` speeds up, as steps. */
static inline double es_bee_steps(const es_sim *sim, double seconds) {
    return fmin(seconds / sim->config.bees.time_scale / sim->config.dt, ES_MAX_STEPS);
}

/* Rounding at random keeps the mean right, except that nothing takes less than one step. */
static inline int32_t es_bee_timer(const es_sim *sim, double seconds, es_random *random) {
    return es_now(sim) + (int32_t)es_round_randomly(random, es_bee_steps(sim, seconds));
}

/* What is slow happens about once a second. This is how many steps it covers now; 0 in the steps between. */
static inline int32_t es_slow_steps(const es_sim *sim) {
    int32_t every = es_max_int(es_later(sim, 0, 1), 1);
    return es_now(sim) % every ? 0 : every;
}

/* Likewise in the bees' own seconds. */
static inline double es_slow_seconds(const es_sim *sim) {
    return es_slow_steps(sim) * sim->config.dt * sim->config.bees.time_scale;
}

/* From 0 to 1: how far the pollen in store falls short of the reserve. */
static inline float es_pollen_need(const es_sim *sim, int32_t hive) {
    double reserve = sim->config.bees.pollen_reserve / 1000.0 * sim->hives.bees[hive];
    return reserve > sim->hives.pollen[hive] ? (float)(1 - sim->hives.pollen[hive] / reserve) : 0;
}

#endif
