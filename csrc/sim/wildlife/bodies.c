#include "sim/wildlife/bodies.h"

#include "sim/formulas/queries.h"
#include "sim/wildlife/choices.h"

enum { MASS, NEED, STORE };

void es_set_ages(es_sim *sim, es_range rows) {
    const es_animals a = sim->animals;
    const es_way_of_life *ways = sim->wildlife.ways;
    const int32_t now = es_now(sim);
    const double dt = sim->config.dt;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        a.age[row] = (float)((now - a.born[row]) * dt);
        a.mature[row] = now - a.born[row] >= ways[a.species[row]].maturity;
    }
}

es_status es_measure(es_sim *sim, int species, es_some among, bool fill) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    const es_animals a = sim->animals;
    if (habits->body == NULL || among.count == 0)
        return ES_OK;
    ES_TRY(es_compute_amounts(sim, habits->body, among));
    const double *mass = es_selected_values(sim, MASS), *need = es_selected_values(sim, NEED),
                 *store = es_selected_values(sim, STORE);
    for (int32_t i = 0; i < among.count; i++) {
        int32_t row = among.rows[i];
        a.mass[row] = habits->has_mass ? (float)mass[i] : NAN;
        a.need[row] = need[i];
        a.store[row] = store[i];
        es_set_reserve(&a, row, fill ? store[i] : a.reserve[row]);
    }
    return ES_OK;
}

es_status es_measure_all(es_sim *sim) {
    sim->wildlife.bodies_stale = true;
    return es_measure_again(sim);
}

es_status es_measure_again(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        if (sim->wildlife.bodies_stale || !sim->wildlife.ways[s].habits.body_is_calm)
            ES_TRY(es_measure(sim, s, es_animals_of(sim, s), false));
    sim->wildlife.bodies_stale = false;
    return ES_OK;
}
