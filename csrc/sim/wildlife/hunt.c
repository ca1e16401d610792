#include "sim/wildlife/hunt.h"

#include "core/distributions.h"
#include "sim/claims.h"
#include "sim/dead.h"
#include "sim/events.h"
#include "sim/formulas/scope.h"
#include "sim/wildlife/blocks.h"
#include "sim/wildlife/bodies.h"

enum { HANDLING, MEAL };

/* ---- Encounters ---- */

typedef struct {
    es_sim *sim;
    const es_hunt *hunt;
    int32_t number; /* of the hunt, among its species' */
    es_row_span prey;
} job;

typedef struct {
    int count;
    int32_t leaders[ES_LANES], prey[ES_LANES];
} pairs;

static bool evaluate(es_sim *sim, const es_program *program, int part, const pairs *p, double high) {
    return es_evaluate_amounts(sim, program,
                               &(es_batch_of_rows){part, p->count, p->leaders, .partners = p->prey}, high);
}

static bool draw_encounters(const job *j, int part, pairs *p) {
    es_sim *sim = j->sim;
    es_findings *findings = &sim->wildlife.findings[part];
    if (!evaluate(sim, j->hunt->search, part, p, INFINITY))
        return false;
    const double *search = es_output(j->hunt->search, part, 0);
    double per_area = 1 / (M_PI * j->hunt->radius * j->hunt->radius);
    for (int i = 0; i < p->count; i++) {
        int32_t leader = p->leaders[i];
        es_random random = es_random_for(sim, sim->animals.id[leader], ES_FOR_HUNT);
        random.counter += (uint64_t)sim->animals.id[p->prey[i]] * ES_GOLDEN;
        double rate = search[i] * per_area, draw = es_fine_uniform(&random);
        if (es_fires(draw, rate * (sim->config.dt - sim->animals.handling_left[leader]))) {
            es_encounter found = {es_priority(sim, leader), es_waiting_time(draw) / rate, leader, p->prey[i],
                                  j->number};
            sim->workers[part].failed |= !ES_PUSH(findings->encounters, found);
        }
    }
    p->count = 0;
    return true;
}

/* Keeps the prey that some hunter may reach, with their cells, and returns how many they are. */
static int keep_reachable(const es_sim *sim, es_row_span prey, int32_t *restrict kept,
                          int32_t *restrict cells) {
    const es_reach reach = sim->wildlife.reach;
    int count = 0;
    for (int i = 0; i < prey.count; i++)
        cells[i] = es_reach_cell(&reach, es_place_of(&sim->animals, prey.rows[i]));
    for (int i = 0; i < prey.count; i++) {
        int32_t cell = cells[count] = cells[i];
        kept[count] = prey.rows[i];
        count += reach.starts.items[cell] < reach.starts.items[cell + 1];
    }
    return count;
}

static bool search_block(const job *j, int part, es_row_span block, pairs *p) {
    const es_animals *a = &j->sim->animals;
    const es_reach *reach = &j->sim->wildlife.reach;
    const float radius2 = j->hunt->radius * j->hunt->radius;
    int32_t prey[ES_LANES], cells[ES_LANES];
    for (int i = 0, count = keep_reachable(j->sim, block, prey, cells); i < count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): `count` cells are set */
        for (int64_t at = reach->starts.items[cells[i]]; at < reach->starts.items[cells[i] + 1]; at++) {
            int32_t leader = p->leaders[p->count] = reach->rows.items[at];
            p->prey[p->count] = prey[i];
            p->count += (es_distance2(es_place_of(a, prey[i]), es_place_of(a, leader)) <= radius2) &
                        (a->leader_row[prey[i]] != leader);
            if (p->count == ES_LANES && !draw_encounters(j, part, p))
                return false;
        }
    return true;
}

static void search_part(void *context, int part, int parts) {
    const job *j = context;
    es_range share = es_share(j->prey.count, part, parts);
    pairs p;
    p.count = 0;
    for (int32_t first = share.begin; first < share.end; first += ES_LANES)
        if (!search_block(j, part,
                          (es_row_span){j->prey.rows + first, es_min_int(ES_LANES, share.end - first)}, &p))
            return;
    if (p.count)
        draw_encounters(j, part, &p);
}

static bool is_free(const es_sim *sim, int32_t row) {
    return sim->animals.handling_left[row] < sim->config.dt;
}

static es_status search(es_sim *sim, int species, int32_t number) {
    job j = {sim, &sim->wildlife.ways[species].habits.hunts[number], .number = number};
    es_row_span leaders;
    ES_TRY(es_choose(sim, es_leaders_of(sim, species), is_free, &leaders));
    if (leaders.count == 0 || sim->counters.species[j.hunt->prey].alive == 0)
        return ES_OK;
    j.prey = es_animals_of(sim, j.hunt->prey);
    int parts = es_parts_for(sim, j.prey.count);
    es_circles circles = {sim->animals.x, sim->animals.y, leaders.rows,
                          leaders.count,  j.hunt->radius, {sim->terrain->width, sim->terrain->height}};
    if (!es_map_reach(&sim->wildlife.reach, &circles))
        return es_out_of_memory(sim);
    ES_TRY(es_prepare_with(sim, j.hunt->search, 0, true, parts));
    ES_TRY(es_prepare_with(sim, j.hunt->kill, 0, true, 1));
    return es_run_finding(sim, parts, search_part, &j);
}

