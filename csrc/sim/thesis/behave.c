#include "sim/thesis/behave.h"

#include "sim/thesis/contacts.h"
#include "sim/thesis/decide.h"
#include "sim/thesis/flight.h"
#include "sim/thesis/meals.h"
#include "sim/thesis/memory.h"
#include "sim/thesis/move.h"
#include "sim/thesis/senses.h"

#include <string.h>

enum { PREFETCH_FROM_ROWS = 16384, DECIDERS_AHEAD = 4, FLOATS_A_LINE = 16 };

static void apply_timers(const es_sim *sim, es_block *b) {
    const es_animals *a = &sim->animals;
    memcpy(b->drive, sim->thesis.encounters.drive + b->first, b->count);
    memset(b->senses, 1, ES_BLOCK);
    for (int i = 0; a->mates_from && i < b->count; i++)
        if (b->drive[i] == ES_LOOKING_FOR_MATE && es_now(sim) < a->mates_from[b->first + i])
            b->drive[i] = ES_IDLE;
    /* One that is closing on a target keeps watching it, or sensing less would mean catching less. */
    for (int32_t i = 0, row = b->first; !sim->thesis.all_sense_always && i < b->count; i++, row++)
        b->senses[i] = a->aim[row] == ES_AIM_TARGET ||
                       (a->id[row] + es_now(sim)) % es_species_of(sim, row)->sense_every == 0;
}

/* Rows, grids and food all run from south to north, so what a later block will search can be guessed. */
static void prefetch_grid(const es_sim *sim, const es_block *b, const es_grid *grid) {
    float rows = (float)sim->animals.table.count;
    if (rows < PREFETCH_FROM_ROWS || grid->count == 0)
        return;
    float from = (float)(b->first + 2 * ES_BLOCK) / rows + 3 / (float)grid->strips;
    es_grid_prefetch(grid, from, from + (float)b->count / rows);
}

/* The order leaves time between asking for memory and reading it. */
static void take_shortcuts(const es_sim *sim, es_worker *worker, es_block *b) {
    es_shore_lookers lookers;
    es_pick_shore_lookers(sim, b, &lookers);
    es_forecast_decisions(sim, b);
    es_scan_animals(sim, b);
    prefetch_grid(sim, b, &sim->thesis.animal_index.grid);
    es_plan_surveys(sim, b, &lookers);
    es_scan_foods(sim, b);
    prefetch_grid(sim, b, &sim->thesis.bush_index.grid);
    es_notice_shores(sim, b, &lookers);
    prefetch_grid(sim, b, &sim->thesis.carcass_index.grid);
    es_bid_for_meals(sim, worker, b);
}

/* The slow way, with which tests prove the shortcuts exact. */
static void let_all_decide(const es_sim *sim, es_block *b) {
    es_forecast_decisions(sim, b);
    for (int i = 0; i < b->count; i++) {
        b->must_decide[i] = true;
        b->tags[i] = UINT32_MAX;
        b->foods[i] = ES_ALL_FOODS;
        sim->animals.clearance[b->first + i] = sim->animals.shore_clearance[b->first + i] = -1;
    }
    es_shore_lookers lookers;
    es_pick_shore_lookers(sim, b, &lookers);
    es_plan_surveys(sim, b, &lookers);
    es_notice_shores(sim, b, &lookers);
}

/* One who has room to spare will not read the terrain. A corner stands in for its place, to save a branch. */
static inline void prefetch_decider(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    es_prefetch(a->id + row);
    es_prefetch(a->stamina + row);
    es_prefetch_gaps(sim->terrain,
                     es_scale(es_place_of(a, row), es_select(a->clearance[row] < a->vision[row], 1, 0)));
}

