#include "sim/genomes/strands.h"

#include "core/buffer.h"
#include "core/error.h"
#include "core/list.h"

#include <string.h>

static bool is_share(double value) {
    return value >= 0 && value <= 1;
}

static bool is_valid_chromosome(const es_genome *g, const es_chromosome *one, int32_t first) {
    if (one->end < first || one->end > g->locus_count || one->length < 1 ||
        !is_share(one->morgans / ES_MAX_MORGANS))
        return false;
    for (int32_t locus = first; locus < one->end; locus++)
        if (g->positions[locus] <= (locus > first ? g->positions[locus - 1] : -1) ||
            g->positions[locus] >= one->length || g->roles[locus] >= ES_ROLE_TRAIT + g->trait_count ||
            !is_share(g->frequencies[locus]))
            return false;
    return true;
}

es_status es_check_genome(const es_genome *g) {
    bool valid = g->locus_count > 0 && g->locus_count <= ES_MAX_LOCI &&
                 g->chromosome_count <= ES_MAX_CHROMOSOMES && (uint32_t)g->trait_count <= ES_MAX_TRAITS &&
                 is_share(g->mutation_rate) && is_share(g->lethality) && g->first_called >= 0 &&
                 g->called_count >= 0;
    int32_t first = 0;
    for (int32_t c = 0; valid && c < g->chromosome_count; first = g->chromosomes[c++].end)
        valid = is_valid_chromosome(g, &g->chromosomes[c], first);
    return valid && first == g->locus_count ? ES_OK : es_fail(ES_ERROR_VALUE, "a genome is invalid");
}

/* ---- Founders. A pair of alleles is two bits, the mother's lowest. ---- */

/* A founder has outlived its birth, so the load's homozygotes are rarer. The frequency stays as given. */
static unsigned draw_pair(double draw, double frequency, double lethality) {
    double both = frequency * frequency * (1 - lethality);
    return (unsigned)(draw < frequency) |
           (unsigned)((draw < both) | ((draw >= frequency) & (draw < 2 * frequency - both))) << 1;
}

static unsigned follow_call(unsigned pair, uint8_t call, es_random *random) {
    if (call == ES_CALL_UNPHASED)
        return 1 + (unsigned)(es_random_bits(random) >> 63);
    unsigned first = call % 3, second = call / 3;
    return (first < ES_ALLELE_MISSING ? first : pair & 1) |
           (second < ES_ALLELE_MISSING ? second << 1 : pair & 2);
}

void es_draw_founder(const es_genome *g, uint64_t seed, int64_t id, uint64_t *alleles) {
    size_t words = es_strand_words(g);
    bool called = id >= g->first_called && id - g->first_called < g->called_count;
    es_random random = es_genome_random(seed, ES_OF_FOUNDER, id, 0);
    memset(alleles, 0, 2 * words * sizeof *alleles);
    for (int32_t locus = 0; locus < g->locus_count; locus++) {
        double lethality = g->roles[locus] == ES_ROLE_LOAD ? g->lethality : 0;
        unsigned pair = draw_pair(es_fine_uniform(&random), g->frequencies[locus], lethality);
        if (called)
            pair = follow_call(pair, g->calls[(id - g->first_called) * g->locus_count + locus], &random);
        alleles[locus / 64] |= (uint64_t)(pair & 1) << locus % 64;
        alleles[words + locus / 64] |= (uint64_t)(pair >> 1) << locus % 64;
    }
}

es_status es_redraw_founder(const es_genome *genome, uint64_t seed, int64_t id, uint64_t *alleles) {
    ES_TRY(es_check_genome(genome));
    es_draw_founder(genome, seed, id, alleles);
    return ES_OK;
}

/* ---- Meiosis ---- */

typedef struct {
    const es_genome *genome;
    uint64_t seed;
    int64_t child, parent;
} gamete;

static double waiting_time(es_random *random) {
    return fabs(es_log(1 - es_fine_uniform(random)));
}

/* A walk along a chromosome, from one crossover to the next. They are a Poisson process, as Haldane took. */
typedef struct {
    const es_chromosome *chromosome;
    es_random random;
    double morgans;
    int32_t start, end; /* of the present stretch, in bases */
    int strand;
} walk;

static walk start_walk(const gamete *of, int32_t chromosome) {
    uint64_t key = es_key((uint64_t)of->parent, (uint64_t)chromosome);
    walk w = {.chromosome = &of->genome->chromosomes[chromosome],
              .random = es_genome_random(of->seed, ES_OF_MEIOSIS, of->child, key)};
    w.strand = (int)(es_random_bits(&w.random) >> 63);
    return w;
}

