/* Age, mass and energy. */
#ifndef ES_WILDLIFE_BODIES_H
#define ES_WILDLIFE_BODIES_H

#include "sim/wildlife/roster.h"

/* What it can still take in within this step. */
static inline double es_room(const es_animals *a, int32_t row, double dt) {
    double room = a->store[row] - a->reserve[row] + a->need[row] * dt;
    return room > 0 ? room : 0;
}

static inline void es_set_reserve(const es_animals *a, int32_t row, double reserve) {
    a->reserve[row] = reserve;
    a->condition[row] = es_min((float)(reserve / a->store[row]), 1); /* 1 if both are 0 */
}

static inline bool es_is_past_weaning(const es_sim *sim, int32_t row) {
    return es_now(sim) - sim->animals.born[row] >= sim->wildlife.ways[sim->animals.species[row]].weaning;
}

/* After a change of ages or rules: any step may bring a birth or a weaning. */
static inline void es_forget_dates(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        sim->wildlife.ways[s].next_birth = sim->wildlife.ways[s].next_weaning = 0;
}

/* Sets `age` and `mature` from `born`. */
void es_set_ages(const es_sim *sim, es_range rows);
void es_set_all_ages(es_sim *sim);
/* Sets mass, need and store by a species' formulas, and with `fill` makes the reserves full. */
es_status es_measure(es_sim *sim, int species, es_row_span among, bool fill);
es_status es_measure_all(es_sim *sim);
/* Only those that may have changed since the last step ended. */
es_status es_measure_again(es_sim *sim);

#endif
