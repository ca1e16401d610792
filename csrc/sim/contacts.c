/* Who touches its target once all have moved, and who goes first. */
#include "sim/actor.h"

static bool within(es_vec a, es_vec b, float reach) {
    return es_distance2(a, b) <= reach * reach;
}

static void keep_touching_animals(const es_sim *sim, es_claims *claims) {
    const es_animals *a = &sim->animals;
    size_t kept = 0;
    for (size_t i = 0; i < claims->count; i++) {
        es_claim claim = claims->items[i];
        float reach = es_max(es_species_of(sim, claim.row)->reach, es_species_of(sim, claim.target)->reach);
        claims->items[kept] = claim;
        kept += within(es_place_of(a, claim.row), es_place_of(a, claim.target), reach);
    }
    claims->count = kept;
}

void es_keep_touching_food(const es_sim *sim, es_claims *claims, size_t first) {
    const es_animals *a = &sim->animals;
    size_t kept = first;
    for (size_t i = first; i < claims->count; i++) {
        int32_t row = claims->items[i].row;
        claims->items[kept] = claims->items[i];
        kept += within(es_place_of(a, row), (es_vec){a->goal_x[row], a->goal_y[row]},
                       es_species_of(sim, row)->reach) |
                (a->state[row] == ES_EATING);
    }
    claims->count = kept;
}

static void touch_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    es_hand_over_meals(sim, part, parts);
    keep_touching_animals(sim, &sim->workers[part].attacks);
    keep_touching_animals(sim, &sim->workers[part].matings);
}

void es_find_touches(es_sim *sim) {
    es_parallel(sim->parts, touch_part, sim);
}

uint64_t es_lot(const es_sim *sim, int32_t row) {
    return es_random_for(sim, sim->animals.id[row], ES_FOR_LOT).counter >> 3;
}

static int compare_lots(const void *a, const void *b) {
    return ES_ORDER(((const es_claim *)a)->lot, ((const es_claim *)b)->lot);
}

es_claims *es_draw_lots(es_sim *sim, size_t list_offset) {
    es_claims *all = (es_claims *)((char *)sim->workers + list_offset);
    for (int part = 1; part < sim->parts; part++) {
        const es_claims *more = (es_claims *)((char *)&sim->workers[part] + list_offset);
        for (size_t i = 0; i < more->count; i++)
            sim->workers->failed |= !ES_PUSH(*all, more->items[i]);
    }
    for (size_t i = 0; i < all->count; i++)
        all->items[i].lot = es_lot(sim, all->items[i].row);
    ES_SORT(*all, compare_lots);
    return all;
}
