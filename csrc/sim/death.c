#include "sim/sim.h"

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
    sim->carcass_index.fresh = false;
    return ES_OK;
}

es_status es_die(es_sim *sim, int32_t row, int cause, int64_t killer) {
    if (!ES_PUSH(sim->dead, row))
        return es_fail(ES_ERROR_MEMORY, "out of memory for the dead");
    es_tally *tally = &sim->counters.species[sim->animals.species[row]];
    tally->alive--;
    tally->deaths[es_min_int(cause, ES_CAUSE_REMOVED)]++;
    sim->animals.state[row] = ES_DEAD;
    es_event event = es_animal_event(sim, ES_EVENT_DEATH, row, killer);
    event.cause = (uint8_t)cause;
    es_log_event(sim, sim->workers, event);
    ES_TRY(es_record_fate(sim, row, cause));
    return leave_carcass(sim, row);
}

/* An unfed newborn's needs reach 100 together; without the lot, rounding would pick its cause. */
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

static int compare_rows(const void *a, const void *b) {
    return ES_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

void es_remove_dead(es_sim *sim) {
    ES_SORT(sim->dead, compare_rows);
    while (sim->dead.count)
        es_table_remove(&sim->animals.table, sim->dead.items[--sim->dead.count]);
}

static es_status kill_animals(es_sim *sim, int64_t count, const int32_t *rows, int32_t cause, bool carcass) {
    for (int64_t i = 0; i < count; i++) {
        ES_TRY(es_die(sim, rows[i], cause, -1));
        sim->carcasses.table.count -= !carcass;
    }
    es_remove_dead(sim);
    return es_record_events(sim);
}

es_status es_remove_row(es_sim *sim, es_table *table, int32_t row) {
    if (table == &sim->flowers.table)
        return es_remove_flower(sim, row);
    es_table_remove(table, row);
    return ES_OK;
}

es_status es_sim_kill(es_sim *sim, int32_t table, int64_t count, const int32_t *rows, int32_t cause,
                      bool carcass) {
    const es_table *from = es_sim_table(sim, table);
    if (from == NULL || from == &sim->grass.table || cause <= ES_CAUSE_NONE || cause > UINT8_MAX)
        return es_fail(ES_ERROR_VALUE, "killing needs a cause, and a table other than the grass");
    for (int64_t i = 0; i < count; i++)
        if (rows[i] <= (i ? rows[i - 1] : -1) || rows[i] >= from->count)
            return es_fail(ES_ERROR_VALUE, "the rows to kill must rise, and lie within %s", from->name);
    ES_TRY(es_begin_change(sim));
    if (from == &sim->animals.table)
        return es_end_change(sim, kill_animals(sim, count, rows, cause, carcass));
    if (from == &sim->bees.table)
        es_mourn_bees(sim, count, rows);
    while (count > 0)
        ES_TRY(es_end_change(sim, es_remove_row(sim, sim->tables[table], rows[--count])));
    es_forget_caches(sim);
    return es_end_change(sim, es_refit_bees(sim));
}
