#include "sim/wildlife/move.h"

#include "core/elementary.h"
#include "sim/formulas/layers.h"
#include "sim/formulas/queries.h"
#include "sim/formulas/scope.h"
#include "sim/wildlife/candidates.h"
#include "sim/wildlife/choices.h"
#include "sim/wildlife/paths.h"

#include <float.h>
#include <string.h>

typedef struct {
    es_sim *sim;
    const es_movement *movement;
    const es_habits *habits;
    es_some leaders;
} job;

/* Some groups' candidates, their values of `selection`, and the weights from those. */
typedef struct {
    const job *job;
    int part;
    es_candidates c;
    double scores[ES_MAX_CANDIDATES], weights[ES_MAX_CANDIDATES];
} choice;

static es_vec end_of(const es_candidates *c, int i) {
    return (es_vec){c->x[i], c->y[i]};
}

static bool has_two_legs(const choice *ch) {
    return ch->job->movement->kind == ES_BY_RESOURCE;
}

static bool is_open(const choice *ch, int i) {
    const es_terrain *terrain = ch->job->sim->terrain;
    const es_candidates *c = &ch->c;
    bool swims = ch->job->movement->swims;
    int g = i / c->each;
    return (!has_two_legs(ch) || es_path_is_open(terrain, c->from[g], c->through[g], swims)) &&
           ((has_two_legs(ch) && i == g * c->each) ||
            es_path_is_open(terrain, c->through[g], end_of(c, i), swims));
}

/* To stay is to cross nothing. */
static uint64_t crossings(const choice *ch, int i, uint64_t layers) {
    const es_candidates *c = &ch->c;
    if (layers == 0 || (has_two_legs(ch) && i % c->each == 0))
        return 0;
    es_vec from = c->from[i / c->each], through = c->through[i / c->each];
    uint64_t found = has_two_legs(ch) ? es_crossings(ch->job->sim, from, through, layers) : 0;
    return found | es_crossings(ch->job->sim, through, end_of(c, i), layers & ~found);
}

/* ---- Scores ---- */

/* A block of candidates, as a program takes it. */
typedef struct {
    int32_t rows[ES_LANES];
    double x[ES_LANES], y[ES_LANES], crosses[ES_LANES], number[ES_LANES];
    const double *given[ES_GIVEN_COUNT];
} block;

static void fill_block(const choice *ch, int first, int count, block *b) {
    const es_candidates *c = &ch->c;
    for (int i = 0, g = first / c->each, k = first % c->each; i < count; g++, k = 0)
        for (; k < c->each && i < count; k++, i++) {
            b->rows[i] = c->leaders[g];
            b->number[i] = k;
        }
    for (int i = 0; i < count; i++) {
        b->x[i] = c->x[first + i];
        b->y[i] = c->y[first + i];
        b->crosses[i] = 0;
    }
    for (int i = 0; ch->job->habits->selected_crossings && i < count; i++)
        b->crosses[i] = (double)crossings(ch, first + i, ch->job->habits->selected_crossings);
    b->given[ES_GIVEN_X] = b->x;
    b->given[ES_GIVEN_Y] = b->y;
    b->given[ES_GIVEN_STEP_LENGTH] = c->length + first;
    b->given[ES_GIVEN_COS_TURN] = c->cos_turn + first;
    b->given[ES_GIVEN_CROSSES] = b->crosses;
    b->given[ES_GIVEN_CANDIDATE] = b->number;
}

static bool refuse(const choice *ch, const block *b, int lane, int32_t output, double value) {
    es_findings *findings = &ch->job->sim->wildlife.findings[ch->part];
    findings->fault = (es_fault){ch->job->habits->selection, b->rows[lane], output, .value = value};
    for (int i = 0; i < ES_GIVEN_COUNT; i++)
        findings->fault.given[i] = b->given[i][lane];
    findings->reason = "less than infinity";
    return false;
}

/* A layer may lack values where nobody can go, so a bad score counts only on an open way. */
static bool score_block(choice *ch, int first, int count) {
    const es_program *selection = ch->job->habits->selection;
    block b;
    fill_block(ch, first, count, &b);
    int lane = es_evaluate_batch(
        selection, &(es_batch_of_rows){.part = ch->part, .count = count, .rows = b.rows, .given = b.given});
    if (lane >= 0)
        return refuse(ch, &b, lane, -1, 0);
    const double *scores = es_output(selection, ch->part, 0);
    for (int i = 0; i < count; i++) {
        if (!(scores[i] < INFINITY) && is_open(ch, first + i))
            return refuse(ch, &b, i, 0, scores[i]);
        ch->scores[first + i] = scores[i] < INFINITY ? scores[i] : -INFINITY;
    }
    return true;
}

static bool score(choice *ch) {
    int count = ch->c.groups * ch->c.each;
    if (ch->job->habits->selection == NULL)
        memset(ch->scores, 0, count * sizeof *ch->scores);
    for (int first = 0; ch->job->habits->selection && first < count; first += ES_LANES)
        if (!score_block(ch, first, es_min_int(ES_LANES, count - first)))
            return false;
    return true;
}

/* ---- The choice ---- */

/* Relative to each group's best, so that none overflows. */
static void weigh(choice *ch, es_range groups) {
    double relative[ES_MAX_CANDIDATES];
    int each = ch->c.each, first = groups.begin * each;
    for (int g = groups.begin; g < groups.end; g++) {
        double best = -DBL_MAX;
        for (int i = g * each; i < (g + 1) * each; i++)
            best = ch->scores[i] > best ? ch->scores[i] : best;
        for (int i = g * each; i < (g + 1) * each; i++)
            relative[i] = ch->scores[i] - best;
    }
    es_exps(ch->job->sim->execution.vector, groups.end * each - first, relative + first, ch->weights + first);
}

