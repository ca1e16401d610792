#include "sim/thesis/meals.h"

#include "sim/claims.h"
#include "sim/events.h"
#include "sim/thesis/bodies.h"
#include "sim/thesis/food.h"
#include "sim/thesis/memory.h"

#include <string.h>

enum { MEALS_AHEAD = 16 };

static void drink(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    a->state[row] = ES_DRINKING;
    a->thirst[row] = es_max(a->thirst[row] - sim->config.rules.drink_rate * sim->dt, 0);
    es_stand(a, row, a->thirst[row] > 0 ? ES_AIM_SHORE : ES_AIM_NONE);
}

void es_drink_rows(const es_sim *sim, int32_t first, int count) {
    const es_animals *a = &sim->animals;
    es_subset bound, arrived = {.count = 0};
    es_subset_equal(&bound, a->aim + first, ES_AIM_SHORE, count, sim->execution.vector);
    for (int k = 0; k < bound.count; k++) {
        int32_t row = first + bound.index[k];
        float reach = es_species_of(sim, row)->reach;
        es_subset_add_if(&arrived, bound.index[k],
                         es_distance2(es_place_of(a, row), (es_vec){a->goal_x[row], a->goal_y[row]}) <=
                             reach * reach);
    }
    for (int k = 0; k < arrived.count; k++)
        drink(sim, first + arrived.index[k]);
}

/* The bush with berries that stands on a spot, or -1. Of two that share it, the lower id. */
static int32_t bush_at(const es_sim *sim, es_vec at) {
    const es_grid *grid = &sim->thesis.bush_index.grid;
    int32_t entry = es_grid_entry_at(grid, at, ES_STOCKED, sim->bushes.id);
    return entry < 0 ? -1 : grid->row[entry];
}

bool es_keep_eating(const es_sim *sim, es_worker *worker, int32_t row) {
    const es_animals *a = &sim->animals;
    es_claim claim = {.row = row, .target = -1, .food = ES_FOOD_GRASS};
    if (a->aim[row] == ES_AIM_BUSH)
        claim = (es_claim){.row = row,
                           .target = bush_at(sim, (es_vec){a->goal_x[row], a->goal_y[row]}),
                           .food = ES_FOOD_BERRIES};
    else if (a->aim[row] == ES_AIM_GRASS)
        claim.target = sim->grass.table.count ? es_grass_patch(sim, es_place_of(a, row)) : row;
    if (claim.target >= 0)
        ES_NOTE(worker, meals, claim);
    return claim.target >= 0;
}

float es_devour(es_sim *sim, int32_t row, double *stock) {
    float *hunger = &sim->animals.hunger[row];
    double eaten = *hunger < *stock ? *hunger : *stock;
    *stock -= eaten;
    *hunger = (float)(*hunger - eaten);
    return (float)eaten;
}

static float mouthful(const es_sim *sim, int32_t row) {
    return es_min(sim->config.rules.eat_rate * sim->dt, sim->animals.hunger[row]);
}

/* Only this bush's own entry is written, since other workers serve its neighbours. */
static void mark_empty(const es_sim *sim, int32_t bush) {
    const es_grid *grid = &sim->thesis.bush_index.grid;
    int32_t entry =
        grid->start[es_grid_window(grid, (es_vec){sim->bushes.x[bush], sim->bushes.y[bush]}, 0).first];
    while (grid->row[entry] != bush)
        entry++;
    grid->tag[entry] = ES_EMPTY;
}

static void eat_berries(es_sim *sim, es_worker *worker, es_claim claim) {
    const es_animals *a = &sim->animals;
    float *berries = &sim->bushes.berries[claim.target], worth = sim->config.bushes.berry_value;
    float stock = *berries * worth, eaten = es_min(mouthful(sim, claim.row), stock);
    *berries = eaten < stock ? es_max(*berries - eaten / worth, 0) : 0;
    if (*berries <= 0)
        mark_empty(sim, claim.target);
    a->hunger[claim.row] -= eaten;
    if (a->aim[claim.row] != ES_AIM_BUSH)
        es_remember_food(sim, claim.row, (es_vec){a->goal_x[claim.row], a->goal_y[claim.row]});
    a->aim[claim.row] = ES_AIM_BUSH;
    es_log_feeding(sim, worker, claim.row, ES_FOOD_BERRIES, sim->bushes.id[claim.target], eaten);
}

static void graze(es_sim *sim, es_worker *worker, es_claim claim) {
    const es_animals *a = &sim->animals;
    bool finite = sim->grass.table.count > 0;
    float eaten = es_min(mouthful(sim, claim.row), a->bout[claim.row]);
    if (finite) {
        eaten = es_min(eaten, sim->grass.amount[claim.target]);
        sim->grass.amount[claim.target] -= eaten;
    }
    a->hunger[claim.row] -= eaten;
    a->bout[claim.row] -= eaten;
    es_log_feeding(sim, worker, claim.row, ES_FOOD_GRASS, finite ? sim->grass.id[claim.target] : -1, eaten);
}

/* Those who come too late get nothing, and go on as they were. */
static void eat(es_sim *sim, es_worker *worker, es_claim claim) {
    bool carrot = claim.food == ES_FOOD_CARROT;
    if (claim.food == ES_FOOD_BERRIES)
        eat_berries(sim, worker, claim);
    else if (claim.food == ES_FOOD_GRASS)
        graze(sim, worker, claim);
    else {
        double *stock = &(carrot ? sim->carrots.value : sim->carcasses.value)[claim.target];
        if (*stock <= 0)
            return;
        int64_t id = (carrot ? sim->carrots.id : sim->carcasses.id)[claim.target];
        es_log_feeding(sim, worker, claim.row, claim.food, id, es_devour(sim, claim.row, stock));
        *stock = carrot ? 0 : *stock;
    }
    sim->animals.state[claim.row] = ES_EATING;
}

