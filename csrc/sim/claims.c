#include "sim/claims.h"

#include <string.h>

enum { PRIORITY_BITS = 61, FEW = 16 };

uint64_t es_priority(const es_sim *sim, int32_t row) {
    return es_random_for(sim, sim->animals.id[row], ES_FOR_PRIORITY).counter >> (64 - PRIORITY_BITS);
}

/* Stable, and quick only where few are far from their place. */
static void sort_by_insertion(const es_claim *from, es_claim *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        es_claim claim = from[i];
        size_t place = i;
        for (; place > 0 && to[place - 1].priority > claim.priority; place--)
            to[place] = to[place - 1];
        to[place] = claim;
    }
}

/* Priorities are evenly spread, so a counting sort by their first bits leaves them nearly in order. */
static bool sort_by_first_bits(es_claim *claims, size_t count) {
    int shift = PRIORITY_BITS - (64 - __builtin_clzll(count));
    size_t buckets = (size_t)1 << (PRIORITY_BITS - shift);
    es_claim *rough = malloc(count * sizeof *rough + (buckets + 1) * sizeof(uint32_t));
    if (rough == NULL)
        return false;
    uint32_t *start = memset(rough + count, 0, (buckets + 1) * sizeof *start);
    for (size_t i = 0; i < count; i++)
        start[((uint64_t)claims[i].priority >> shift) + 1]++;
    for (size_t bucket = 0; bucket < buckets; bucket++)
        start[bucket + 1] += start[bucket];
    for (size_t i = 0; i < count; i++)
        rough[start[(uint64_t)claims[i].priority >> shift]++] = claims[i];
    sort_by_insertion(rough, claims, count);
    free(rough);
    return true;
}

void es_sort_claims(const es_sim *sim, es_claims *claims) {
    for (size_t i = 0; i < claims->count; i++)
        claims->items[i].priority = es_priority(sim, claims->items[i].row);
    if (claims->count <= FEW || !sort_by_first_bits(claims->items, claims->count))
        sort_by_insertion(claims->items, claims->items, claims->count);
}

es_claims *es_order_claims(es_sim *sim, size_t list_offset) {
    es_claims *all = (es_claims *)((char *)sim->workers + list_offset);
    for (int part = 1; part < sim->parts; part++) {
        const es_claims *more = (es_claims *)((char *)&sim->workers[part] + list_offset);
        for (size_t i = 0; i < more->count; i++)
            sim->workers->failed |= !ES_PUSH(*all, more->items[i]);
    }
    es_sort_claims(sim, all);
    return all;
}
