#include "sim/thesis/predation.h"

#include "sim/claims.h"
#include "sim/events.h"
#include "sim/thesis/bodies.h"
#include "sim/thesis/deaths.h"
#include "sim/thesis/meals.h"

static void pause_for(es_sim *sim, int32_t row, float seconds) {
    sim->animals.state[row] = ES_ATTACKING;
    sim->animals.until[row] = es_later(sim, es_now(sim) + 1, seconds);
    es_stand(&sim->animals, row, ES_AIM_NONE);
}

static es_status attack(es_sim *sim, int32_t hunter, int32_t prey) {
    const es_animals *a = &sim->animals;
    const es_species *species = es_species_of(sim, hunter);
    es_random random = es_random_for(sim, a->id[hunter], ES_FOR_ATTACK);
    if (es_chance(&random, species->attack_failure)) {
        pause_for(sim, hunter, species->attack_recovery);
        return ES_OK;
    }
    ES_TRY(es_die(sim, prey, ES_CAUSE_PREDATION, a->id[hunter]));
    float eaten = es_devour(sim, hunter, &sim->carcasses.value[sim->carcasses.table.count - 1]);
    es_log_feeding(sim, sim->workers, hunter, ES_FOOD_PREY, a->id[prey], eaten);
    pause_for(sim, hunter, species->pause);
    return ES_OK;
}

es_status es_settle_kills(es_sim *sim) {
    const es_claims *attacks = es_order_claims(sim, offsetof(es_worker, attacks));
    for (size_t i = 0; i < attacks->count; i++) {
        es_claim claim = attacks->items[i];
        if (sim->animals.state[claim.row] != ES_DEAD && sim->animals.state[claim.target] != ES_DEAD)
            ES_TRY(attack(sim, claim.row, claim.target));
    }
    return ES_OK;
}