/* False past the last. A stretch is empty if two crossovers fall between the same two bases. */
static bool next_stretch(walk *w) {
    const es_chromosome *c = w->chromosome;
    w->start = w->end;
    w->strand ^= 1;
    if (w->start == c->length)
        return false;
    w->morgans += waiting_time(&w->random);
    w->end = w->morgans < c->morgans ? (int32_t)(w->morgans / c->morgans * c->length) : c->length;
    return true;
}

/* The first of some loci that lies at or past a position. */
static int32_t first_locus_from(const int32_t *positions, int32_t low, int32_t high, int32_t position) {
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (positions[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Copies the loci from `first` up to `end`, and spoils the later ones in the last word. */
static void copy_loci(uint64_t *to, const uint64_t *from, int32_t first, int32_t end) {
    if (first == end)
        return;
    int32_t word = first / 64;
    uint64_t kept = (UINT64_C(1) << first % 64) - 1;
    to[word] = (to[word] & kept) | (from[word] & ~kept);
    memcpy(to + word + 1, from + word + 1, (size_t)((end - 1) / 64 - word) * sizeof *to);
}

static es_random mutations_of(const gamete *of) {
    return es_genome_random(of->seed, ES_OF_MUTATION, of->child, (uint64_t)of->parent);
}

/* The next locus to mutate after this one, or the number of loci. The gaps are geometric. */
static int32_t next_mutation(const es_genome *g, es_random *random, int32_t locus) {
    double rate = g->mutation_rate;
    if (rate == 0 || rate == 1)
        return rate == 0 ? g->locus_count : locus + 1;
    double hazard = rate < 1e-5 ? rate * (1 + rate / 2) : -es_log(1 - rate);
    return (int32_t)fmin(locus + 1 + floor(waiting_time(random) / hazard), g->locus_count);
}

void es_draw_gamete(const es_genome *g, uint64_t seed, int64_t child, int64_t parent, const uint64_t *alleles,
                    uint64_t *strand) {
    const gamete of = {g, seed, child, parent};
    size_t words = es_strand_words(g);
    memset(strand, 0, words * sizeof *strand);
    for (int32_t c = 0, first = 0; c < g->chromosome_count; c++)
        for (walk w = start_walk(&of, c); first < w.chromosome->end && next_stretch(&w);) {
            int32_t end = first_locus_from(g->positions, first, w.chromosome->end, w.end);
            copy_loci(strand, alleles + w.strand * words, first, end);
            first = end;
        }
    es_random random = mutations_of(&of);
    for (int32_t locus = -1; (locus = next_mutation(g, &random, locus)) < g->locus_count;)
        strand[locus / 64] ^= UINT64_C(1) << locus % 64;
}

/* ---- Meiosis again, for a genealogy ---- */

typedef ES_LIST(int64_t) numbers;

static es_status out_of_memory(void) {
    return es_fail(ES_ERROR_MEMORY, "out of memory for a genealogy");
}

static es_status list_gamete(const gamete *of, int64_t number, numbers *stretches, numbers *mutations) {
    const es_genome *g = of->genome;
    int64_t offset = 0;
    for (int32_t c = 0; c < g->chromosome_count; offset += g->chromosomes[c++].length)
        for (walk w = start_walk(of, c); next_stretch(&w);)
            if (w.start < w.end && !(ES_PUSH(*stretches, number) && ES_PUSH(*stretches, offset + w.start) &&
                                     ES_PUSH(*stretches, offset + w.end) && ES_PUSH(*stretches, w.strand)))
                return out_of_memory();
    es_random random = mutations_of(of);
    for (int32_t locus = -1; (locus = next_mutation(g, &random, locus)) < g->locus_count;)
        if (!(ES_PUSH(*mutations, number) && ES_PUSH(*mutations, locus)))
            return out_of_memory();
    return ES_OK;
}

static es_status hand_over(const numbers *list, size_t width, es_numbers *result) {
    *result =
        (es_numbers){es_buffer_create(list->count * sizeof *list->items), (int64_t)(list->count / width)};
    if (result->values && list->count)
        memcpy(result->values, list->items, list->count * sizeof *list->items);
    return result->values ? ES_OK : out_of_memory();
}

es_status es_redraw_gametes(const es_genome *genome, uint64_t seed, int64_t count, const int64_t *children,
                            const int64_t *parents, es_numbers *stretches, es_numbers *mutations) {
    numbers found = {0}, mutated = {0};
    es_status status = es_check_genome(genome);
    for (int64_t i = 0; status == ES_OK && i < count; i++)
        status = list_gamete(&(gamete){genome, seed, children[i], parents[i]}, i, &found, &mutated);
    if (status == ES_OK)
        status = hand_over(&found, 4, stretches);
    if (status == ES_OK && (status = hand_over(&mutated, 2, mutations)) != ES_OK)
        es_buffer_release(stretches->values);
    free(found.items);
    free(mutated.items);
    return status;
}
