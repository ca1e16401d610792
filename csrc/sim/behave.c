/* Senses, decides and moves every animal, a block of rows at a time.
 *
 * Most animals are walking on with nothing new in view, and deciding would change nothing for them.
 * Cheap passes over the whole block prove that, and only the rest take the full decision. */
#include "sim/actor.h"

#include <string.h>

enum { BLOCK = ES_BLOCK, ALL_FOODS = 0xff, PREFETCH_FROM_ROWS = 16384 };

typedef struct {
    int32_t first;
    int count;
    uint8_t may_mate[BLOCK], senses[BLOCK], drive[BLOCK], restless[BLOCK], foods[BLOCK];
    uint32_t tags[BLOCK];
    float stride[BLOCK];
} block;

/* Whether it would go on as it is, if it saw nothing of interest. */
ES_INLINE bool is_settled(const es_animals *a, int32_t row, uint8_t drive, int32_t now) {
    uint8_t state = a->state[row], aim = a->aim[row];
    bool walking = (a->x[row] != a->goal_x[row]) | (a->y[row] != a->goal_y[row]);
    bool waiting = now < a->until[row];
    bool wandering = (aim == ES_AIM_WANDER) & walking & (waiting ^ (state == ES_IDLE));
    bool resting = (aim == ES_AIM_NONE) & (state == ES_IDLE) & waiting;
    bool routing =
        (state == ES_GOING_TO_WATER) & (aim >= ES_AIM_WATER_MEMORY) & (aim < ES_AIM_FOOD_MEMORY) & walking;
    bool at_shore = (aim == ES_AIM_SHORE) & ((state == ES_GOING_TO_WATER) | (state == ES_DRINKING));
    bool eating = (state == ES_EATING) & ((aim == ES_AIM_BUSH) | (aim == ES_AIM_GRASS));
    return (at_shore | eating | routing | ((state == drive) & (wandering | resting))) & !a->sprinting[row];
}

ES_INLINE void triage(const es_sim *sim, block *restrict b) {
    const es_animals a = sim->animals;
    const int32_t first = b->first, count = b->count, now = es_now(sim);
    const float dt = sim->dt;
    ES_INDEPENDENT
    for (int i = 0; i < count; i++) {
        uint8_t drive = es_drive(&a, first + i, b->may_mate[i] != 0);
        b->drive[i] = drive;
        b->restless[i] = !is_settled(&a, first + i, drive, now);
        b->stride[i] = a.speed[first + i] * dt;
    }
}
ES_KERNEL(triage, (const es_sim *sim, block *b), (sim, b))

static void apply_timers(const es_sim *sim, block *b) {
    const es_animals *a = &sim->animals;
    memset(b->may_mate, 1, BLOCK);
    memset(b->senses, 1, BLOCK);
    for (int i = 0; a->mates_from && i < b->count; i++)
        b->may_mate[i] = es_now(sim) >= a->mates_from[b->first + i];
    /* One that is closing on a target keeps watching it, or sensing less would mean catching less. */
    for (int32_t i = 0, row = b->first; !sim->all_sense_always && i < b->count; i++, row++)
        b->senses[i] = a->aim[row] == ES_AIM_TARGET ||
                       (a->id[row] + es_now(sim)) % es_species_of(sim, row)->sense_every == 0;
}

static void glance(const es_sim *sim, const block *b, const es_subset *rows, const es_index *index,
                   uint32_t *tags) {
    const es_animals *a = &sim->animals;
    float x[BLOCK], y[BLOCK], vision[BLOCK];
    if (rows->count <= 0)
        return;
    for (int k = 0; k < rows->count; k++) {
        int32_t row = b->first + rows->index[k];
        x[k] = a->x[row];
        y[k] = a->y[row];
        vision[k] = a->vision[row];
    }
    es_grid_glance(&index->grid, rows->count, x, y, vision, tags);
}