static bool meal_goes_on(const es_sim *sim, es_claim claim) {
    const es_animals *a = &sim->animals;
    if (claim.food == ES_FOOD_BERRIES)
        return a->hunger[claim.row] > 0 && sim->bushes.berries[claim.target] > 0;
    return claim.food == ES_FOOD_GRASS && a->hunger[claim.row] > 0 && a->bout[claim.row] > 0 &&
           (sim->grass.table.count == 0 || sim->grass.amount[claim.target] > 0);
}

static inline void prefetch_meal(const es_sim *sim, es_claim claim) {
    const es_animals *a = &sim->animals;
    es_prefetch(a->hunger + claim.row);
    es_prefetch(a->state + claim.row);
    es_prefetch(a->aim + claim.row);
    es_prefetch(claim.food == ES_FOOD_BERRIES ? sim->bushes.berries + claim.target : a->bout + claim.row);
}

static inline void end_meal(es_sim *sim, es_claim claim) {
    if (!meal_goes_on(sim, claim))
        es_stand(&sim->animals, claim.row, ES_AIM_NONE);
}

/* Whether a contested meal goes on is known only when the last has eaten. */
static void serve(es_sim *sim, es_worker *worker, size_t alone) {
    const es_claims meals = worker->meals;
    for (size_t i = 0; i < meals.count; i++) {
        if (i + MEALS_AHEAD < meals.count)
            prefetch_meal(sim, meals.items[i + MEALS_AHEAD]);
        eat(sim, worker, meals.items[i]);
        if (i < alone)
            end_meal(sim, meals.items[i]);
    }
    for (size_t i = alone; i < meals.count; i++)
        end_meal(sim, meals.items[i]);
}

/* Each piece of food belongs to one worker, which serves all who bid for it. Food and animals are both in
 * the order of their places, so most bids stay with the worker that made them. The grids' counts are those
 * from before this step's kills. */
static void share_food(const es_sim *sim, int part, int parts, es_range owned[ES_FOOD_PREY]) {
    int32_t grass = sim->grass.table.count ? sim->grass.table.count : sim->animals.table.count;
    owned[ES_FOOD_BERRIES] = es_share(sim->thesis.bush_index.grid.count, part, parts);
    owned[ES_FOOD_CARROT] = es_share(sim->thesis.carrot_index.grid.count, part, parts);
    owned[ES_FOOD_CARCASS] = es_share(sim->thesis.carcass_index.grid.count, part, parts);
    owned[ES_FOOD_GRASS] = es_share(grass, part, parts);
}

void es_hand_over_meals(const es_sim *sim, int part, int parts) {
    es_worker *worker = &sim->workers[part];
    es_range owned[ES_FOOD_PREY];
    share_food(sim, part, parts, owned);
    worker->handed_over.count = 0;
    for (size_t i = parts > 1 ? worker->meals.count : 0; i-- > 0;) {
        es_claim claim = worker->meals.items[i];
        if (!es_range_holds(owned[claim.food], claim.target)) {
            ES_NOTE(worker, handed_over, claim);
            worker->meals.items[i] = worker->meals.items[--worker->meals.count];
        }
    }
}

static void collect_meals(const es_sim *sim, es_worker *worker, int part, int parts) {
    es_range owned[ES_FOOD_PREY];
    share_food(sim, part, parts, owned);
    for (const es_worker *from = sim->workers; from < sim->workers + parts; from++)
        for (size_t i = 0; i < from->handed_over.count; i++)
            if (es_range_holds(owned[from->handed_over.items[i].food], from->handed_over.items[i].target))
                ES_NOTE(worker, meals, from->handed_over.items[i]);
    for (size_t i = worker->meals.count; i-- > 0;)
        if (sim->animals.state[worker->meals.items[i].row] == ES_DEAD)
            worker->meals.items[i] = worker->meals.items[--worker->meals.count];
}

/* Those who dine alone need no priority and no sorting. This moves them to the front and returns their
 * number. Targets that share a slot of the tally are merely treated as contested. */
static size_t pick_out_lone_diners(es_worker *worker) {
    es_claims *meals = &worker->meals;
    size_t slots = 64;
    while (slots < 8 * meals->count)
        slots *= 2;
    if (!ES_RESERVE(worker->bids, slots))
        return 0;
    uint8_t *bids = memset(worker->bids.items, 0, slots);
    for (size_t i = 0; i < meals->count; i++) {
        uint8_t *tally = &bids[meals->items[i].target & (slots - 1)];
        *tally = *tally << 1 | 1;
    }
    size_t alone = 0;
    for (size_t i = 0; i < meals->count; i++) {
        es_claim claim = meals->items[i];
        meals->items[i] = meals->items[alone];
        meals->items[alone] = claim;
        alone += bids[claim.target & (slots - 1)] == 1;
    }
    return alone;
}

static void serve_part(void *context, int part, int parts) {
    es_sim *sim = context;
    es_worker *worker = &sim->workers[part];
    collect_meals(sim, worker, part, parts);
    size_t alone = pick_out_lone_diners(worker);
    if (alone < worker->meals.count)
        es_sort_claims(sim, &(es_claims){worker->meals.items + alone, worker->meals.count - alone, 0});
    serve(sim, worker, alone);
}

es_status es_settle_meals(es_sim *sim) {
    es_parallel(sim->parts, serve_part, sim);
    return ES_OK;
}
