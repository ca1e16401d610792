#include "sim/wildlife/settle.h"

#include "sim/events.h"
#include "sim/wildlife/choices.h"

static bool is_unsettled(const es_sim *sim, int32_t row) {
    return !sim->animals.settled[row];
}

/* The grid has every group, so one that settled a moment ago is found where it stands. */
static bool is_taken(const es_sim *sim, es_vec at, float spacing) {
    const es_grid *leaders = &sim->wildlife.grid;
    for (es_circle c = es_circle_at(leaders, at, spacing); es_circle_next(&c);)
        if (sim->animals.settled[leaders->row[c.entry]])
            return true;
    return false;
}

static void settle(const es_sim *sim, int32_t leader) {
    const es_animals *a = &sim->animals;
    ES_EACH_ROW (row, es_members_of(sim, leader)) {
        a->settled[row] = 1;
        a->home_x[row] = a->x[leader];
        a->home_y[row] = a->y[leader];
    }
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_SETTLING, leader, a->group[leader]));
}

static es_status settle_all(es_sim *sim, int species) {
    const es_claims *queue = &sim->wildlife.queue;
    float spacing = sim->config.wild[species].groups.spacing;
    es_row_span seekers;
    ES_TRY(es_choose(sim, es_leaders_of(sim, species), is_unsettled, &seekers));
    ES_TRY(es_choose_by_rate(sim, sim->wildlife.ways[species].habits.settling, seekers, ES_FOR_SETTLING,
                             &seekers));
    ES_TRY(es_queue_by_priority(sim, seekers));
    ES_TRY(seekers.count && spacing > 0 ? es_index_places(sim, es_leaders_of(sim, species), spacing, true)
                                        : ES_OK);
    for (size_t i = 0; i < queue->count; i++)
        if (spacing == 0 || !is_taken(sim, es_place_of(&sim->animals, queue->items[i].row), spacing))
            settle(sim, queue->items[i].row);
    return ES_OK;
}

es_status es_settle_groups(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(sim->wildlife.ways[s].habits.settling ? settle_all(sim, s) : ES_OK);
    return ES_OK;
}
