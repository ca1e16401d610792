/* How strands of alleles arise: for founders, and by meiosis. No draw depends on the step, so each can be
 * made again from a pedigree. */
#ifndef ES_STRANDS_H
#define ES_STRANDS_H

#include "core/random.h"
#include "genomes.h"

/* Part of the key of every random number, so never renumber them. */
typedef enum {
    ES_OF_FOUNDER,
    ES_OF_MEIOSIS,
    ES_OF_MUTATION,
    ES_OF_SURVIVAL,
    ES_OF_ENVIRONMENT
} es_genome_draw;

static inline es_random es_genome_random(uint64_t seed, es_genome_draw draw, int64_t id, uint64_t more) {
    uint64_t no_step = UINT64_MAX - 1 - draw;
    return (es_random){es_key(es_key(es_key(es_mix(seed), no_step), (uint64_t)id), more)};
}

static inline size_t es_strand_words(const es_genome *genome) {
    return ((size_t)genome->locus_count + 63) / 64;
}

es_status es_check_genome(const es_genome *genome);
void es_draw_founder(const es_genome *genome, uint64_t seed, int64_t id, uint64_t *alleles);
/* Makes the strand that a child has from a parent with these alleles. */
void es_draw_gamete(const es_genome *genome, uint64_t seed, int64_t child, int64_t parent,
                    const uint64_t *alleles, uint64_t *strand);

#endif
