#include "sim/genomes/pools.h"

#include <string.h>

static int32_t *slot_of(const es_sim *sim, int32_t row, es_whose whose) {
    return (int32_t *)sim->animals.table.columns[sim->genomes->columns[whose]].data + row;
}

uint64_t *es_alleles_of(const es_sim *sim, int32_t row, es_whose whose) {
    const es_pool *pool = es_pool_of(sim, sim->animals.species[row]);
    int32_t slot = pool ? *slot_of(sim, row, whose) : -1;
    return slot < 0 ? NULL : pool->alleles.items + 2 * pool->words * (size_t)slot;
}

es_status es_take_slot(es_sim *sim, int32_t row, es_whose whose) {
    es_pool *pool = es_pool_of(sim, sim->animals.species[row]);
    int32_t *slot = slot_of(sim, row, whose);
    if (*slot < 0 && pool->vacant.count)
        *slot = pool->vacant.items[--pool->vacant.count];
    if (*slot >= 0)
        return ES_OK;
    size_t slots = pool->alleles.count / (2 * pool->words);
    /* With room to vacate every slot, that cannot fail. */
    if (!ES_RESERVE(pool->alleles, pool->alleles.count + 2 * pool->words) ||
        !ES_RESERVE(pool->vacant, slots + 1))
        return es_fail(ES_ERROR_MEMORY, "out of memory for %zu genomes of %d loci", slots + 1,
                       pool->genome.locus_count);
    pool->alleles.count += 2 * pool->words;
    *slot = (int32_t)slots;
    return ES_OK;
}

void es_vacate_slot(es_sim *sim, int32_t row, es_whose whose) {
    if (es_alleles_of(sim, row, whose) == NULL)
        return;
    es_pool *pool = es_pool_of(sim, sim->animals.species[row]);
    pool->vacant.items[pool->vacant.count++] = *slot_of(sim, row, whose);
    *slot_of(sim, row, whose) = -1;
}

/* ---- Setting up ---- */

