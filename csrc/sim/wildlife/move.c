#include "sim/wildlife/move.h"

#include "sim/formulas/layers.h"
#include "sim/formulas/scope.h"
#include "sim/wildlife/blocks.h"
#include "sim/wildlife/candidates.h"
#include "sim/wildlife/paths.h"

#include <float.h>
#include <string.h>

typedef struct {
    es_sim *sim;
    const es_movement *movement;
    const es_habits *habits;
    es_row_span leaders;
    es_move *postponed; /* by leader's row; NULL if each group moves at once */
} job;

/* Some groups' candidates, their values of `selection`, and what they draw by those. */
typedef struct {
    const job *job;
    int part;
    es_candidates c;
    int32_t rows[ES_MAX_CANDIDATES]; /* of each candidate's leader */
    double scores[ES_MAX_CANDIDATES];
    int32_t chosen[ES_LANES]; /* by group: the number of its candidate, or `each` if none has any weight */
} choice;

static es_vec end_of(const es_candidates *c, int i) {
    return (es_vec){c->x[i], c->y[i]};
}

static bool has_two_legs(const choice *ch) {
    return ch->job->movement->kind == ES_BY_RESOURCE;
}

static es_vec start_of(const es_candidates *c, int g) {
    return (es_vec){c->from_x[g], c->from_y[g]};
}

static es_vec middle_of(const es_candidates *c, int g) {
    return (es_vec){c->through_x[g], c->through_y[g]};
}

/* This and the next take a candidate and its group. With two legs, the first candidate is to stay. */
ES_INLINE bool is_open(const choice *ch, int i, int g) {
    const es_terrain *terrain = ch->job->sim->terrain;
    bool swims = ch->job->movement->swims;
    if (has_two_legs(ch) && !es_path_is_open(terrain, start_of(&ch->c, g), middle_of(&ch->c, g), swims))
        return false;
    return (has_two_legs(ch) && i == g) ||
           es_path_is_open(terrain, middle_of(&ch->c, g), end_of(&ch->c, i), swims);
}

static uint64_t crossings(const choice *ch, int i, int g, uint64_t layers) {
    const es_candidates *c = &ch->c;
    if (has_two_legs(ch) && i == g)
        return 0;
    uint64_t found =
        has_two_legs(ch) ? es_crossings(ch->job->sim, start_of(c, g), middle_of(c, g), layers) : 0;
    return found | es_crossings(ch->job->sim, middle_of(c, g), end_of(c, i), layers & ~found);
}

/* ---- Scores ---- */

/* What a program is given about a block of candidates. */
typedef struct {
    es_array arrays[ES_GIVEN_COUNT];
    double crosses[ES_LANES], numbers[ES_LANES];
} block;

/* Works out only what the program reads, a bit each. */
static void fill_block(const choice *ch, int first, int count, uint32_t wanted, block *given) {
    const es_candidates *c = &ch->c;
    given->arrays[ES_GIVEN_X] = (es_array){ES_F32, c->x + first};
    given->arrays[ES_GIVEN_Y] = (es_array){ES_F32, c->y + first};
    given->arrays[ES_GIVEN_STEP_LENGTH] = (es_array){ES_F32, c->length + first};
    given->arrays[ES_GIVEN_COS_TURN] = (es_array){ES_F32, c->cos_turn + first};
    given->arrays[ES_GIVEN_CROSSES] = (es_array){ES_F64, given->crosses};
    given->arrays[ES_GIVEN_CANDIDATE] = (es_array){ES_F64, given->numbers};
    for (int i = 0; wanted >> ES_GIVEN_CROSSES & 1 && i < count; i++)
        given->crosses[i] =
            (double)crossings(ch, first + i, (first + i) % c->groups, ch->job->habits->selected_crossings);
    for (int i = 0; wanted >> ES_GIVEN_CANDIDATE & 1 && i < count; i++) {
        int number = (first + i) / c->groups;
        given->numbers[i] = number;
    }
}

static bool refuse(const choice *ch, int i, int32_t output) {
    es_findings *findings = &ch->job->sim->wildlife.findings[ch->part];
    findings->fault =
        (es_fault){ch->job->habits->selection, ch->rows[i], output, .value = output ? 0 : ch->scores[i]};
    findings->reason = "less than infinity";
    block given;
    fill_block(ch, i, 1, UINT32_MAX, &given);
    for (int k = 0; k < ES_GIVEN_COUNT; k++)
        es_load(false, given.arrays[k], NULL, 1, &findings->fault.given[k]);
    return false;
}

