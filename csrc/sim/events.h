/* What the steps write to the logs as it happens: events and the pedigree. */
#ifndef ES_EVENTS_H
#define ES_EVENTS_H

#include "sim/state.h"

static inline void es_log_event(const es_sim *sim, es_worker *worker, es_event event) {
    if (sim->logged_events >> event.kind & 1)
        ES_NOTE(worker, events, event);
}

static inline es_event es_animal_event(const es_sim *sim, es_event_kind kind, int32_t row, int64_t other) {
    const es_animals *a = &sim->animals;
    return (es_event){.kind = kind,
                      .id = a->id[row],
                      .other = other,
                      .species = a->species[row],
                      .at = es_place_of(a, row)};
}

static inline void es_log_feeding(const es_sim *sim, es_worker *worker, int32_t row, es_food food, int64_t id,
                                  float amount) {
    if (sim->logged_events >> ES_EVENT_FEEDING & 1 && amount > 0) {
        es_event event = es_animal_event(sim, ES_EVENT_FEEDING, row, id);
        event.food = food;
        event.amount = amount;
        es_log_event(sim, worker, event);
    }
}

/* Moves the workers' events to the log. */
es_status es_record_events(es_sim *sim);
es_status es_record_origin(es_sim *sim, int32_t row, int64_t mother, int64_t father);
es_status es_record_fate(es_sim *sim, int32_t row, int cause);

#endif
