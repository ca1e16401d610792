#include "sim/bees/model.h"

#include "sim/bees/apiary.h"
#include "sim/bees/checks.h"
#include "sim/bees/colony.h"
#include "sim/bees/dance.h"
#include "sim/bees/errands.h"
#include "sim/bees/flowers.h"
#include "sim/bees/forage.h"
#include "sim/bees/risks.h"
#include "sim/bees/samples.h"

/* clang-format off */
static es_stage *const STAGES[] = {
    es_fly_bees,
    es_run_errands,
    es_take_risks,
    es_tend_flowers,
    es_recruit,
    es_tend_colonies,
    NULL,
};
/* clang-format on */

static bool is_used(const es_config *config) {
    return config->hive_count + config->plant_count > 0;
}

static es_status remove_bees(es_sim *sim, const es_removals *doomed) {
    for (int64_t i = 0; i < doomed->count; i++)
        es_count_bee_death(sim, doomed->rows[i]);
    es_remove_rows(&sim->bees.table, doomed);
    return ES_OK;
}

static es_status add_hives(es_sim *sim, const es_arrivals *arrivals) {
    for (int64_t i = 0; i < arrivals->count; i++)
        ES_TRY(es_add_hive(sim, arrivals->kind, (es_vec){arrivals->x[i], arrivals->y[i]}));
    return ES_OK;
}

static es_status remove_hives(es_sim *sim, const es_removals *doomed) {
    es_remove_rows(&sim->hives.table, doomed);
    return ES_OK;
}

static es_status add_flowers(es_sim *sim, const es_arrivals *arrivals) {
    for (int64_t i = 0; i < arrivals->count; i++)
        ES_TRY(es_add_flower(sim, arrivals->kind, (es_vec){arrivals->x[i], arrivals->y[i]}, -1));
    return ES_OK;
}

static es_status remove_flowers(es_sim *sim, const es_removals *doomed) {
    for (int64_t i = doomed->count; i > 0; i--)
        ES_TRY(es_remove_flower(sim, doomed->rows[i - 1]));
    return ES_OK;
}

static const es_table_rules BEES = {.remove = remove_bees, .check_edit = es_check_bee_edit};
static const es_table_rules HIVES = {
    .check_add = es_check_new_hives, .add = add_hives, .remove = remove_hives};
static const es_table_rules FLOWERS = {.check_add = es_check_new_flowers,
                                       .add = add_flowers,
                                       .remove = remove_flowers,
                                       .check_edit = es_check_flower_edit};

const es_model ES_BEES = {
    .is_used = is_used,
    .stages = STAGES,
    .tables = {[ES_TABLE_bees] = &BEES, [ES_TABLE_hives] = &HIVES, [ES_TABLE_flowers] = &FLOWERS},
    .check_config = es_check_bee_config,
    .check_state = es_check_bee_state,
    .rebuild_caches = es_rebuild_apiary,
    .watched_tables = 1 << ES_TABLE_bushes | 1 << ES_TABLE_hives | 1 << ES_TABLE_flowers,
    .start_logs = es_start_bee_logs,
    .free = es_free_apiary,
};