static bool score(choice *ch) {
    const es_program *selection = ch->job->habits->selection;
    block given;
    for (int k = 0; k < ch->c.each; k++)
        memcpy(ch->rows + (size_t)k * ch->c.groups, ch->c.leaders, ch->c.groups * sizeof *ch->rows);
    for (int first = 0, end = ch->c.groups * ch->c.each; first < end; first += ES_LANES) {
        es_batch_of_rows batch = {ch->part, es_min_int(ES_LANES, end - first), ch->rows + first,
                                  .given = given.arrays};
        fill_block(ch, first, batch.count, selection->given_read, &given);
        int lane = es_evaluate_batch(selection, &batch);
        if (lane >= 0)
            return refuse(ch, first + lane, -1);
        memcpy(ch->scores + first, es_output(selection, ch->part, 0), batch.count * sizeof *ch->scores);
    }
    return true;
}

/* Takes the weight from candidates outside the world, and counts the others whose score is impossible. */
ES_INLINE void confine(choice *restrict ch, float width, float height, int *impossible) {
    int found = 0;
    for (int i = 0, count = ch->c.groups * ch->c.each; i < count; i++) {
        float x = ch->c.x[i], y = ch->c.y[i];
        double score = ch->scores[i];
        ch->scores[i] = score = ((x >= 0) & (y >= 0) & (x < width) & (y < height)) ? score : -INFINITY;
        found += !(score < INFINITY);
    }
    *impossible = found;
}
ES_KERNEL(confine, (choice * ch, float width, float height, int *impossible), (ch, width, height, impossible))

/* A layer may lack values where nobody can go, so an impossible score counts only on an open way. */
static bool check_scores(choice *ch) {
    const es_sim *sim = ch->job->sim;
    int impossible;
    confine_on(sim->execution.vector, ch, sim->terrain->width, sim->terrain->height, &impossible);
    for (int g = 0; impossible && g < ch->c.groups; g++)
        for (int i = g; i < ch->c.groups * ch->c.each; i += ch->c.groups) {
            if (!(ch->scores[i] < INFINITY) && is_open(ch, i, g))
                return refuse(ch, i, 0);
            ch->scores[i] = ch->scores[i] < INFINITY ? ch->scores[i] : -INFINITY;
        }
    return true;
}

/* ---- The choice ---- */

/* Some groups draw by the weights exp(score), which are relative to each one's best so that none overflows.
 */
