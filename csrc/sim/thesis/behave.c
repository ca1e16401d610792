#include "sim/thesis/behave.h"

#include "sim/thesis/contacts.h"
#include "sim/thesis/decide.h"
#include "sim/thesis/flight.h"
#include "sim/thesis/meals.h"
#include "sim/thesis/memory.h"
#include "sim/thesis/move.h"
#include "sim/thesis/senses.h"

#include <string.h>

enum { PREFETCH_FROM_ROWS = 16384 };

static void apply_timers(const es_sim *sim, es_block *b) {
    const es_animals *a = &sim->animals;
    memset(b->may_mate, 1, ES_BLOCK);
    memset(b->senses, 1, ES_BLOCK);
    for (int i = 0; a->mates_from && i < b->count; i++)
        b->may_mate[i] = es_now(sim) >= a->mates_from[b->first + i];
    /* One that is closing on a target keeps watching it, or sensing less would mean catching less. */
    for (int32_t i = 0, row = b->first; !sim->thesis.all_sense_always && i < b->count; i++, row++)
        b->senses[i] = a->aim[row] == ES_AIM_TARGET ||
                       (a->id[row] + es_now(sim)) % es_species_of(sim, row)->sense_every == 0;
}

static void take_shortcuts(const es_sim *sim, es_worker *worker, es_block *b) {
    es_notice_shores(sim, b);
    es_scan_animals(sim, b);
    es_scan_foods(sim, b);
    es_heed_scans(sim, worker, b);
}

/* The slow way, with which tests prove the shortcuts exact. */
static void let_all_decide(const es_sim *sim, es_block *b) {
    for (int i = 0; i < b->count; i++) {
        b->must_decide[i] = true;
        b->tags[i] = UINT32_MAX;
        b->foods[i] = ES_ALL_FOODS;
        sim->animals.clearance[b->first + i] = sim->animals.shore_clearance[b->first + i] = -1;
    }
    es_notice_shores(sim, b);
}

static void decide_rows(const es_sim *sim, es_worker *worker, es_block *b, const es_subset *rows) {
    const es_animals *a = &sim->animals;
    for (int k = 0; k < rows->count; k++) {
        int32_t row = b->first + rows->index[k];
        es_prefetch(a->id + row);
        es_prefetch(a->stamina + row);
        if (a->clearance[row] < a->vision[row])
            es_prefetch_gaps(sim->terrain, es_place_of(a, row), sim->terrain->obstacle_gap, 1);
    }
    for (int k = 0; k < rows->count; k++) {
        int32_t i = rows->index[k], row = b->first + i;
        es_actor self = {.sim = sim,
                         .animals = a,
                         .worker = worker,
                         .species = es_species_of(sim, row),
                         .traits = &sim->thesis.traits[a->species[row]],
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

/* Water is never contested, so drinking need not wait until all have moved. */
static void drink_rows(const es_sim *sim, const es_block *b) {
    es_subset rows;
    es_subset_equal(&rows, sim->animals.aim + b->first, ES_AIM_SHORE, b->count, sim->execution.vector);
    for (int k = 0; k < rows.count; k++)
        es_drink(sim, b->first + rows.index[k]);
}

/* Rows, grids and food all run from south to north, so what a later block will search can be guessed. */
static void prefetch_ahead(const es_sim *sim, const es_block *b) {
    const es_grid *grid = &sim->thesis.animal_index.grid;
    if (grid->count < PREFETCH_FROM_ROWS)
        return;
    float from = (float)(b->first + 4 * ES_BLOCK) / (float)grid->count + 4 / (float)grid->strips;
    float to = from + (float)b->count / (float)grid->count;
    es_grid_prefetch(grid, from, to);
    es_grid_prefetch(&sim->thesis.bush_index.grid, from, to);
    es_grid_prefetch(&sim->thesis.carcass_index.grid, from, to);
}

static void behave_block(const es_sim *sim, es_worker *worker, int32_t first, int count) {
    es_block b;
    b.first = first;
    b.count = count;
    size_t earlier_meals = worker->meals.count;
    prefetch_ahead(sim, &b);
    apply_timers(sim, &b);
    es_forecast_decisions(sim, &b);
    if (sim->execution.shortcuts)
        take_shortcuts(sim, worker, &b);
    else
        let_all_decide(sim, &b);
    es_subset deciders;
    es_subset_equal(&deciders, b.must_decide, true, count, sim->execution.vector);
    decide_rows(sim, worker, &b, &deciders);
    es_flee(sim, first, count, b.stride);
    es_move_rows(sim, first, count, b.stride);
    drink_rows(sim, &b);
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