/* Of each column that a block reads throughout, the line with this row. */
static inline void prefetch_row(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    const es_encounters *e = &sim->thesis.encounters;
#define PREFETCH(column) es_prefetch((column) + row)
    PREFETCH(a->x), PREFETCH(a->y), PREFETCH(a->goal_x), PREFETCH(a->goal_y), PREFETCH(a->heading_x);
    PREFETCH(a->heading_y), PREFETCH(a->pace), PREFETCH(a->speed), PREFETCH(a->vision), PREFETCH(a->until);
    PREFETCH(a->clearance), PREFETCH(a->shore_clearance), PREFETCH(a->thirst), PREFETCH(a->state);
    PREFETCH(a->aim), PREFETCH(a->species), PREFETCH(a->sex), PREFETCH(a->sprinting), PREFETCH(e->drive);
    PREFETCH(e->involved);
}

/* Deciding is the slowest part of a block, so the next block loads meanwhile, a little at a time. */
static void decide_rows(const es_sim *sim, es_worker *worker, es_block *b, const es_subset *rows) {
    const es_animals *a = &sim->animals;
    int32_t next = b->first + ES_BLOCK,
            end = a->table.count < PREFETCH_FROM_ROWS ? 0 : es_min_int(next + ES_BLOCK, a->table.count);
    for (int k = 0; k < es_min_int(DECIDERS_AHEAD, rows->count); k++)
        prefetch_decider(sim, b->first + rows->index[k]);
    for (int k = 0; k < rows->count; k++, next += FLOATS_A_LINE) {
        if (k + DECIDERS_AHEAD < rows->count)
            prefetch_decider(sim, b->first + rows->index[k + DECIDERS_AHEAD]);
        if (next < end)
            prefetch_row(sim, next);
        int32_t i = rows->index[k], row = b->first + i;
        es_actor self = {.sim = sim,
                         .animals = a,
                         .worker = worker,
                         .species = es_species_of(sim, row),
                         .watchlist = &sim->thesis.watchlists[a->species[row]],
                         .row = row,
                         .at = es_place_of(a, row),
                         .vision = a->vision[row],
                         .drive = b->drive[i],
                         .tags = b->tags[i],
                         .foods = b->foods[i],
                         .stride = b->stride[i]};
        if (b->senses[i])
            es_decide(&self);
        else
            es_carry_on(&self);
        b->stride[i] = self.stride;
    }
}

static void behave_block(const es_sim *sim, es_worker *worker, int32_t first, int count) {
    es_block b;
    b.first = first;
    b.count = count;
    apply_timers(sim, &b);
    if (sim->execution.shortcuts)
        take_shortcuts(sim, worker, &b);
    else
        let_all_decide(sim, &b);
    size_t earlier_meals = worker->meals.count; /* those of eaters hold in any case */
    es_subset deciders;
    es_subset_equal(&deciders, b.must_decide, true, count, sim->execution.vector);
    decide_rows(sim, worker, &b, &deciders);
    es_flee(sim, first, count, b.stride);
    es_move_rows(sim, first, count, b.stride);
    es_drink_rows(sim, first, count);
    es_keep_touching_food(sim, &worker->meals, earlier_meals);
}

/* Bands of the world differ in work, and cores in speed, so one who has finished helps the others.
 * Who takes a block decides only which list holds its claims, and priorities put those in order. */
static void behave_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    es_worker *worker = &sim->workers[part];
    worker->attacks.count = worker->matings.count = worker->meals.count = 0;
    for (int turn = 0; turn < parts; turn++) {
        int owner = (part + turn) % parts;
        int32_t first, end = es_share(sim->animals.table.count, owner, parts).end;
        while ((first = atomic_fetch_add(&sim->workers[owner].next_row, ES_BLOCK)) < end)
            behave_block(sim, worker, first, es_min_int(ES_BLOCK, end - first));
    }
}

es_status es_behave(es_sim *sim) {
    for (int part = 0; part < sim->parts; part++)
        sim->workers[part].next_row = es_share(sim->animals.table.count, part, sim->parts).begin;
    es_parallel(sim->parts, behave_part, sim);
    return ES_OK;
}
