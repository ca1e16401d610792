/* What founders and the young inherit: haploid genes and then any genome, whose traits overrule them. */
#ifndef ES_GENES_H
#define ES_GENES_H

#include "sim/state.h"

static inline const es_gene *es_gene_of(const es_sim *sim, int32_t row, int gene) {
    return &sim->config.genes[sim->animals.species[row] * sim->config.gene_count + gene];
}

es_status es_add_gene_columns(es_sim *sim);
/* For any animal with no parents here. Its id and species must be set. */
es_status es_draw_founder_genes(es_sim *sim, int32_t row);
/* At a conception: she keeps what her young will need of him, since he may die before they are born. */
es_status es_note_sire(es_sim *sim, int32_t female, int32_t male);
/* The child's id and species must be set. */
es_status es_inherit_genes(es_sim *sim, int32_t child, int32_t mother);
/* After the last of her litter: she is no longer pregnant, and has no sire. */
es_status es_end_pregnancy(es_sim *sim, int32_t mother);

#endif
