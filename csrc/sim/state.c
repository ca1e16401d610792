#include "sim/state.h"

enum { ANIMALS_A_WORKER = 1500 }; /* with fewer, a thread costs more than it saves */

int32_t es_sim_workers(const es_sim *sim) {
    return es_usable_threads(es_min_int(sim->execution.threads, sim->animals.table.count / ANIMALS_A_WORKER));
}

es_status es_sim_sound(const es_sim *sim) {
    if (sim->broken == ES_ERROR_VALUE)
        return es_fail(ES_ERROR_VALUE,
                       "an impossible value stopped this simulation half-way through a step or"
                       " a change, so it cannot go on; start it again, or load a checkpoint");
    if (sim->broken == ES_ERROR_LIMIT)
        return es_fail(ES_ERROR_LIMIT, "this simulation met a limit within a step and cannot go on");
    if (sim->broken)
        return es_fail(ES_ERROR_MEMORY, "this simulation ran out of memory within a step and cannot go on");
    return ES_OK;
}

es_status es_begin_change(es_sim *sim) {
    ES_TRY(es_sim_sound(sim));
    for (int t = 0; t < ES_TABLES; t++)
        ES_TRY(es_table_unshare(sim->tables[t]));
    sim->step_key = es_key(es_mix(sim->counters.seed), sim->counters.steps);
    sim->parts = es_sim_workers(sim);
    return ES_OK;
}

es_status es_check_walkable(const es_sim *sim, int64_t count, const float *x, const float *y) {
    if (count < 0 || (x == NULL) != (y == NULL))
        return es_fail(ES_ERROR_VALUE, "give a count, and both x and y or neither");
    for (int64_t i = 0; x && i < count; i++)
        if (!es_terrain_walkable(sim->terrain, (es_vec){x[i], y[i]}))
            return es_fail(ES_ERROR_VALUE, "(%g, %g) is not walkable ground", x[i], y[i]);
    return ES_OK;
}

es_status es_rebuild_caches(es_sim *sim) {
    ES_EACH_MODEL (model, sim)
        ES_TRY(model->rebuild_caches ? model->rebuild_caches(sim) : ES_OK);
    return ES_OK;
}

es_status es_refit(es_sim *sim) {
    ES_EACH_MODEL (model, sim)
        ES_TRY(model->refit ? model->refit(sim) : ES_OK);
    return es_rebuild_caches(sim);
}

void es_sim_random(const es_sim *sim, uint64_t purpose, int64_t count, const int64_t *ids, double *numbers) {
    uint64_t key =
        es_key(es_key(es_key(es_mix(sim->counters.seed), sim->counters.steps), ES_FOR_USER), purpose);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (double)(int64_t)(es_mix(es_key(key, (uint64_t)ids[i])) >> 11) * 0x1p-53;
}

const es_counters *es_sim_counters(const es_sim *sim) {
    return &sim->counters;
}

const es_table *es_sim_table(const es_sim *sim, int32_t index) {
    return index >= 0 && index < ES_TABLES ? sim->tables[index] : NULL;
}

bool es_sim_uses_table(const es_sim *sim, int32_t table) {
    return es_sim_table(sim, table) && sim->rules[table];
}

int64_t es_sim_next_id(const es_sim *sim, int32_t table) {
    const es_table_info *info = es_declared_table(table);
    return info ? info->first_id + es_ids_made(sim, info) : -1;
}

/* An empty table adds nothing, so a new one changes no digest. */
uint64_t es_sim_digest(const es_sim *sim) {
    const es_counters *c = &sim->counters;
    uint64_t digest =
        es_key(es_key(es_key(es_mix(c->steps), c->animals_made), c->bushes_made), c->carrots_made);
    digest += es_mix(c->bees_made + es_mix(c->hives_made + es_mix(c->flowers_made + es_mix(c->groups_made))));
    for (int t = 0; t < ES_TABLES; t++)
        digest += es_mix(es_table_digest(sim->tables[t], es_first_columns(t))) * (2 * t + 1);
    ES_EACH_MODEL (model, sim)
        digest += model->digest ? model->digest(sim) : 0;
    return digest;
}