/* -1 if none has any weight. It uses the weights up. */
static int draw(choice *ch, int g) {
    double *weights = ch->weights + (size_t)g * ch->c.each, total = 0;
    for (int k = 0; k < ch->c.each; k++)
        weights[k] = total += weights[k];
    double point = es_fine_uniform(&ch->c.random[g]) * total;
    int passed = 0;
    for (int k = 0; k < ch->c.each; k++)
        passed += weights[k] <= point;
    return passed < ch->c.each ? g * ch->c.each + passed : -1;
}

/* Most ways are open, so only a chosen one is tested. If it is not, the draw is repeated among those that
 * are, which gives each the same chance as if the others had had no weight from the start. */
static int choose(choice *ch, int g) {
    int chosen = draw(ch, g);
    if (chosen < 0 || is_open(ch, chosen))
        return chosen;
    for (int i = g * ch->c.each; i < (g + 1) * ch->c.each; i++)
        if (i == chosen || !is_open(ch, i))
            ch->scores[i] = -INFINITY;
    weigh(ch, (es_range){g, g + 1});
    return draw(ch, g);
}

static es_move move_of(choice *ch, int g) {
    int i = choose(ch, g);
    if (i < 0)
        return (es_move){ch->c.from[g], es_random_direction(&ch->c.random[g]), 0};
    es_vec heading = {ch->c.east[i], ch->c.north[i]};
    return (es_move){end_of(&ch->c, i),
                     es_scale(heading, 1.5f - es_length2(heading) / 2), /* back to length 1 */
                     (int64_t)crossings(ch, i, ch->job->habits->noted_crossings)};
}

static void draw_candidates(choice *ch, int32_t first) {
    const es_sim *sim = ch->job->sim;
    ch->c.leaders = ch->job->leaders.rows + first;
    if (has_two_legs(ch))
        es_draw_places(sim, &ch->c, ch->job->movement->radius);
    else
        es_draw_steps(sim, &ch->c,
                      (const double *[]){es_selected_values(sim, ES_SHAPE) + first,
                                         es_selected_values(sim, ES_SCALE) + first,
                                         es_selected_values(sim, ES_CONCENTRATION) + first});
}

static void choose_part(void *context, int part, int parts) {
    choice ch;
    ch.job = context;
    ch.part = part;
    ch.c.each = ch.job->movement->candidates;
    const es_sim *sim = ch.job->sim;
    es_range share = es_share(ch.job->leaders.count, part, parts);
    int at_once = es_min_int(ES_LANES, es_max_int(2 * ES_LANES / ch.c.each, 1));
    for (int32_t first = share.begin; first < share.end; first += at_once) {
        ch.c.groups = es_min_int(at_once, share.end - first);
        draw_candidates(&ch, first);
        if (!score(&ch))
            return;
        weigh(&ch, (es_range){0, ch.c.groups});
        for (int g = 0; g < ch.c.groups; g++)
            sim->wildlife.moves.items[sim->animals.group_place[ch.c.leaders[g]]] = move_of(&ch, g);
    }
}

/* ---- The stage ---- */

static es_status compute_kernels(es_sim *sim, es_program *kernel, es_some leaders) {
    ES_TRY(es_compute(sim, kernel, leaders));
    ES_TRY(es_check_selected(sim, kernel, ES_SHAPE, 1e-6, 1e9, "from 1e-6 to 1e9"));
    ES_TRY(es_check_selected(sim, kernel, ES_SCALE, 0, 1e9, "from 0 to 1e9 m"));
    return es_check_selected(sim, kernel, ES_CONCENTRATION, -1e12, 1e12, "from -1e12 to 1e12");
}

static es_status choose_moves(es_sim *sim, int species) {
    const es_habits *habits = &sim->wildlife.ways[species].habits;
    job j = {sim, &sim->config.wild[species].movement, habits, es_leaders_of(sim, species)};
    int parts = es_parts_for(sim, (int64_t)j.leaders.count * j.movement->candidates);
    ES_TRY(j.movement->kind == ES_BY_STEPS ? compute_kernels(sim, habits->kernel, j.leaders) : ES_OK);
    ES_TRY(
        es_refresh_layers(sim, (habits->selected_crossings | habits->noted_crossings) << ES_TERRAIN_RASTERS));
    ES_TRY(habits->selection ? es_prepare_with(sim, habits->selection, ES_GIVEN_COUNT, false, parts) : ES_OK);
    return es_run_finding(sim, parts, choose_part, &j);
}

static void carry_out(const es_sim *sim, es_some animals) {
    const es_animals a = sim->animals;
    ES_EACH_ROW (row, animals) {
        es_move move = sim->wildlife.moves.items[a.group_place[row]];
        a.x[row] = move.to.x;
        a.y[row] = move.to.y;
        a.heading_x[row] = move.heading.x;
        a.heading_y[row] = move.heading.y;
        a.crossings[row] = move.crossings;
    }
}

/* In the first step of each interval. */
static bool is_due(const es_sim *sim, int species) {
    const es_way_of_life *way = &sim->wildlife.ways[species];
    return way->habits.moves && (es_now(sim) - 1) % way->move_every == 0 &&
           sim->counters.species[species].alive;
}

/* All choose before any moves, so that each sees the others where they were. */
es_status es_move_groups(es_sim *sim) {
    if (!ES_RESERVE(sim->wildlife.moves, sim->wildlife.roster.groups.count))
        return es_out_of_memory(sim);
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(is_due(sim, s) ? choose_moves(sim, s) : ES_OK);
    for (int s = 0; s < sim->config.species_count; s++)
        if (is_due(sim, s))
            carry_out(sim, es_animals_of(sim, s));
    return ES_OK;
}
