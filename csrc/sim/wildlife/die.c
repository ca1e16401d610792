#include "sim/wildlife/die.h"

#include "sim/dead.h"
#include "sim/formulas/queries.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/choices.h"

#include <float.h>

static es_status spend(es_sim *sim, es_some animals) {
    const es_animals a = sim->animals;
    ES_EACH_ROW (row, animals) {
        double left = a.reserve[row] - a.need[row] * sim->config.dt;
        es_set_reserve(&a, row, left > 0 ? left : 0);
        if (left <= 0 && a.need[row] > 0)
            ES_TRY(es_count_death(sim, row, ES_CAUSE_STARVATION, -1));
    }
    return ES_OK;
}

/* For the i-th of the selection, in proportion to the rates. The first that is infinite takes all. */
static int cause_of_death(const es_sim *sim, const es_habits *habits, int32_t i, int32_t row) {
    es_random random = es_random_for(sim, sim->animals.id[row], ES_FOR_CAUSE);
    double total = es_selected_values(sim, habits->cause_count)[i], sum = 0;
    double point = isinf(total) ? DBL_MAX : es_fine_uniform(&random) * total;
    int cause = 0;
    while (cause < habits->cause_count - 1 && (sum += es_selected_values(sim, cause)[i]) <= point)
        cause++;
    return habits->causes[cause];
}

static es_status die(es_sim *sim, const es_habits *habits, es_some animals) {
    es_query query = {ES_TABLE_animals, .rate = habits->mortality, .values = habits->mortality};
    ES_TRY(es_run_query_among(sim, &query, animals.rows, animals.count, sim->config.dt, ES_FOR_MORTALITY));
    for (int32_t i = 0; i < sim->formulas.selection.count; i++) {
        int32_t row = sim->formulas.selection.rows.items[i];
        ES_TRY(sim->animals.dead[row] ? ES_OK
                                      : es_count_death(sim, row, cause_of_death(sim, habits, i, row), -1));
    }
    return ES_OK;
}

es_status es_spend_and_die(es_sim *sim) {
    const es_way_of_life *ways = sim->wildlife.ways;
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(ways[s].habits.has_energy ? spend(sim, es_animals_of(sim, s)) : ES_OK);
    for (int s = 0; s < sim->config.species_count; s++) {
        es_some animals = es_animals_of(sim, s);
        ES_TRY(ways[s].habits.mortality && animals.count ? die(sim, &ways[s].habits, animals) : ES_OK);
    }
    return es_bury(sim);
}
