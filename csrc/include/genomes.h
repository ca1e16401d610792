/* The exported functions of diploid genomes. Like ecosim.h, it holds plain declarations only.
 *
 * An animal's alleles are two strands, its mother's and then its father's. A strand has a bit a locus, from
 * the lowest bit on, in whole words of 64 bits whose spare ones are 0. */
#ifndef ECOSIM_GENOMES_H
#define ECOSIM_GENOMES_H

#include "ecosim.h"

#pragma GCC visibility push(default)

enum { ES_MAX_LOCI = 100000, ES_MAX_CHROMOSOMES = 1000, ES_MAX_MORGANS = 20, ES_MAX_TRAITS = 16 };

/* What a locus does. The loci of trait t have the role ES_ROLE_TRAIT + t. */
enum { ES_ROLE_NEUTRAL, ES_ROLE_LOAD, ES_ROLE_TRAIT };

/* A call is the first allele plus three times the second, where each may be missing; or else it is a
 * heterozygote of unknown phase. */
enum { ES_ALLELE_MISSING = 2, ES_CALL_MISSING = 8, ES_CALL_UNPHASED = 9 };

typedef struct {
    int32_t end;    /* its loci follow those of the one before, up to this number */
    int32_t length; /* in bases, along which crossovers are equally likely */
    double morgans;
} es_chromosome;

/* The value is `base`, plus `effect` for each allele 1, plus a normal draw whose deviation is `noise`. */
typedef struct {
    int32_t gene; /* whose column holds it */
    double base, effect, noise;
    uint64_t name_key;
} es_genome_trait;

typedef struct {
    int32_t chromosome_count, locus_count, trait_count;
    const es_chromosome *chromosomes;
    const es_genome_trait *traits;
    const int32_t *positions;  /* of each locus on its chromosome: rising, from 0 */
    const uint8_t *roles;      /* of each locus */
    const double *frequencies; /* of each locus' allele 1, among animals with no parents here */
    double mutation_rate;
    double lethality; /* the chance that a locus of the load kills a newborn with two alleles 1 */
    int32_t cause;    /* of those deaths */
    int32_t heterozygosity_gene;
    /* So many animals, from this id on, take their alleles from [animal][locus] calls. */
    int64_t first_called;
    int32_t called_count;
    const uint8_t *calls;
} es_genome;

/* Before es_sim_populate or a restore. All that it points to must outlive the simulation. */
es_status es_sim_add_genome(es_sim *sim, int32_t species, const es_genome *genome);

/* These two take the alleles of all `count` animals of a species in the order of their rows; or, with
 * `of_sires`, those of the sires of its pregnant females. A restore of the animals comes first. */
es_status es_sim_alleles(const es_sim *sim, int32_t species, bool of_sires, int64_t count, uint64_t *alleles);
es_status es_restore_alleles(es_sim *sim, int32_t species, bool of_sires, int64_t count,
                             const uint64_t *alleles);

/* ---- Drawing again what a simulation drew, which depends on no step and no other animal ---- */

/* Of an animal that came with no parents. */
es_status es_redraw_founder(const es_genome *genome, uint64_t seed, int64_t id, uint64_t *alleles);

/* Rows of numbers. Free them with es_view_release. */
typedef struct {
    int64_t *values, rows;
} es_numbers;

/* For the gametes that some children had from a parent each. Gives `stretches` as (gamete, start, end, the
 * parent's strand), in bases along all chromosomes joined, and `mutations` as (gamete, locus). */
es_status es_redraw_gametes(const es_genome *genome, uint64_t seed, int64_t count, const int64_t *children,
                            const int64_t *parents, es_numbers *stretches, es_numbers *mutations);

/* ---- Pedigrees ---- */

/* Fills in the inbreeding coefficients of the rows from `first` up to `end`, given those before. `parents`
 * has two earlier rows for each, or -1 twice. `shares` has two zeros for each row, and is left so. */
es_status es_trace_inbreeding(const int64_t *parents, int64_t first, int64_t end, double *shares,
                              double *inbreeding);

#pragma GCC visibility pop

#endif
