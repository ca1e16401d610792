/* The life of a simulation object. */
#include "sim/sim.h"

#include <string.h>

enum { ANIMALS_A_WORKER = 1500 }; /* with fewer, a thread costs more than it saves */

int32_t es_model_version(void) {
    return 1;
}

static es_status set_up(es_sim *sim, const es_config *config) {
    es_table *tables[ES_TABLES] = {&sim->animals.table,   &sim->bushes.table, &sim->carrots.table,
                                   &sim->carcasses.table, &sim->grass.table,  &sim->bees.table,
                                   &sim->hives.table,     &sim->flowers.table};
    memcpy(sim->tables, tables, sizeof tables);
    ES_TRY(es_table_init(&sim->animals.table, "animals", ES_ANIMALS));
    ES_TRY(es_table_init(&sim->bushes.table, "bushes", ES_BUSHES));
    ES_TRY(es_table_init(&sim->carrots.table, "carrots", ES_CARROTS));
    ES_TRY(es_table_init(&sim->carcasses.table, "carcasses", ES_CARCASSES));
    ES_TRY(es_table_init(&sim->grass.table, "grass", ES_GRASS));
    ES_TRY(es_table_init(&sim->bees.table, "bees", ES_BEES));
    ES_TRY(es_table_init(&sim->hives.table, "hives", ES_HIVES));
    ES_TRY(es_table_init(&sim->flowers.table, "flowers", ES_FLOWERS));
    ES_TRY(es_configure(sim, config));
    ES_TRY(es_refit_bees(sim));
    return es_sim_set_execution(sim, &(es_execution){.threads = 1, .vector = true, .shortcuts = true});
}

es_status es_sim_create(const es_config *config, const es_terrain *terrain, uint64_t seed, es_sim **sim) {
    if (config == NULL || terrain == NULL)
        return es_fail(ES_ERROR_VALUE, "a simulation needs a config and a terrain");
    es_sim *made = calloc(1, sizeof *made);
    if (made == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a simulation");
    made->terrain = terrain;
    made->counters.seed = seed;
    es_status status = set_up(made, config);
    if (status == ES_OK)
        *sim = made;
    else
        es_sim_destroy(made);
    return status;
}

static void free_workers(es_sim *sim) {
    for (int i = 0; i < sim->execution.threads; i++)
        es_worker_free(&sim->workers[i]);
    free(sim->workers);
}

void es_sim_destroy(es_sim *sim) {
    if (sim == NULL)
        return;
    es_record_stop(sim);
    for (int t = 0; t < ES_TABLES; t++)
        es_table_free(sim->tables[t]);
    es_grid_free(&sim->animal_index.grid);
    es_grid_free(&sim->bush_index.grid);
    es_grid_free(&sim->carrot_index.grid);
    es_grid_free(&sim->carcass_index.grid);
    free_workers(sim);
    es_apiary_free(&sim->apiary);
    free(sim->dead.items);
    free((void *)sim->config.genes);
    free(sim);
}

es_status es_sim_set_execution(es_sim *sim, const es_execution *execution) {
    if (execution->threads < 1 || execution->threads > ES_MAX_THREADS)
        return es_fail(ES_ERROR_VALUE, "threads must be from 1 to %d, not %d", ES_MAX_THREADS,
                       execution->threads);
    es_worker *workers = calloc(execution->threads, sizeof *workers);
    if (workers == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for %d threads", execution->threads);
    free_workers(sim);
    sim->workers = workers;
    sim->execution = *execution;
    sim->execution.vector &= es_vector_available();
    sim->apiary.grid.vector = sim->execution.vector;
    sim->bush_index.fresh = sim->carrot_index.fresh = sim->carcass_index.fresh = false;
    return ES_OK;
}

int32_t es_sim_workers(const es_sim *sim) {
    return es_usable_threads(es_min_int(sim->execution.threads, sim->animals.table.count / ANIMALS_A_WORKER));
}

es_status es_sim_sound(const es_sim *sim) {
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

void es_forget_caches(es_sim *sim) {
    const es_animals *a = &sim->animals;
    for (int32_t row = 0; row < a->table.count; row++) {
        a->tag[row] = es_animal_tag(a->species[row], a->sex[row], a->state[row], a->pregnant[row]);
        a->leeway[row] = a->shore_leeway[row] = -1;
    }
    for (int32_t row = 0; row < sim->carcasses.table.count; row++)
        sim->carcasses.tag[row] = ES_TAG(sim->carcasses.species[row], 0);
    sim->bush_index.fresh = sim->carrot_index.fresh = sim->carcass_index.fresh = false;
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

int64_t es_sim_next_id(const es_sim *sim, int32_t table) {
    const es_table *owner = es_sim_table(sim, table);
    const es_counters *c = &sim->counters;
    return owner == &sim->bushes.table    ? ES_FIRST_BUSH_ID + c->bushes_made
           : owner == &sim->carrots.table ? ES_FIRST_CARROT_ID + c->carrots_made
           : owner == &sim->hives.table   ? ES_FIRST_HIVE_ID + c->hives_made
           : owner == &sim->flowers.table ? ES_FIRST_FLOWER_ID + c->flowers_made
                                          : c->animals_made;
}

uint64_t es_sim_digest(const es_sim *sim) {
    const es_counters *c = &sim->counters;
    uint64_t digest =
        es_key(es_key(es_key(es_mix(c->steps), c->animals_made), c->bushes_made), c->carrots_made);
    digest += es_mix(c->bees_made + es_mix(c->hives_made + es_mix(c->flowers_made)));
    for (int t = 0; t < ES_TABLES; t++)
        digest += es_mix(es_table_digest(sim->tables[t])) * (2 * t + 1);
    return digest;
}
