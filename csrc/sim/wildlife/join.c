#include "sim/wildlife/join.h"

#include "sim/events.h"
#include "sim/wildlife/choices.h"

/* This stage keeps up the `group_size` and `breeder_sexes` of leaders. */
static bool is_free_loner(const es_sim *sim, int32_t row) {
    return (sim->animals.group_size[row] == 1) & (sim->animals.mature[row] != 0) & !sim->animals.settled[row];
}

static bool has_place_for(const es_sim *sim, int32_t leader, int32_t loner) {
    const es_animals *a = &sim->animals;
    if (leader == loner || a->group_size[leader] == 0 || a->group[leader] == a->natal_group[loner])
        return false;
    return es_breeds_in_pairs(sim, a->species[loner])
               ? !es_has_breeder(a, leader, a->sex[loner])
               : a->group_size[leader] + 1 <= sim->config.wild[a->species[loner]].groups.max_size;
}

/* The row of its leader, or -1. The lowest id wins a tie. */
static int32_t nearest_place(const es_sim *sim, int32_t loner, float radius) {
    const es_grid *leaders = &sim->wildlife.grid;
    const int64_t *ids = sim->animals.id;
    int32_t best = -1;
    float least = INFINITY;
    for (es_circle c = es_circle_at(leaders, es_place_of(&sim->animals, loner), radius);
         es_circle_next(&c);) {
        int32_t leader = leaders->row[c.entry];
        bool nearer = best < 0 || c.distance2 < least || (c.distance2 == least && ids[leader] < ids[best]);
        if (nearer && has_place_for(sim, leader, loner)) {
            best = leader;
            least = c.distance2;
        }
    }
    return best;
}

static void join(es_sim *sim, int32_t loner, int32_t leader) {
    const es_animals *a = &sim->animals;
    es_enter_group(sim, loner, leader);
    a->group_size[loner] = 0;
    a->group_size[leader]++;
    a->breeder_sexes[leader] |= a->breeder_sexes[loner];
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_JOINING, loner, a->group[leader]));
}

static es_status join_all(es_sim *sim, int species) {
    const es_claims *queue = &sim->wildlife.queue;
    float radius = sim->config.wild[species].groups.radius;
    es_row_span loners;
    ES_TRY(es_choose(sim, es_leaders_of(sim, species), is_free_loner, &loners));
    ES_TRY(
        es_choose_by_rate(sim, sim->wildlife.ways[species].habits.joining, loners, ES_FOR_JOINING, &loners));
    ES_TRY(es_queue_by_priority(sim, loners));
    ES_TRY(loners.count ? es_index_places(sim, es_leaders_of(sim, species), radius, false) : ES_OK);
    for (size_t i = 0; i < queue->count; i++) {
        int32_t loner = queue->items[i].row;
        int32_t leader = is_free_loner(sim, loner) ? nearest_place(sim, loner, radius) : -1;
        if (leader >= 0)
            join(sim, loner, leader);
    }
    return es_update_roster(sim);
}

es_status es_join_groups(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(sim->wildlife.ways[s].habits.joining ? join_all(sim, s) : ES_OK);
    return ES_OK;
}
