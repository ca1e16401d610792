#include "sim/genes.h"

#include "sim/genomes/heredity.h"

es_status es_add_gene_columns(es_sim *sim) {
    es_table *table = &sim->animals.table;
    for (int g = 0; g < sim->config.gene_count; g++) {
        const char *name = sim->config.gene_names[g];
        const es_column_info *declared = es_find_declaration(table->declarations, table->model, name);
        es_column_info marker = {.name = name,
                                 .meaning = "a neutral marker",
                                 .type = ES_F32,
                                 .low = -1e30,
                                 .nullable = true,
                                 ES_GENE};
        ES_TRY(declared && declared->gene ? es_table_enable(table, name, 1) : es_table_add(table, marker));
        sim->gene_columns[g] = es_table_find(table, name);
    }
    return ES_OK;
}

/* Each gene has numbers of its own, so that adding a marker changes no other gene. */
static es_random random_for_gene(const es_sim *sim, int32_t row, int gene) {
    uint64_t key = es_gene_of(sim, row, gene)->own ? es_gene_of(sim, row, gene)->name_key : (uint64_t)gene;
    return (es_random){es_key(es_random_for(sim, sim->animals.id[row], ES_FOR_GENES).counter, key)};
}

es_status es_draw_founder_genes(es_sim *sim, int32_t row) {
    for (int g = 0; g < sim->config.gene_count; g++) {
        const es_gene *gene = es_gene_of(sim, row, g);
        es_random random = random_for_gene(sim, row, g);
        es_gene_column(sim, g)[row] = gene->count ? gene->values[es_below(&random, gene->count)] : NAN;
    }
    return es_draw_founder_genome(sim, row);
}

es_status es_note_sire(es_sim *sim, int32_t female, int32_t male) {
    const es_animals *a = &sim->animals;
    a->sire[female] = a->id[male];
    for (int g = 0; g < sim->config.gene_count; g++)
        a->sire_genes[(size_t)female * sim->config.gene_count + g] = es_gene_column(sim, g)[male];
    return es_keep_sire_genome(sim, female, male);
}

static float mutate(const es_species *species, const es_gene *gene, float value, es_random *random) {
    es_mutation way = gene->own ? gene->mutation : (es_mutation)species->mutation;
    if (way == ES_MUTATE_VALUES)
        return gene->values[es_below(random, gene->count)];
    if (way == ES_MUTATE_UNIFORM)
        return es_between(random, gene->low, gene->high);
    float sd = gene->own ? gene->mutation_sd : species->mutation_sd;
    value += es_normal(random) * sd * (gene->high - gene->low);
    /* Reflected, as often as it takes, or the bounds would gather carriers. */
    float range = gene->high - gene->low;
    if (value < gene->low - range || value > gene->high + range)
        value = gene->low + fmodf(fabsf(value - gene->low), 2 * range);
    value = value < gene->low ? 2 * gene->low - value : value > gene->high ? 2 * gene->high - value : value;
    return es_clamp(value, gene->low, gene->high);
}

es_status es_inherit_genes(es_sim *sim, int32_t child, int32_t mother) {
    const es_species *species = es_species_of(sim, mother);
    for (int g = 0; g < sim->config.gene_count; g++) {
        float *column = es_gene_column(sim, g);
        es_random random = random_for_gene(sim, child, g);
        const float parents[] = {column[mother],
                                 sim->animals.sire_genes[(size_t)mother * sim->config.gene_count + g]};
        column[child] = parents[es_random_bits(&random) >> 63];
        const es_gene *gene = es_gene_of(sim, child, g);
        float rate = gene->own ? gene->mutation_rate : species->mutation_rate;
        if (rate > 0 && gene->count && es_chance(&random, rate))
            column[child] = mutate(species, gene, column[child], &random);
    }
    return es_inherit_genome(sim, child, mother);
}

es_status es_end_pregnancy(es_sim *sim, int32_t mother) {
    sim->animals.pregnant[mother] = 0;
    sim->animals.sire[mother] = -1;
    es_drop_sire_genome(sim, mother);
    return ES_OK;
}
