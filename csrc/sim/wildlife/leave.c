#include "sim/wildlife/leave.h"

#include "sim/events.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/breeders.h"
#include "sim/wildlife/choices.h"

static void log_leaving(const es_sim *sim, int32_t row) {
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_LEAVING, row, sim->animals.group[row]));
}

/* Into the group of `with`, or into a new one if that is itself. */
static void leave(es_sim *sim, int32_t row, int32_t with) {
    log_leaving(sim, row);
    sim->animals.mother_row[row] = -1; /* so it heads a family, whatever its mother does */
    if (row == with)
        es_found_group(sim, row);
    else
        es_enter_group(sim, row, with);
}

static void follow_mothers(es_sim *sim, es_row_span animals) {
    const es_animals *a = &sim->animals;
    ES_EACH_ROW (row, animals) {
        int32_t head = row;
        while (a->mother_row[head] >= 0)
            head = a->mother_row[head];
        if (a->group[head] != a->group[row]) {
            log_leaving(sim, row);
            es_enter_group(sim, row, head);
        }
    }
}

static bool may_leave(const es_sim *sim, int32_t row) {
    return (sim->animals.leader_row[row] != row) & !sim->animals.breeder[row];
}

static bool is_newly_weaned(const es_sim *sim, int32_t row) {
    return !sim->animals.weaned[row] & es_is_past_weaning(sim, row);
}

static int32_t next_weaning(const es_sim *sim, es_row_span animals, int32_t weaning) {
    int32_t next = ES_NEVER;
    ES_EACH_ROW (row, animals)
        next = es_min_int(next, sim->animals.weaned[row] ? ES_NEVER : sim->animals.born[row] + weaning);
    return next;
}

/* With no rate of leaving, this is when the young leave. */
static es_status wean(es_sim *sim, int species) {
    const es_animals *a = &sim->animals;
    es_way_of_life *way = &sim->wildlife.ways[species];
    es_row_span weaned;
    ES_TRY(es_choose(sim, es_animals_of(sim, species), is_newly_weaned, &weaned));
    ES_EACH_ROW (row, weaned) {
        es_touch_group(sim, row);
        a->weaned[row] = 1;
        a->mother_row[row] = -1;
        if (!way->habits.leaving && a->mother[row] >= 0 && may_leave(sim, row))
            leave(sim, row, row);
    }
    if (weaned.count) /* the next step then looks again, since weanings come in runs */
        follow_mothers(sim, es_touched_rows(sim));
    else
        way->next_weaning = next_weaning(sim, es_animals_of(sim, species), way->weaning);
    return ES_OK;
}

static es_status leave_by_rate(es_sim *sim, int species) {
    es_row_span leavers;
    ES_TRY(es_choose(sim, es_list_species(sim, species, ES_FOLLOWERS), may_leave, &leavers));
    ES_TRY(es_choose_by_rate(sim, sim->wildlife.ways[species].habits.leaving, leavers, ES_FOR_LEAVING,
                             &leavers));
    ES_EACH_ROW (row, leavers)
        leave(sim, row, row);
    follow_mothers(sim, leavers.count ? es_touched_rows(sim) : leavers);
    return ES_OK;
}

es_status es_leave_groups(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(es_now(sim) < sim->wildlife.ways[s].next_weaning ? ES_OK : wean(sim, s));
    ES_TRY(es_update_roster(sim));
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(sim->wildlife.ways[s].habits.leaving ? leave_by_rate(sim, s) : ES_OK);
    return es_update_groups(sim);
}

static bool heads_free_family(const es_sim *sim, int32_t row) {
    return may_leave(sim, row) & (sim->animals.mother_row[row] < 0);
}

/* Families leave in random order, as many as make up to half. The leader and the breeders keep the group and
 * its home. */
static es_status split(es_sim *sim, es_row_span members) {
    const es_claims *queue = &sim->wildlife.queue;
    es_row_span heads;
    ES_TRY(es_choose(sim, members, heads_free_family, &heads));
    ES_TRY(es_queue_by_priority(sim, heads));
    int32_t gone = 0;
    for (size_t i = 0; i < queue->count; i++) {
        int32_t row = queue->items[i].row, family = 1 + sim->animals.young[row];
        if (i == 0 || gone + family <= members.count / 2) {
            leave(sim, row, queue->items->row);
            gone += family;
        }
    }
    follow_mothers(sim, members);
    return ES_OK;
}

es_status es_split_groups(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++) {
        double most = sim->config.wild[s].groups.max_size;
        ES_EACH_ROW (leader, isfinite(most) ? es_leaders_of(sim, s) : (es_row_span){0})
            if (sim->animals.group_size[leader] > most)
                ES_TRY(split(sim, es_members_of(sim, leader)));
    }
    return es_update_groups(sim);
}