/* ---- Kills ---- */

static void share_meal(const es_sim *sim, es_row_span members, int32_t prey, double meal) {
    const es_animals *a = &sim->animals;
    double room = 0;
    ES_EACH_ROW (row, members)
        room += a->dead[row] ? 0 : es_room(a, row, sim->config.dt);
    ES_EACH_ROW (row, members) {
        double energy = a->dead[row] ? 0 : es_room(a, row, sim->config.dt) * (meal < room ? meal / room : 1);
        es_set_reserve(a, row, a->reserve[row] + energy);
        es_log_feeding(sim, sim->workers, row, ES_FOOD_PREY, a->id[prey], (float)energy);
    }
}

/* Adds the kill's handling time to `busy`. */
static es_status kill(es_sim *sim, const es_encounter *e, double *busy) {
    const es_program *program =
        sim->wildlife.ways[sim->animals.species[e->leader]].habits.hunts[e->hunt].kill;
    es_findings *findings = sim->wildlife.findings;
    pairs p;
    p.count = 1;
    *p.leaders = e->leader;
    *p.prey = e->prey;
    if (!evaluate(sim, program, 0, &p, ES_LARGEST))
        return es_report_fault(sim, findings->fault, findings->reason);
    *busy += *es_output(program, 0, HANDLING);
    share_meal(sim, es_members_of(sim, e->leader), e->prey, *es_output(program, 0, MEAL));
    return es_count_death(sim, e->prey, ES_CAUSE_PREDATION, sim->animals.id[e->leader]);
}

static bool has_survivor(const es_sim *sim, es_row_span members) {
    ES_EACH_ROW (row, members)
        if (!sim->animals.dead[row])
            return true;
    return false;
}

/* Takes one group's encounters, and leaves it the time from the step's start to the end of its handling. */
static es_status take_turn(es_sim *sim, const es_encounter *first, const es_encounter *end) {
    const es_animals *a = &sim->animals;
    es_row_span members = es_members_of(sim, first->leader);
    double busy = a->handling_left[first->leader], searched = 0;
    if (!has_survivor(sim, members))
        return ES_OK;
    for (const es_encounter *e = first; e < end && busy + e->wait < sim->config.dt; e++)
        if (!a->dead[e->prey]) {
            searched = e->wait;
            ES_TRY(kill(sim, e, &busy));
        }
    ES_EACH_ROW (row, members)
        a->handling_left[row] = busy + searched;
    return ES_OK;
}

/* With an infinite rate, waiting times tie, and a hash decides. */
static int compare_encounters(const void *first, const void *second) {
    const es_encounter *a = first, *b = second;
    return a->priority != b->priority ? ES_ORDER(a->priority, b->priority)
           : a->leader != b->leader   ? ES_ORDER(a->leader, b->leader)
           : a->wait != b->wait       ? ES_ORDER(a->wait, b->wait)
                                      : ES_ORDER(es_key(a->priority, a->prey), es_key(a->priority, b->prey));
}

static es_status settle_encounters(es_sim *sim) {
    es_findings *all = sim->wildlife.findings;
    for (es_findings *more = all + 1; more < all + sim->parts; more++)
        for (; more->encounters.count; more->encounters.count--)
            if (!ES_PUSH(all->encounters, more->encounters.items[more->encounters.count - 1]))
                return es_out_of_memory(sim);
    ES_SORT(all->encounters, compare_encounters);
    const es_encounter *found = all->encounters.items;
    for (size_t first = 0, end = 0; first < all->encounters.count; first = end) {
        while (end < all->encounters.count && found[end].leader == found[first].leader)
            end++;
        ES_TRY(take_turn(sim, found + first, found + end));
    }
    all->encounters.count = 0;
    return ES_OK;
}

es_status es_hunt_prey(es_sim *sim) {
    const es_way_of_life *ways = sim->wildlife.ways;
    for (int s = 0; s < sim->config.species_count; s++)
        for (int32_t number = 0; number < ways[s].habits.hunt_count; number++)
            ES_TRY(search(sim, s, number));
    ES_TRY(settle_encounters(sim));
    for (int s = 0; s < sim->config.species_count; s++)
        ES_EACH_ROW (row, ways[s].habits.hunt_count ? es_animals_of(sim, s) : (es_row_span){0})
            sim->animals.handling_left[row] = fmax(sim->animals.handling_left[row] - sim->config.dt, 0);
    return es_bury(sim);
}