/* Those who flee will search in any case, so in a panic it pays to leave them out. */
static void glance_at_animals(const es_sim *sim, block *b) {
    const es_animals *a = &sim->animals;
    es_subset rows;
    es_subset_equal(&rows, a->state + b->first, ES_FLEEING, b->count, sim->execution.vector);
    if (sim->all_sense_always && 4 * rows.count < b->count) {
        es_grid_glance(&sim->animal_index.grid, b->count, a->x + b->first, a->y + b->first,
                       a->vision + b->first, b->tags);
        return;
    }
    rows.count = 0;
    for (int i = 0; i < b->count; i++) {
        es_subset_add_if(&rows, i, b->senses[i] & (a->state[b->first + i] != ES_FLEEING));
        b->tags[i] = b->senses[i] ? UINT32_MAX : 0;
    }
    uint32_t tags[BLOCK];
    glance(sim, b, &rows, &sim->animal_index, tags);
    for (int k = 0; k < rows.count; k++)
        b->tags[rows.index[k]] = tags[k];
}

ES_INLINE uint32_t edible_tags(const es_sim *sim, int species, es_food food) {
    const es_species *s = &sim->config.species[species];
    return food == ES_FOOD_BERRIES  ? s->eats_berries
           : food == ES_FOOD_CARROT ? s->eats_carrots
                                    : sim->traits[species].carrion_tags;
}

ES_INLINE void glance_at_food(const es_sim *sim, block *b, const es_subset *hungry, es_food food,
                              const es_index *index) {
    const uint8_t *species = sim->animals.species + b->first;
    es_subset eaters = {.count = 0};
    uint32_t tags[BLOCK];
    for (int k = 0; k < hungry->count && index->grid.count; k++)
        es_subset_add_if(&eaters, hungry->index[k], edible_tags(sim, species[hungry->index[k]], food) != 0);
    glance(sim, b, &eaters, index, tags);
    for (int k = 0; k < eaters.count; k++) {
        int i = eaters.index[k];
        bool seen = tags[k] & edible_tags(sim, species[i], food);
        b->foods[i] |= seen << food;
        b->restless[i] |= seen;
    }
}

static void glance_at_foods(const es_sim *sim, block *b) {
    es_subset driven, hungry = {.count = 0};
    memset(b->foods, ALL_FOODS, BLOCK);
    es_subset_equal(&driven, b->drive, ES_LOOKING_FOR_FOOD, b->count, sim->execution.vector);
    for (int k = 0; k < driven.count; k++) {
        int i = driven.index[k];
        bool looks = b->senses[i] & (sim->animals.state[b->first + i] != ES_EATING) &
                     (sim->animals.state[b->first + i] != ES_FLEEING);
        b->foods[i] = looks ? 0 : ALL_FOODS;
        es_subset_add_if(&hungry, i, looks);
    }
    glance_at_food(sim, b, &hungry, ES_FOOD_BERRIES, &sim->bush_index);
    glance_at_food(sim, b, &hungry, ES_FOOD_CARROT, &sim->carrot_index);
    glance_at_food(sim, b, &hungry, ES_FOOD_CARCASS, &sim->carcass_index);
}

/* One who walks straight at a shore has it in mind already. */
static void notice_shores(const es_sim *sim, block *b) {
    es_subset due, rows = {.count = 0};
    es_subset_negative(&due, sim->animals.shore_leeway + b->first, b->count, sim->execution.vector);
    for (int k = 0; k < due.count; k++)
        es_subset_add_if(&rows, due.index[k],
                         b->senses[due.index[k]] &
                             (sim->animals.aim[b->first + due.index[k]] != ES_AIM_SHORE));
    es_notice_shores(sim, b->first, &rows, b->restless);
}

static void eat_on(const es_sim *sim, es_worker *worker, block *b) {
    es_subset rows;
    es_subset_equal(&rows, sim->animals.state + b->first, ES_EATING, b->count, sim->execution.vector);
    for (int k = 0; k < rows.count; k++) {
        int i = rows.index[k];
        b->restless[i] = b->restless[i] || !es_keep_eating(sim, worker, b->first + i);
        b->stride[i] *= b->restless[i];
    }
}

static void find_restless(const es_sim *sim, es_worker *worker, block *b) {
    const uint8_t *species = sim->animals.species + b->first, *sex = sim->animals.sex + b->first;
    notice_shores(sim, b);
    glance_at_animals(sim, b);
    glance_at_foods(sim, b);
    for (int i = 0, count = b->count; i < count; i++)
        b->restless[i] |= (b->tags[i] & sim->traits[species[i]].interest[b->drive[i]][sex[i]]) != 0;
    eat_on(sim, worker, b);
}

