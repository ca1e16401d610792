#include "sim/claims.h"

uint64_t es_priority(const es_sim *sim, int32_t row) {
    return es_random_for(sim, sim->animals.id[row], ES_FOR_PRIORITY).counter >> 3;
}

static int compare_priorities(const void *a, const void *b) {
    return ES_ORDER(((const es_claim *)a)->priority, ((const es_claim *)b)->priority);
}

void es_sort_claims(const es_sim *sim, es_claims *claims) {
    for (size_t i = 0; i < claims->count; i++)
        claims->items[i].priority = es_priority(sim, claims->items[i].row);
    ES_SORT(*claims, compare_priorities);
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
