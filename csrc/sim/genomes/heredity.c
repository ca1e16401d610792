#include "sim/genomes/heredity.h"

#include "sim/genomes/pools.h"

#include <string.h>

/* Of the loci that have one role. */
typedef struct {
    int32_t loci, heterozygous, homozygous; /* the last: for allele 1 */
} census;

static census count_loci(const es_pool *pool, const uint64_t *alleles, int role) {
    const uint64_t *mask = pool->masks + role * pool->words, *fathers = alleles + pool->words;
    census found = {0};
    for (size_t w = 0; w < pool->words; w++) {
        found.loci += __builtin_popcountll(mask[w]);
        found.heterozygous += __builtin_popcountll((alleles[w] ^ fathers[w]) & mask[w]);
        found.homozygous += __builtin_popcountll(alleles[w] & fathers[w] & mask[w]);
    }
    return found;
}

/* It keeps within what its column can hold: a speed, say, stays at 0 or above. */
static void express_trait(es_sim *sim, const es_pool *pool, int32_t row, int number) {
    const es_genome_trait *trait = &pool->genome.traits[number];
    const es_column_info *info = &sim->animals.table.columns[sim->gene_columns[trait->gene]].info;
    census found = count_loci(pool, es_alleles_of(sim, row, ES_OWN), ES_ROLE_TRAIT + number);
    es_random random =
        es_genome_random(sim->counters.seed, ES_OF_ENVIRONMENT, sim->animals.id[row], trait->name_key);
    double value = trait->base + trait->effect * (found.heterozygous + 2 * found.homozygous) +
                   trait->noise * es_normal(&random);
    es_gene_column(sim, trait->gene)[row] =
        (float)fmin(fmax(value, info->low), info->high ? info->high : 1e30);
}

static void express(es_sim *sim, const es_pool *pool, int32_t row) {
    census neutral = count_loci(pool, es_alleles_of(sim, row, ES_OWN), ES_ROLE_NEUTRAL);
    es_gene_column(sim, pool->genome.heterozygosity_gene)[row] =
        neutral.loci ? (float)neutral.heterozygous / (float)neutral.loci : NAN;
    for (int t = 0; t < pool->genome.trait_count; t++)
        express_trait(sim, pool, row, t);
}

static bool survives_birth(const es_sim *sim, const es_pool *pool, int32_t row) {
    es_random random = es_genome_random(sim->counters.seed, ES_OF_SURVIVAL, sim->animals.id[row], 0);
    int32_t harms = count_loci(pool, es_alleles_of(sim, row, ES_OWN), ES_ROLE_LOAD).homozygous;
    return !es_chance_within(&random, harms ? pool->genome.lethality : 0, harms);
}

es_status es_draw_founder_genome(es_sim *sim, int32_t row) {
    const es_pool *pool = es_pool_of(sim, sim->animals.species[row]);
    if (pool == NULL)
        return ES_OK;
    ES_TRY(es_take_slot(sim, row, ES_OWN));
    es_draw_founder(&pool->genome, sim->counters.seed, sim->animals.id[row], es_alleles_of(sim, row, ES_OWN));
    express(sim, pool, row);
    return ES_OK;
}

es_status es_keep_sire_genome(es_sim *sim, int32_t female, int32_t male) {
    const es_pool *pool = es_pool_of(sim, sim->animals.species[female]);
    if (pool == NULL)
        return ES_OK;
    ES_TRY(es_take_slot(sim, female, ES_SIRES));
    memcpy(es_alleles_of(sim, female, ES_SIRES), es_alleles_of(sim, male, ES_OWN), es_slot_bytes(pool));
    return ES_OK;
}

es_status es_inherit_genome(es_sim *sim, int32_t child, int32_t mother) {
    const es_animals *a = &sim->animals;
    const es_pool *pool = es_pool_of(sim, a->species[child]);
    if (pool == NULL)
        return ES_OK;
    ES_TRY(es_take_slot(sim, child, ES_OWN));
    const int64_t parents[] = {[ES_OWN] = a->id[mother], [ES_SIRES] = a->sire[mother]};
    for (es_whose whose = ES_OWN; whose < ES_SLOT_KINDS; whose++)
        es_draw_gamete(&pool->genome, sim->counters.seed, a->id[child], parents[whose],
                       es_alleles_of(sim, mother, whose),
                       es_alleles_of(sim, child, ES_OWN) + whose * pool->words);
    express(sim, pool, child);
    if (!survives_birth(sim, pool, child) && !ES_PUSH(sim->genomes->doomed, child))
        return es_fail(ES_ERROR_MEMORY, "out of memory for the dead");
    return ES_OK;
}

void es_drop_sire_genome(es_sim *sim, int32_t mother) {
    es_vacate_slot(sim, mother, ES_SIRES);
}

void es_drop_genome(es_sim *sim, int32_t row) {
    es_vacate_slot(sim, row, ES_OWN);
    es_vacate_slot(sim, row, ES_SIRES);
}

es_rows es_take_inbred(es_sim *sim) {
    if (sim->genomes == NULL)
        return (es_rows){0};
    es_rows doomed = sim->genomes->doomed;
    sim->genomes->doomed.count = 0;
    return doomed;
}

int es_inbreeding_cause(const es_sim *sim, int32_t row) {
    return es_pool_of(sim, sim->animals.species[row])->genome.cause;
}