ES_INLINE void draw(choice *restrict ch, int first, int count, uint64_t round) {
    const int groups = ch->c.groups, each = ch->c.each;
    const double *scores = ch->scores + first;
    float weights[ES_MAX_CANDIDATES];
    double best[ES_LANES], point[ES_LANES], sums[ES_MAX_CANDIDATES];
    for (int g = 0; g < count; g++) {
        best[g] = -DBL_MAX;
        point[g] = 0;
        ch->chosen[first + g] = 0;
    }
    for (int k = 0; k < each; k++)
        for (int g = 0; g < count; g++)
            best[g] = scores[k * groups + g] > best[g] ? scores[k * groups + g] : best[g];
    for (int k = 0; k < each; k++)
        for (int g = 0; g < count; g++)
            weights[k * count + g] = (float)(scores[k * groups + g] - best[g]);
    for (int i = 0; i < each * count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it cannot see that all are set above */
        weights[i] = es_rough_exp(weights[i]);
    for (int k = 0; k < each; k++)
        for (int g = 0; g < count; g++)
            sums[k * count + g] = point[g] += weights[k * count + g];
    for (int g = 0; g < count; g++)
        point[g] *= es_fine_uniform(&(es_random){ch->c.key[first + g] + round * ES_GOLDEN});
    for (int k = 0; k < each; k++)
        for (int g = 0; g < count; g++)
            ch->chosen[first + g] += sums[k * count + g] <= point[g];
}
ES_KERNEL(draw, (choice * ch, int first, int count, uint64_t round), (ch, first, count, round))

/* Most ways are open, so only a chosen one is tested. If it is not, the draw is repeated among those that
 * are, which gives each the same chance as if the others had had no weight from the start. */
static void draw_among_open(choice *ch, int g) {
    for (int i = g; i < ch->c.groups * ch->c.each; i += ch->c.groups)
        if (ch->scores[i] > -INFINITY && !is_open(ch, i, g))
            ch->scores[i] = -INFINITY;
    draw_on(false, ch, g, 1, 1);
}

static void keep_to_open_ways(choice *ch) {
    if (es_is_all_open(ch->job->sim->terrain))
        return;
    for (int g = 0; g < ch->c.groups; g++)
        if (ch->chosen[g] < ch->c.each && !is_open(ch, ch->chosen[g] * ch->c.groups + g, g))
            draw_among_open(ch, g);
}

/* By group. */
typedef struct {
    float x[ES_LANES], y[ES_LANES], heading_x[ES_LANES], heading_y[ES_LANES];
    int64_t crossings[ES_LANES];
} outcomes;

/* One that has no choice gets its last candidate for now. */
ES_INLINE void take_chosen(const choice *restrict ch, outcomes *restrict o) {
    const es_candidates *c = &ch->c;
    for (int g = 0, groups = c->groups, last = c->each - 1; g < groups; g++) {
        int i = es_min_int(ch->chosen[g], last) * groups + g;
        o->x[g] = c->x[i];
        o->y[g] = c->y[i];
        o->heading_x[g] = c->cos_turn[i];
        o->heading_y[g] = c->sin_turn[i];
    }
    for (int g = 0, groups = c->groups; g < groups; g++) {
        es_vec heading =
            es_rotate((es_vec){c->heading_x[g], c->heading_y[g]}, (es_vec){o->heading_x[g], o->heading_y[g]});
        heading = es_scale(heading, 1.5f - es_length2(heading) / 2); /* back to the length 1 */
        o->heading_x[g] = heading.x;
        o->heading_y[g] = heading.y;
        o->crossings[g] = 0;
    }
}
ES_KERNEL(take_chosen, (const choice *ch, outcomes *o), (ch, o))

static void find_outcomes(const choice *ch, outcomes *o) {
    const es_candidates *c = &ch->c;
    const uint64_t noted = ch->job->habits->noted_crossings;
    take_chosen_on(ch->job->sim->execution.vector, ch, o);
    for (int g = 0; g < c->groups; g++)
        if (ch->chosen[g] == c->each) {
            es_vec heading = es_random_direction(&(es_random){c->key[g] + 2 * ES_GOLDEN});
            o->x[g] = c->from_x[g];
            o->y[g] = c->from_y[g];
            o->heading_x[g] = heading.x;
            o->heading_y[g] = heading.y;
        } else if (noted)
            o->crossings[g] = (int64_t)crossings(ch, ch->chosen[g] * c->groups + g, g, noted);
}

static bool draw_steps(choice *ch) {
    es_sim *sim = ch->job->sim;
    const es_program *kernel = ch->job->habits->kernel;
    es_batch_of_rows batch = es_batch_of(ch->part, ch->c.leaders, ch->c.groups);
    if (!es_evaluate_finding(sim, kernel, &batch) ||
        !es_is_within(sim, kernel, &batch, ES_SHAPE, 1e-6, 1e9, "from 1e-6 to 1e9") ||
        !es_is_within(sim, kernel, &batch, ES_SCALE, 0, 1e9, "from 0 to 1e9 m") ||
        !es_is_within(sim, kernel, &batch, ES_CONCENTRATION, -1e12, 1e12, "from -1e12 to 1e12"))
        return false;
    es_draw_steps(sim, &ch->c,
                  (const double *[]){es_output(kernel, ch->part, ES_SHAPE),
                                     es_output(kernel, ch->part, ES_SCALE),
                                     es_output(kernel, ch->part, ES_CONCENTRATION)});
    return true;
}

static bool choose(choice *ch) {
    if (has_two_legs(ch))
        es_draw_places(ch->job->sim, &ch->c, ch->job->movement->radius);
    else if (!draw_steps(ch))
        return false;
    if (ch->job->habits->selection == NULL)
        memset(ch->scores, 0, sizeof *ch->scores * ch->c.groups * ch->c.each);
    if ((ch->job->habits->selection && !score(ch)) || !check_scores(ch))
        return false;
    draw_on(ch->job->sim->execution.vector, ch, 0, ch->c.groups, 0);
    keep_to_open_ways(ch);
    return true;
}

/* ---- The stage ---- */

ES_INLINE void place(const es_animals *a, int32_t row, es_move move) {
    a->x[row] = move.to.x;
    a->y[row] = move.to.y;
    a->heading_x[row] = move.heading.x;
    a->heading_y[row] = move.heading.y;
    a->crossings[row] = move.crossings;
}

static void carry_out(const choice *ch) {
    const es_animals a = ch->job->sim->animals;
    es_move *postponed = ch->job->postponed;
    outcomes o;
    find_outcomes(ch, &o);
    for (int g = 0, groups = ch->c.groups; g < groups; g++) {
        es_move move = {{o.x[g], o.y[g]}, {o.heading_x[g], o.heading_y[g]}, o.crossings[g]};
        if (postponed)
            postponed[ch->c.leaders[g]] = move;
        else
            place(&a, ch->c.leaders[g], move);
    }
}

static void move_part(void *context, int part, int parts) {
    const job *j = context;
    choice ch;
    ch.job = j;
    ch.part = part;
    ch.c.each = j->movement->candidates;
    es_range share = es_share(j->leaders.count, part, parts);
    int at_once = es_min_int(ES_LANES / 2, ES_MAX_CANDIDATES / ch.c.each);
    for (int32_t first = share.begin; first < share.end; first += at_once) {
        ch.c.leaders = j->leaders.rows + first;
        ch.c.groups = es_min_int(at_once, share.end - first);
        if (!choose(&ch))
            return;
        carry_out(&ch);
    }
}

static es_status move_leaders(es_sim *sim, int species, es_move *postponed) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    job j = {sim, &sim->config.wild[species].movement, habits, es_leaders_of(sim, species), postponed};
    int parts = es_parts_for(sim, (int64_t)j.leaders.count * (j.movement->candidates + 2));
    ES_TRY(j.movement->kind == ES_BY_STEPS ? es_prepare_with(sim, habits->kernel, 0, false, parts) : ES_OK);
    ES_TRY(
        es_refresh_layers(sim, (habits->selected_crossings | habits->noted_crossings) << ES_TERRAIN_RASTERS));
    ES_TRY(habits->selection ? es_prepare_with(sim, habits->selection, ES_GIVEN_COUNT, false, parts) : ES_OK);
    return es_run_finding(sim, parts, move_part, &j);
}

