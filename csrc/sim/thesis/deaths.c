#include "sim/thesis/deaths.h"

#include "sim/dead.h"

static double carcass_value(const es_sim *sim, int32_t row) {
    const es_species *species = es_species_of(sim, row);
    float grown_at = isfinite(species->growth_time) ? species->growth_time : sim->animals.maturity[row];
    float growth = es_min(sim->animals.age[row] / grown_at, 1), share = species->newborn_carcass_share;
    return species->carcass_value * (share + (1 - share) * growth);
}

static es_status leave_carcass(es_sim *sim, int32_t row) {
    es_carcasses *carcasses = &sim->carcasses;
    int32_t carcass = carcasses->table.count;
    ES_TRY(es_table_append(&carcasses->table, 1));
    carcasses->id[carcass] = sim->animals.id[row];
    carcasses->x[carcass] = sim->animals.x[row];
    carcasses->y[carcass] = sim->animals.y[row];
    carcasses->value[carcass] = carcass_value(sim, row);
    carcasses->species[carcass] = sim->animals.species[row];
    carcasses->tag[carcass] = ES_TAG(sim->animals.species[row], 0);
    carcasses->died[carcass] = es_time(sim);
    sim->thesis.carcass_index.fresh = false;
    return ES_OK;
}

es_status es_die(es_sim *sim, int32_t row, int cause, int64_t killer) {
    ES_TRY(es_count_death(sim, row, cause, killer));
    return leave_carcass(sim, row);
}

/* An unfed newborn's needs reach 100 together; without a coin toss, rounding would pick its cause. */
static es_cause cause_of_death(const es_sim *sim, int32_t row) {
    float hunger = sim->animals.hunger[row], thirst = sim->animals.thirst[row];
    if (es_max(hunger, thirst) < ES_FATAL_NEED)
        return ES_CAUSE_AGE;
    if (es_min(hunger, thirst) < ES_FATAL_NEED - sim->config.rules.tie_margin)
        return hunger > thirst ? ES_CAUSE_STARVATION : ES_CAUSE_THIRST;
    es_random random = es_random_for(sim, sim->animals.id[row], ES_FOR_CAUSE);
    return es_chance(&random, 0.5) ? ES_CAUSE_STARVATION : ES_CAUSE_THIRST;
}

es_status es_settle_deaths(es_sim *sim) {
    for (const es_worker *worker = sim->workers; worker < sim->workers + sim->parts; worker++)
        for (size_t i = 0; i < worker->dying.count; i++)
            ES_TRY(es_die(sim, worker->dying.items[i], cause_of_death(sim, worker->dying.items[i]), -1));
    return ES_OK;
}

es_status es_kill_animals(es_sim *sim, const es_removals *doomed) {
    for (int64_t i = 0; i < doomed->count; i++)
        ES_TRY((doomed->carcass ? es_die : es_count_death)(sim, doomed->rows[i], doomed->cause, -1));
    return es_remove_dead(sim);
}
