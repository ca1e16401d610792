/* Where the alleles of the living are kept. A row holds only the number of a slot, in a column that is
 * neither hashed nor saved, so moving rows costs nothing and no result depends on the slots. */
#ifndef ES_POOLS_H
#define ES_POOLS_H

#include "sim/genomes/strands.h"
#include "sim/logs.h"

/* clang-format off */
#define ES_GENOTYPE_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    ES_ENTITY_COLUMNS(X, .editable = false) \
    ES_SEX_COLUMN(X) \
    X(uint8_t, alleles, .optional = true, .meaning = "the mother's strand, then the father's: a bit a locus, lowest first")
/* clang-format on */

typedef ES_TABLE_OF(ES_GENOTYPE_COLUMNS) es_genotype_log;
typedef ES_TABLE_OF(ES_TIME_COLUMN) es_time_log;

/* Of one species. */
typedef struct {
    es_genome genome;
    size_t words;    /* of a strand; 0 if the species has no genome */
    uint64_t *masks; /* [role][word]: the loci of each role */
    ES_LIST(uint64_t) alleles;
    es_rows vacant; /* slots */
    es_genotype_log log;
} es_pool;

/* A pregnant female has a copy of her young's father's alleles, since he may die first. */
typedef enum { ES_OWN, ES_SIRES, ES_SLOT_KINDS } es_whose;

struct es_genomes {
    es_pool pools[ES_MAX_SPECIES];
    int columns[ES_SLOT_KINDS];
    es_rows doomed; /* this step's newborns whom the load kills */
    es_time_log times;
};

/* NULL if the species has no genome. */
static inline es_pool *es_pool_of(const es_sim *sim, int32_t species) {
    bool has = sim->genomes && (uint32_t)species < ES_MAX_SPECIES && sim->genomes->pools[species].words;
    return has ? &sim->genomes->pools[species] : NULL;
}

static inline size_t es_slot_bytes(const es_pool *pool) {
    return 2 * pool->words * sizeof(uint64_t);
}

/* NULL if it has none. They move when a slot is taken. */
uint64_t *es_alleles_of(const es_sim *sim, int32_t row, es_whose whose);
/* Makes sure that an animal of a species with a genome has a slot, which the caller must fill. */
es_status es_take_slot(es_sim *sim, int32_t row, es_whose whose);
void es_vacate_slot(es_sim *sim, int32_t row, es_whose whose);

es_status es_check_slots(const es_sim *sim);
uint64_t es_digest_alleles(const es_sim *sim);
void es_free_pools(es_sim *sim);

#endif
