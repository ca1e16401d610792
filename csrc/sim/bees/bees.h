/* What the systems of the bee model share. */
#ifndef ES_BEES_H
#define ES_BEES_H

#include "sim/sim.h"

#define ES_DAY 86400.0
#define ES_PERCH 0.42f /* m above the ground: on a flower, or at the hive's door */
enum { ES_NECTAR, ES_POLLEN };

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

static inline bool es_knows_patch(const es_bees *bees, int32_t row) {
    return !isnan(bees->patch_x[row] + bees->patch_y[row]);
}

/* Seconds of the bees' own time, which `time_scale` speeds up, as steps. */
static inline double es_bee_steps(const es_sim *sim, double seconds) {
    return fmin(seconds / sim->config.bees.time_scale / sim->config.dt, ES_MAX_STEPS);
}

/* Rounding by lot keeps the mean right, except that nothing takes less than one step. */
static inline int32_t es_bee_timer(const es_sim *sim, double seconds, es_random *random) {
    return es_now(sim) + (int32_t)es_round_randomly(random, es_bee_steps(sim, seconds));
}

/* forage.c: the flight of each bee, which writes only its own row. */
es_status es_fly_bees(es_sim *sim, int parts);
void es_set_out(const es_sim *sim, int32_t row, es_random *random);
void es_rest(const es_sim *sim, int32_t row, es_random *random);
void es_forget_patch(const es_bees *bees, int32_t row);

/* flowers.c */
void es_visit(es_sim *sim, int32_t row);
void es_tend_flowers(const es_sim *sim, double seconds);
es_status es_add_flower(es_sim *sim, int species, es_vec at, int64_t bush);

/* dance.c */
es_status es_finish_trip(es_sim *sim, int32_t row);
/* Serves the dances of the last `steps` steps. */
es_status es_recruit(es_sim *sim, int32_t steps);

/* colony.c */
es_status es_tend_colonies(es_sim *sim, double seconds);
/* Of the risks outside the hive, over that many seconds. */
void es_take_toll(es_sim *sim, double seconds);
es_status es_add_hive(es_sim *sim, int kind, es_vec at);
/* From 0 to 1: how far the pollen in store falls short of the reserve. */
float es_pollen_need(const es_sim *sim, int32_t hive);
/* Takes up to that energy from the store, and returns the share of it that was there. */
double es_spend(const es_sim *sim, int32_t hive, double joules);
/* Books a bee's death with its hive. Its row is the caller's to remove. */
void es_lose_bee(const es_sim *sim, int32_t row);

/* samples.c */
es_status es_record_trip(es_sim *sim, int32_t row, double efficiency, float circuits);

#endif
