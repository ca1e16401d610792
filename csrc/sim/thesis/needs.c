#include "sim/thesis/needs.h"

#include "sim/thesis/bodies.h"

#include <string.h>

enum { BATCH = 256 };

typedef struct {
    float endurance[BATCH];
    uint8_t eventful[BATCH]; /* it may die or give birth */
} batch;

ES_INLINE void live(const es_sim *sim, int32_t first, int count, batch *restrict b) {
    const es_animals a = sim->animals;
    const float dt = sim->dt, pregnant_dt = dt * sim->config.rules.pregnancy_factor;
    const double exact_dt = sim->config.dt;
    const int32_t now = es_now(sim);
    ES_INDEPENDENT
    for (int i = 0; i < count; i++) {
        int32_t row = first + i;
        bool pregnant = a.pregnant[row] != 0;
        float span = pregnant ? pregnant_dt : dt, rest = a.sprinting[row] ? 0 : dt;
        float hunger = a.hunger[row] += a.metabolism[row] * span;
        float thirst = a.thirst[row] += a.thirst_rate[row] * span;
        a.stamina[row] = es_min(a.stamina[row] + a.metabolism[row] * b->endurance[i] * rest, ES_FULL_STAMINA);
        a.age[row] = (float)((now - a.born[row]) * exact_dt);
        a.tag[row] = es_animal_tag(a.species[row], a.sex[row], a.state[row], a.pregnant[row]);
        b->eventful[i] = (es_max(hunger, thirst) >= ES_FATAL_NEED) | (pregnant & (a.due[row] <= now));
    }
}
ES_KERNEL(live, (const es_sim *sim, int32_t first, int count, batch *b), (sim, first, count, b))

/* Each animal's span is drawn once, from its id. */
static bool too_old(const es_sim *sim, int32_t row) {
    const es_species *species = es_species_of(sim, row);
    float spread = species->lifespan_spread;
    if (!(sim->animals.age[row] >= species->lifespan * (1 - spread)))
        return false;
    es_random random = {es_key(es_key(sim->counters.seed, ES_FOR_LIFESPAN), sim->animals.id[row])};
    return sim->animals.age[row] >= species->lifespan * es_between(&random, 1 - spread, 1 + spread);
}

static void note_event(const es_sim *sim, es_worker *worker, int32_t row) {
    const es_animals *a = &sim->animals;
    if (a->state[row] == ES_DEAD)
        return;
    if (es_max(a->hunger[row], a->thirst[row]) >= ES_FATAL_NEED || too_old(sim, row))
        ES_NOTE(worker, dying, row);
    else
        ES_NOTE(worker, due, row);
}

static void needs_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    es_worker *worker = &sim->workers[part];
    worker->dying.count = worker->due.count = 0;
    es_range rows = es_share(sim->animals.table.count, part, parts);
    for (int32_t first = rows.begin; first < rows.end; first += BATCH) {
        int count = es_min_int(BATCH, rows.end - first);
        batch b;
        for (int i = 0; i < count; i++)
            b.endurance[i] = es_species_of(sim, first + i)->endurance;
        live_on(sim->execution.vector, sim, first, count, &b);
        for (int i = 0; sim->thesis.some_age && i < count; i++)
            b.eventful[i] |= too_old(sim, first + i);
        for (const uint8_t *at = b.eventful; (at = memchr(at, 1, b.eventful + count - at)); at++)
            note_event(sim, worker, first + (int32_t)(at - b.eventful));
    }
}

es_status es_raise_needs(es_sim *sim) {
    es_parallel(sim->parts, needs_part, sim);
    return ES_OK;
}
