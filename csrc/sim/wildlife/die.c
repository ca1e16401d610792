#include "sim/wildlife/die.h"

#include "sim/dead.h"
#include "sim/formulas/queries.h"
#include "sim/wildlife/blocks.h"
#include "sim/wildlife/bodies.h"

#include <float.h>

ES_INLINE bool is_starved(const es_animals *a, int32_t row) {
    return (a->reserve[row] == 0) & (a->need[row] > 0);
}

/* An animal with no `energy` has no need, so all species can go together. */
ES_INLINE void spend(const es_sim *sim, es_range rows, int64_t *starved) {
    const es_animals a = sim->animals;
    const double dt = sim->config.dt;
    int64_t count = 0;
    ES_INDEPENDENT
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double left = a.reserve[row] - a.need[row] * dt;
        es_set_reserve(&a, row, left > 0 ? left : 0);
        count += is_starved(&a, row) ? 1 : 0;
    }
    *starved = count;
}
ES_KERNEL(spend, (const es_sim *sim, es_range rows, int64_t *starved), (sim, rows, starved))

static void spend_stretch(void *context, int part, es_range rows) {
    es_sim *sim = context;
    for (int32_t first = rows.begin; first < rows.end; first += ES_LANES) {
        es_range block = {first, es_min_int(first + ES_LANES, rows.end)};
        int64_t starved;
        spend_on(sim->execution.vector, sim, block, &starved);
        for (int32_t row = first; starved && row < block.end; row++)
            if (is_starved(&sim->animals, row))
                sim->workers[part].failed |= !ES_PUSH(sim->wildlife.findings[part].starved, row);
    }
}

static es_status spend_and_starve(es_sim *sim) {
    es_run_in_stretches(sim, sim->animals.table.count, spend_stretch, sim);
    for (int part = 0; part < sim->parts; part++) {
        es_rows *starved = &sim->wildlife.findings[part].starved;
        for (size_t i = 0; i < starved->count; i++)
            ES_TRY(es_count_death(sim, starved->items[i], ES_CAUSE_STARVATION, -1));
        starved->count = 0;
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

static es_status die(es_sim *sim, const es_habits *habits, es_row_span animals) {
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
    bool any_eats = false;
    for (int s = 0; s < sim->config.species_count; s++)
        any_eats |= ways[s].habits.has_energy;
    ES_TRY(any_eats ? spend_and_starve(sim) : ES_OK);
    for (int s = 0; s < sim->config.species_count; s++) {
        es_row_span animals = es_animals_of(sim, s);
        ES_TRY(ways[s].habits.mortality && animals.count ? die(sim, &ways[s].habits, animals) : ES_OK);
    }
    return es_bury(sim);
}
