#include "sim/wildlife/model.h"

#include "sim/dead.h"
#include "sim/wildlife/births.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/breeders.h"
#include "sim/wildlife/changes.h"
#include "sim/wildlife/conceive.h"
#include "sim/wildlife/die.h"
#include "sim/wildlife/founders.h"
#include "sim/wildlife/graze.h"
#include "sim/wildlife/groups.h"
#include "sim/wildlife/grow.h"
#include "sim/wildlife/hunt.h"
#include "sim/wildlife/join.h"
#include "sim/wildlife/leave.h"
#include "sim/wildlife/move.h"
#include "sim/wildlife/order.h"
#include "sim/wildlife/settle.h"

int32_t es_wildlife_version(void) {
    return 1;
}

/* The stages read the clock, like the ages, as it is at the start of the step. */
static es_status begin_step(es_sim *sim) {
    sim->formulas.reads_step_start = true;
    return es_measure_again(sim);
}

static es_status pass_time(es_sim *sim) {
    sim->formulas.reads_step_start = false;
    es_set_all_ages(sim);
    ES_TRY(es_update_groups(sim));
    return es_measure_all(sim);
}

/* clang-format off */
static es_stage *const STAGES[] = {
    es_keep_wild_order,
    begin_step,
    es_move_groups,
    es_measure_again,
    es_graze,
    es_hunt_prey,
    es_spend_and_die,
    es_conceive,
    es_bear_litters,
    es_cull_inbred,
    es_bury,
    es_leave_groups,
    es_join_groups,
    es_split_groups,
    es_settle_groups,
    es_grow,
    pass_time,
    es_immigrate,
    NULL,
};
/* clang-format on */

static es_status check_config(const es_config *config) {
    for (int s = 0; s < config->species_count; s++)
        if (config->wild[s].movement.kind == ES_BY_RESOURCE && isinf(config->wild[s].movement.radius))
            return es_fail(ES_ERROR_VALUE, "species %d moves by resource, and so needs a radius", s);
    return ES_OK;
}

static int32_t steps_in(const es_sim *sim, double seconds) {
    return (int32_t)fmin(seconds / sim->config.dt + 0.5, ES_MAX_STEPS);
}

static void derive(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++) {
        const es_wild_species *keys = &sim->config.wild[s];
        es_way_of_life *way = &sim->wildlife.ways[s];
        way->move_every =
            isinf(keys->movement.interval) ? 1 : es_max_int(steps_in(sim, keys->movement.interval), 1);
        way->maturity = steps_in(sim, keys->breeding.maturity);
        way->gestation = steps_in(sim, keys->breeding.gestation);
        way->weaning = steps_in(sim, keys->breeding.weaning);
    }
    es_lay_out_patches(sim);
}

static es_status rebuild_caches(es_sim *sim) {
    sim->wildlife.age_column = es_table_find(&sim->animals.table, "age");
    sim->wildlife.bodies_stale = true;
    es_forget_dates(sim);
    es_touch_all_groups(sim);
    return es_update_roster(sim);
}

static es_status populate(es_sim *sim) {
    ES_TRY(es_sow(sim));
    ES_TRY(rebuild_caches(sim));
    return es_place_wild_founders(sim);
}

static es_status check_patches(const es_sim *sim) {
    int kinds = sim->config.forage_count;
    bool valid = sim->forage.table.count == (kinds ? sim->wildlife.patchworks[kinds - 1].rows.end : 0);
    for (int kind = 0; valid && kind < kinds; kind++)
        for (es_range rows = sim->wildlife.patchworks[kind].rows; rows.begin < rows.end; rows.begin++)
            valid &= sim->forage.kind[rows.begin] == kind;
    return valid ? ES_OK : es_fail(ES_ERROR_VALUE, "the patches of forage do not cover the world");
}

static es_status check_state(const es_sim *sim) {
    const es_animals *a = &sim->animals;
    for (int32_t row = 0; row < a->table.count; row++) {
        bool at_home = es_terrain_contains(sim->terrain, (es_vec){a->home_x[row], a->home_y[row]});
        if (a->group[row] >= sim->counters.groups_made || a->mother[row] >= a->id[row] ||
            a->settled[row] != at_home)
            return es_fail(ES_ERROR_VALUE, "animals: row %d has an impossible group, mother or home", row);
    }
    return check_patches(sim);
}

static void free_workspace(es_sim *sim) {
    es_wildlife *w = &sim->wildlife;
    void *lists[] = {w->chosen.items,
                     w->queue.items,
                     w->x.items,
                     w->y.items,
                     w->moves.items,
                     w->asked_energies.items,
                     w->asked_patches.items,
                     w->reach.starts.items,
                     w->reach.rows.items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free(lists[i]);
    for (int s = 0; s < ES_MAX_SPECIES; s++)
        free(w->ways[s].weight_before.items);
    for (int part = 0; part < ES_MAX_THREADS; part++) {
        free(w->findings[part].encounters.items);
        free(w->findings[part].starved.items);
    }
    es_free_roster(&w->roster);
    es_grid_free(&w->grid);
}

static const es_table_rules FORAGE = {0};

const es_model ES_WILDLIFE = {
    ES_WILDLIFE_ONLY,
    .stages = STAGES,
    .tables = {[ES_TABLE_animals] = &ES_WILD_ANIMAL_RULES, [ES_TABLE_forage] = &FORAGE},
    .check_config = check_config,
    .derive = derive,
    .populate = populate,
    .refit = es_refit_wildlife,
    .check_state = check_state,
    .rebuild_caches = rebuild_caches,
    .start_logs = es_start_forage_log,
    .free = free_workspace,
};
