#include "sim/wildlife/bodies.h"

#include "sim/wildlife/blocks.h"

#include "sim/formulas/queries.h"
#include "sim/wildlife/choices.h"

enum { MASS, NEED, STORE };

ES_INLINE void set_ages(const es_sim *sim, es_range rows) {
    const es_animals a = sim->animals;
    const int32_t now = es_now(sim);
    const double dt = sim->config.dt;
    ES_INDEPENDENT
    for (int32_t row = rows.begin; row < rows.end; row++)
        a.age[row] = (float)((now - a.born[row]) * dt);
    for (int s = 0; s < sim->config.species_count; s++) {
        const int32_t last_mature = now - sim->wildlife.ways[s].maturity;
        ES_INDEPENDENT
        for (int32_t row = rows.begin; row < rows.end; row++) {
            uint8_t before = a.mature[row], mature = a.born[row] <= last_mature;
            a.mature[row] = a.species[row] == (uint8_t)s ? mature : before;
        }
    }
}
ES_KERNEL(set_ages, (const es_sim *sim, es_range rows), (sim, rows))

void es_set_ages(const es_sim *sim, es_range rows) {
    set_ages_on(sim->execution.vector, sim, rows);
}

static void age_stretch(void *sim, int part, es_range rows) {
    (void)part;
    es_set_ages(sim, rows);
}

void es_set_all_ages(es_sim *sim) {
    es_run_in_stretches(sim, sim->animals.table.count, age_stretch, sim);
}

typedef struct {
    const es_animals *animals;
    bool has_mass, fill;
} measuring;

static void take_measures(void *context, const es_block *block) {
    const measuring m = *(measuring *)context;
    const es_animals a = *m.animals;
    const double *mass = block->outputs[MASS], *need = block->outputs[NEED], *store = block->outputs[STORE];
    for (int32_t i = 0; i < block->animals.count; i++) {
        int32_t row = block->animals.rows[i];
        a.mass[row] = m.has_mass ? (float)mass[i] : NAN;
        a.need[row] = need[i];
        a.store[row] = store[i];
        es_set_reserve(&a, row, m.fill ? store[i] : a.reserve[row]);
    }
}

es_status es_measure(es_sim *sim, int species, es_row_span among, bool fill) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    measuring m = {&sim->animals, habits->has_mass, fill};
    return habits->body ? es_use_amounts(sim, habits->body, among, take_measures, &m) : ES_OK;
}

es_status es_measure_all(es_sim *sim) {
    sim->wildlife.bodies_stale = true;
    return es_measure_again(sim);
}

es_status es_measure_again(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        if (sim->wildlife.ways[s].habits.body &&
            (sim->wildlife.bodies_stale || !sim->wildlife.ways[s].habits.body_is_fixed_in_a_step))
            ES_TRY(es_measure(sim, s, es_animals_of(sim, s), false));
    sim->wildlife.bodies_stale = false;
    return ES_OK;
}