static es_status make_pools(es_sim *sim) {
    es_table *table = &sim->animals.table;
    const es_column_info slot = {.name = "slot", .type = ES_I32, .initial = -1, .scratch = true};
    int first = table->column_count;
    ES_TRY(es_table_add(table, slot));
    ES_TRY(es_table_add(table, slot));
    if ((sim->genomes = calloc(1, sizeof *sim->genomes)) == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the genomes");
    sim->genomes->columns[ES_OWN] = first;
    sim->genomes->columns[ES_SIRES] = first + 1;
    return ES_OK;
}

static bool fits(const es_sim *sim, const es_genome *genome) {
    uint32_t genes = (uint32_t)sim->config.gene_count;
    bool valid = (uint32_t)genome->heterozygosity_gene < genes &&
                 (genome->lethality == 0 || (genome->cause > ES_CAUSE_NONE && genome->cause < ES_MAX_CAUSES));
    for (int t = 0; t < genome->trait_count; t++)
        valid &= (uint32_t)genome->traits[t].gene < genes;
    return valid;
}

/* Until now they were described as markers. */
static void describe_columns(es_sim *sim, const es_genome *genome) {
    es_column *columns = sim->animals.table.columns;
    for (int t = 0; t < genome->trait_count; t++) {
        es_column *column = &columns[sim->gene_columns[genome->traits[t].gene]];
        if (column->pointer == NULL)
            column->info.meaning = "a trait of the genome";
    }
    es_column_info *info = &columns[sim->gene_columns[genome->heterozygosity_gene]].info;
    info->meaning = "the share of its neutral loci whose two alleles differ";
    info->editable = false;
}

es_status es_sim_add_genome(es_sim *sim, int32_t species, const es_genome *genome) {
    ES_TRY(es_check_genome(genome));
    if (species < 0 || species >= sim->config.species_count || es_pool_of(sim, species) ||
        sim->animals.table.count || !fits(sim, genome))
        return es_fail(ES_ERROR_VALUE, "species %d cannot take this genome", species);
    ES_TRY(sim->genomes ? ES_OK : make_pools(sim));
    size_t words = es_strand_words(genome);
    uint64_t *masks = calloc((ES_ROLE_TRAIT + (size_t)genome->trait_count) * words, sizeof *masks);
    if (masks == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a genome");
    for (int32_t locus = 0; locus < genome->locus_count; locus++)
        masks[genome->roles[locus] * words + locus / 64] |= UINT64_C(1) << locus % 64;
    sim->genomes->pools[species] = (es_pool){.genome = *genome, .words = words, .masks = masks};
    describe_columns(sim, genome);
    return ES_OK;
}

void es_free_pools(es_sim *sim) {
    for (int s = 0; sim->genomes && s < ES_MAX_SPECIES; s++) {
        free(sim->genomes->pools[s].masks);
        free(sim->genomes->pools[s].alleles.items);
        free(sim->genomes->pools[s].vacant.items);
    }
    free(sim->genomes ? sim->genomes->doomed.items : NULL);
    free(sim->genomes);
}

/* ---- Saving and restoring ---- */

static bool needs_slot(const es_sim *sim, int32_t row, int32_t species, bool of_sires) {
    return sim->animals.species[row] == species && (!of_sires || sim->animals.pregnant[row]);
}

static es_status check_count(const es_sim *sim, int32_t species, bool of_sires, int64_t count) {
    if (es_pool_of(sim, species) == NULL)
        return es_fail(ES_ERROR_VALUE, "species %d has no genome", species);
    int64_t found = 0;
    for (int32_t row = 0; row < sim->animals.table.count; row++)
        found += needs_slot(sim, row, species, of_sires);
    if (found != count)
        return es_fail(ES_ERROR_VALUE, "there are %lld genomes for %lld animals", (long long)count,
                       (long long)found);
    return ES_OK;
}

es_status es_check_slots(const es_sim *sim) {
    for (int32_t row = 0; sim->genomes && row < sim->animals.table.count; row++)
        if (es_pool_of(sim, sim->animals.species[row]) &&
            !(es_alleles_of(sim, row, ES_OWN) &&
              (!sim->animals.pregnant[row] || es_alleles_of(sim, row, ES_SIRES))))
            return es_fail(ES_ERROR_VALUE, "animals: row %d lacks its genome, or that of its mate", row);
    return ES_OK;
}

es_status es_sim_alleles(const es_sim *sim, int32_t species, bool of_sires, int64_t count,
                         uint64_t *alleles) {
    ES_TRY(es_sim_sound(sim));
    ES_TRY(check_count(sim, species, of_sires, count));
    ES_TRY(es_check_slots(sim));
    const es_pool *pool = es_pool_of(sim, species);
    for (int32_t row = 0; row < sim->animals.table.count; row++)
        if (needs_slot(sim, row, species, of_sires)) {
            memcpy(alleles, es_alleles_of(sim, row, of_sires ? ES_SIRES : ES_OWN), es_slot_bytes(pool));
            alleles += 2 * pool->words;
        }
    return ES_OK;
}

es_status es_restore_alleles(es_sim *sim, int32_t species, bool of_sires, int64_t count,
                             const uint64_t *alleles) {
    ES_TRY(check_count(sim, species, of_sires, count));
    const es_pool *pool = es_pool_of(sim, species);
    es_whose whose = of_sires ? ES_SIRES : ES_OWN;
    for (size_t strand = 1; strand <= 2 * (size_t)count; strand++)
        if (alleles[strand * pool->words - 1] >> (pool->genome.locus_count - 1) % 64 > 1)
            return es_fail(ES_ERROR_VALUE, "a genome has alleles past its last locus");
    for (int32_t row = 0; row < sim->animals.table.count; row++)
        if (needs_slot(sim, row, species, of_sires)) {
            ES_TRY(es_take_slot(sim, row, whose));
            memcpy(es_alleles_of(sim, row, whose), alleles, es_slot_bytes(pool));
            alleles += 2 * pool->words;
        }
    return ES_OK;
}

uint64_t es_digest_alleles(const es_sim *sim) {
    uint64_t digest = 0;
    for (int32_t row = 0; sim->genomes && row < sim->animals.table.count; row++)
        for (es_whose whose = ES_OWN; whose < ES_SLOT_KINDS; whose++) {
            const uint64_t *alleles = es_alleles_of(sim, row, whose);
            uint64_t hash = es_key((uint64_t)sim->animals.id[row], whose);
            for (size_t w = 0; alleles && w < 2 * es_pool_of(sim, sim->animals.species[row])->words; w++)
                hash = es_key(hash, alleles[w]);
            digest += alleles ? hash : 0;
        }
    return digest;
}
