#include "sim/genomes/model.h"

#include "sim/genomes/pools.h"

#include <stdio.h>
#include <string.h>

ES_DECLARATIONS(GENOTYPES, es_genotype_log, ES_GENOTYPE_COLUMNS);
ES_DECLARATIONS(TIMES, es_time_log, ES_TIME_COLUMN);

static es_status log_genotype(es_sim *sim, es_pool *pool, int32_t row) {
    es_genotype_log *log = &pool->log;
    int32_t entry;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &entry));
    log->time[entry] = es_time(sim);
    log->id[entry] = sim->animals.id[row];
    log->x[entry] = sim->animals.x[row];
    log->y[entry] = sim->animals.y[row];
    log->sex[entry] = sim->animals.sex[row];
    memcpy(log->alleles + entry * es_slot_bytes(pool), es_alleles_of(sim, row, ES_OWN), es_slot_bytes(pool));
    return ES_OK;
}

static es_status sample_genotypes(es_sim *sim) {
    int32_t entry;
    ES_TRY(es_log_append(sim->recorder, &sim->genomes->times.table, 1, &entry));
    sim->genomes->times.time[entry] = es_time(sim);
    for (int32_t row = 0; row < sim->animals.table.count; row++) {
        es_pool *pool = es_pool_of(sim, sim->animals.species[row]);
        ES_TRY(pool ? log_genotype(sim, pool, row) : ES_OK);
    }
    return ES_OK;
}

/* It goes by the species' number, since a name can hold a slash. */
static es_status add_genotype_log(es_sim *sim, es_pool *pool, int species) {
    char name[ES_TABLE_NAME_BYTES];
    (void)snprintf(name, sizeof name, "genotypes/%d", species);
    memset(&pool->log, 0, sizeof pool->log);
    ES_TRY(es_add_log(sim->recorder, &pool->log.table, name, GENOTYPES));
    return es_table_enable(&pool->log.table, "alleles", (int)es_slot_bytes(pool));
}

static es_status start_logs(es_sim *sim, const es_recording *recording) {
    if (sim->genomes == NULL)
        return ES_OK;
    memset(&sim->genomes->times, 0, sizeof sim->genomes->times);
    ES_TRY(es_add_log(sim->recorder, &sim->genomes->times.table, "genotypes", TIMES));
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(es_pool_of(sim, s) ? add_genotype_log(sim, es_pool_of(sim, s), s) : ES_OK);
    int64_t every = recording->genotypes ? recording->genotypes : INT64_MAX;
    return es_add_sampler(sim->recorder, sample_genotypes, every, recording);
}

/* The stages of the other models pass genomes on, through sim/genes.h. */
static es_stage *const STAGES[] = {NULL};

const es_model ES_GENOMES = {
    .stages = STAGES,
    .check_state = es_check_slots,
    .digest = es_digest_alleles,
    .start_logs = start_logs,
    .free = es_free_pools,
};
