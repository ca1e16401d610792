#include "sim/thesis/model.h"

#include "sim/dead.h"
#include "sim/lives.h"
#include "sim/thesis/behave.h"
#include "sim/thesis/births.h"
#include "sim/thesis/bodies.h"
#include "sim/thesis/checks.h"
#include "sim/thesis/contacts.h"
#include "sim/thesis/deaths.h"
#include "sim/thesis/derived.h"
#include "sim/thesis/encounters.h"
#include "sim/thesis/food.h"
#include "sim/thesis/founders.h"
#include "sim/thesis/ground.h"
#include "sim/thesis/index.h"
#include "sim/thesis/matings.h"
#include "sim/thesis/meals.h"
#include "sim/thesis/needs.h"
#include "sim/thesis/order.h"
#include "sim/thesis/predation.h"
#include "sim/thesis/steering.h"

/* clang-format off */
static es_stage *const STAGES[] = {
    es_find_encounters,
    es_index_world,
    es_behave,
    es_find_touches,
    es_settle_kills,
    es_settle_matings,
    es_settle_meals,
    es_raise_needs,
    es_tend_food,
    es_settle_deaths,
    es_settle_births,
    es_cull_inbred,
    es_remove_dead,
    es_keep_order,
    NULL,
};
/* clang-format on */

static es_status forget_food(es_sim *sim) {
    sim->thesis.bush_index.fresh = sim->thesis.carrot_index.fresh = sim->thesis.carcass_index.fresh = false;
    return ES_OK;
}

static es_status rebuild_caches(es_sim *sim) {
    const es_animals *a = &sim->animals;
    for (int32_t row = 0; row < a->table.count; row++) {
        a->tag[row] = es_animal_tag(a->species[row], a->sex[row], a->state[row], a->pregnant[row]);
        a->clearance[row] = a->shore_clearance[row] = -1;
    }
    for (int32_t row = 0; row < sim->carcasses.table.count; row++)
        sim->carcasses.tag[row] = ES_TAG(sim->carcasses.species[row], 0);
    return forget_food(sim);
}

static void set_metabolisms(es_sim *sim) {
    for (int32_t row = 0; row < sim->animals.table.count; row++)
        es_set_metabolism(sim, row);
}

/* Before the write: an animal that is moved, or given another state, drops its goal. */
static void adapt_animals(es_sim *sim, const es_edit *e) {
    const es_animals *a = &sim->animals;
    const float *x = es_edited(e, "x"), *y = es_edited(e, "y"), *age = es_edited(e, "age");
    const uint8_t *state = es_edited(e, "state");
    for (int32_t row = 0; row < a->table.count; row++) {
        if (x[row] != a->x[row] || y[row] != a->y[row] || state[row] != a->state[row]) {
            a->x[row] = x[row];
            a->y[row] = y[row];
            es_stand(a, row, ES_AIM_NONE);
        }
        if (state[row] != a->state[row])
            a->until[row] = 0;
        if (age[row] != a->age[row])
            a->born[row] = es_now(sim) - es_later(sim, 0, age[row]);
    }
}

static es_status follow_animal_edit(es_sim *sim) {
    set_metabolisms(sim);
    return rebuild_caches(sim);
}

static es_status remove_bushes(es_sim *sim, const es_removals *doomed) {
    es_remove_rows(&sim->bushes.table, doomed);
    return forget_food(sim);
}

static es_status remove_carrots(es_sim *sim, const es_removals *doomed) {
    es_remove_rows(&sim->carrots.table, doomed);
    return forget_food(sim);
}

static es_status remove_carcasses(es_sim *sim, const es_removals *doomed) {
    es_remove_rows(&sim->carcasses.table, doomed);
    return forget_food(sim);
}

static es_status populate(es_sim *sim) {
    ES_TRY(es_place_founders(sim));
    ES_TRY(es_plant_food(sim));
    return es_sort_rows(sim, true);
}

static es_status refit(es_sim *sim) {
    set_metabolisms(sim);
    return es_refit_food(sim);
}

static void free_grids(es_sim *sim) {
    es_free_encounters(&sim->thesis.encounters);
    es_grid_free(&sim->thesis.animal_index.grid);
    es_grid_free(&sim->thesis.bush_index.grid);
    es_grid_free(&sim->thesis.carrot_index.grid);
    es_grid_free(&sim->thesis.carcass_index.grid);
}

static const es_table_rules ANIMALS = {
    .check_add = es_check_spawn,
    .add = es_spawn,
    .remove = es_kill_animals,
    .check_edit = es_check_animal_edit,
    .before_edit = adapt_animals,
    .after_edit = follow_animal_edit,
    .rescue = es_rescue_animals,
    .steer = es_steer_animals,
};
static const es_table_rules BUSHES = {
    .add = es_plant_bushes, .remove = remove_bushes, .after_edit = forget_food};
static const es_table_rules CARROTS = {
    .add = es_plant_carrots, .remove = remove_carrots, .after_edit = forget_food};
static const es_table_rules CARCASSES = {.remove = remove_carcasses, .after_edit = forget_food};
static const es_table_rules GRASS = {0};

const es_model ES_THESIS = {
    ES_THESIS_ONLY,
    .stages = STAGES,
    .tables = {[ES_TABLE_animals] = &ANIMALS,
               [ES_TABLE_bushes] = &BUSHES,
               [ES_TABLE_carrots] = &CARROTS,
               [ES_TABLE_carcasses] = &CARCASSES,
               [ES_TABLE_grass] = &GRASS},
    .derive = es_derive_from_config,
    .populate = populate,
    .refit = refit,
    .check_state = es_check_thesis_state,
    .rebuild_caches = rebuild_caches,
    .count = es_count_food,
    .free = free_grids,
};
