#include "sim/thesis/contacts.h"

#include "sim/thesis/meals.h"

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

es_status es_find_touches(es_sim *sim) {
    es_parallel(sim->parts, touch_part, sim);
    return ES_OK;
}