typedef struct {
    const es_animals *animals;
    const int32_t *followers;
} following;

static void follow(void *context, int part, es_range stretch) {
    (void)part;
    const following *f = context;
    const es_animals a = *f->animals;
    for (int32_t i = stretch.begin; i < stretch.end; i++) {
        int32_t leader = a.leader_row[f->followers[i]];
        place(&a, f->followers[i],
              (es_move){
                  es_place_of(&a, leader), {a.heading_x[leader], a.heading_y[leader]}, a.crossings[leader]});
    }
}

static void finish_moves(es_sim *sim, int species, const es_move *postponed) {
    ES_EACH_ROW (leader, postponed ? es_leaders_of(sim, species) : (es_row_span){0})
        place(&sim->animals, leader, postponed[leader]);
    es_row_span followers = es_list_species(sim, species, ES_FOLLOWERS);
    es_run_in_stretches(sim, followers.count, follow, &(following){&sim->animals, followers.rows});
}

/* In the first step of each interval. */
static bool is_due(const es_sim *sim, int species) {
    const es_way_of_life *way = &sim->wildlife.ways[species];
    return way->habits.moves && (es_now(sim) - 1) % way->move_every == 0 &&
           sim->counters.species[species].alive;
}

static bool looks_at_others(const es_habits *habits) {
    return habits->kernel->text.search_count || (habits->selection && habits->selection->text.search_count);
}

/* If any looks at the others, all choose before any moves, so that it sees them where they were. */
es_status es_move_groups(es_sim *sim) {
    bool postpones = false;
    for (int s = 0; s < sim->config.species_count; s++)
        postpones |= is_due(sim, s) && looks_at_others(&sim->wildlife.ways[s].habits);
    if (postpones && !ES_RESERVE(sim->wildlife.moves, (size_t)sim->animals.table.count))
        return es_out_of_memory(sim);
    es_move *postponed = postpones ? sim->wildlife.moves.items : NULL;
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(is_due(sim, s) ? move_leaders(sim, s, postponed) : ES_OK);
    for (int s = 0; s < sim->config.species_count; s++)
        if (is_due(sim, s))
            finish_moves(sim, s, postponed);
    return ES_OK;
}