/* The slow way, with which tests prove the shortcuts exact. */
static void stir_everyone(const es_sim *sim, block *b) {
    for (int i = 0; i < b->count; i++) {
        b->restless[i] = true;
        b->tags[i] = UINT32_MAX;
        b->foods[i] = ALL_FOODS;
        sim->animals.leeway[b->first + i] = sim->animals.shore_leeway[b->first + i] = -1;
    }
    notice_shores(sim, b);
}

static void decide_rows(const es_sim *sim, es_worker *worker, block *b, const es_subset *rows) {
    const es_animals *a = &sim->animals;
    for (int k = 0; k < rows->count; k++) {
        int32_t row = b->first + rows->index[k];
        es_prefetch(a->id + row);
        es_prefetch(a->stamina + row);
        if (a->leeway[row] < a->vision[row])
            es_prefetch_gaps(sim->terrain, es_place_of(a, row), sim->terrain->obstacle_gap, 1);
    }
    for (int k = 0; k < rows->count; k++) {
        int32_t i = rows->index[k], row = b->first + i;
        es_actor self = {.sim = sim,
                         .animals = a,
                         .worker = worker,
                         .species = es_species_of(sim, row),
                         .traits = &sim->traits[a->species[row]],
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
static void drink_rows(const es_sim *sim, const block *b) {
    es_subset rows;
    es_subset_equal(&rows, sim->animals.aim + b->first, ES_AIM_SHORE, b->count, sim->execution.vector);
    for (int k = 0; k < rows.count; k++)
        es_drink(sim, b->first + rows.index[k]);
}

/* Rows, grids and food all run from south to north, so what a later block will search can be guessed. */
static void prefetch_ahead(const es_sim *sim, const block *b) {
    const es_grid *grid = &sim->animal_index.grid;
    if (grid->count < PREFETCH_FROM_ROWS)
        return;
    float from = (float)(b->first + 4 * BLOCK) / (float)grid->count + 4 / (float)grid->strips;
    float to = from + (float)b->count / (float)grid->count;
    es_grid_prefetch(grid, from, to);
    es_grid_prefetch(&sim->bush_index.grid, from, to);
    es_grid_prefetch(&sim->carcass_index.grid, from, to);
}

static void behave_block(const es_sim *sim, es_worker *worker, int32_t first, int count) {
    block b;
    b.first = first;
    b.count = count;
    size_t earlier_meals = worker->meals.count;
    prefetch_ahead(sim, &b);
    apply_timers(sim, &b);
    triage_on(sim->execution.vector, sim, &b);
    if (sim->execution.shortcuts)
        find_restless(sim, worker, &b);
    else
        stir_everyone(sim, &b);
    es_subset deciders;
    es_subset_equal(&deciders, b.restless, true, count, sim->execution.vector);
    decide_rows(sim, worker, &b, &deciders);
    es_flee(sim, first, count, b.stride);
    es_move_rows(sim, first, count, b.stride);
    drink_rows(sim, &b);
    es_keep_touching_food(sim, &worker->meals, earlier_meals);
}

/* Bands of the world differ in work, and cores in speed, so one who has finished helps the others.
 * Who takes a block decides only which list holds its claims, and lots put those in order. */
static void behave_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    es_worker *worker = &sim->workers[part];
    worker->attacks.count = worker->matings.count = worker->meals.count = 0;
    for (int turn = 0; turn < parts; turn++) {
        int owner = (part + turn) % parts;
        int32_t first, end = es_share(sim->animals.table.count, owner, parts).end;
        while ((first = atomic_fetch_add(&sim->workers[owner].next_row, BLOCK)) < end)
            behave_block(sim, worker, first, es_min_int(BLOCK, end - first));
    }
}

void es_behave(es_sim *sim) {
    for (int part = 0; part < sim->parts; part++)
        sim->workers[part].next_row = es_share(sim->animals.table.count, part, sim->parts).begin;
    es_parallel(sim->parts, behave_part, sim);
}
