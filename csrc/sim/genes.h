/* Haploid genes: their columns, and how founders and the young get them. */
#ifndef ES_GENES_H
#define ES_GENES_H

#include "sim/state.h"

static inline const es_gene *es_gene_of(const es_sim *sim, int32_t row, int gene) {
    return &sim->config.genes[sim->animals.species[row] * sim->config.gene_count + gene];
}

es_status es_add_gene_columns(es_sim *sim);
void es_draw_founder_genes(es_sim *sim, int32_t row);
void es_inherit_genes(es_sim *sim, int32_t child, int32_t mother);

#endif
