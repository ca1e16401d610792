#include "sim/thesis/matings.h"

#include "sim/claims.h"
#include "sim/events.h"
#include "sim/genes.h"

void es_start_cooldown(es_sim *sim, int32_t row) {
    if (sim->animals.mates_from)
        sim->animals.mates_from[row] = es_later(sim, es_now(sim), es_species_of(sim, row)->mating_cooldown);
}

static es_status conceive(es_sim *sim, int32_t female, int32_t male) {
    const es_animals *a = &sim->animals;
    a->pregnant[female] = 1;
    a->due[female] = es_later(sim, es_now(sim), a->gestation[female]);
    es_start_cooldown(sim, male);
    sim->counters.species[a->species[female]].matings++;
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_MATING, female, a->id[male]));
    return es_note_sire(sim, female, male);
}

es_status es_settle_matings(es_sim *sim) {
    const es_animals *a = &sim->animals;
    const es_claims *matings = es_order_claims(sim, offsetof(es_worker, matings));
    for (size_t i = 0; i < matings->count; i++) {
        int32_t female = matings->items[i].row, male = matings->items[i].target;
        bool willing = !a->mates_from || a->mates_from[male] <= es_now(sim);
        if (willing && a->state[female] != ES_DEAD && a->state[male] != ES_DEAD)
            ES_TRY(conceive(sim, female, male));
    }
    return ES_OK;
}
