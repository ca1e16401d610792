/* The life of a simulation object. */
#include "sim/bees/model.h"
#include "sim/formulas/model.h"
#include "sim/genes.h"
#include "sim/genomes/model.h"
#include "sim/thesis/model.h"
#include "sim/wildlife/model.h"

#include <string.h>

static const es_model *const MODELS[] = {&ES_THESIS, &ES_BEES, &ES_WILDLIFE, &ES_FORMULAS, &ES_GENOMES, NULL};
_Static_assert(sizeof MODELS / sizeof(void *) <= ES_MAX_MODELS + 1, "raise ES_MAX_MODELS");

int32_t es_model_version(void) {
    return 1;
}

static bool is_used(const es_model *model, const es_config *config) {
    return es_suits(model->only, config->model) && (model->is_used == NULL || model->is_used(config));
}

static es_status check_config(const es_config *config) {
    ES_TRY(es_config_check(config));
    for (const es_model *const *model = MODELS; *model; model++)
        if (is_used(*model, config) && (*model)->check_config)
            ES_TRY((*model)->check_config(config));
    return ES_OK;
}

static void choose_models(es_sim *sim, const es_config *config) {
    const es_model **chosen = sim->models;
    for (const es_model *const *model = MODELS; *model; model++)
        if (is_used(*model, config))
            *chosen++ = *model;
    ES_EACH_MODEL (model, sim)
        for (int t = 0; t < ES_TABLES; t++)
            sim->rules[t] = model->tables[t] ? model->tables[t] : sim->rules[t];
}

static es_status take_config(es_sim *sim, const es_config *config) {
    size_t bytes = (size_t)config->species_count * config->gene_count * sizeof(es_gene);
    es_gene *genes = malloc(bytes + 1);
    if (genes == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the genes");
    free((void *)sim->config.genes);
    sim->config = *config;
    sim->config.genes = memcpy(genes, config->genes, bytes);
    sim->dt = (float)config->dt;
    ES_EACH_MODEL (model, sim)
        if (model->derive)
            model->derive(sim);
    return ES_OK;
}

static es_status fit_columns(es_sim *sim) {
    for (int t = 0; t < ES_TABLES; t++)
        ES_TRY(es_table_fit(sim->tables[t], &sim->config));
    return ES_OK;
}

static es_status set_up(es_sim *sim, const es_config *config) {
#define POINT_AT(name, ...) sim->tables[ES_TABLE_##name] = &sim->name.table;
    ES_TABLE_ROWS(POINT_AT)
    for (int t = 0; t < ES_TABLES; t++) {
        sim->tables[t]->model = config->model;
        ES_TRY(es_table_init(sim->tables[t], es_declared_table(t)->name, es_declared_table(t)->columns));
    }
    ES_TRY(check_config(config));
    choose_models(sim, config);
    ES_TRY(take_config(sim, config));
    ES_TRY(es_add_gene_columns(sim));
    ES_TRY(fit_columns(sim));
    ES_TRY(es_sim_set_execution(sim, &(es_execution){.threads = 1, .vector = true, .shortcuts = true}));
    return es_rebuild_caches(sim);
}

es_status es_sim_create(const es_config *config, const es_terrain *terrain, uint64_t seed, es_sim **sim) {
    if (config == NULL || terrain == NULL)
        return es_fail(ES_ERROR_VALUE, "a simulation needs a config and a terrain");
    es_sim *made = calloc(1, sizeof *made);
    if (made == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a simulation");
    made->terrain = terrain;
    made->counters.seed = seed;
    es_status status = set_up(made, config);
    if (status == ES_OK)
        *sim = made;
    else
        es_sim_destroy(made);
    return status;
}

static void free_workers(es_sim *sim) {
    for (int i = 0; i < sim->execution.threads; i++)
        es_worker_free(&sim->workers[i]);
    free(sim->workers);
}

void es_sim_destroy(es_sim *sim) {
    if (sim == NULL)
        return;
    es_record_stop(sim);
    for (int t = 0; t < ES_TABLES; t++)
        es_table_free(sim->tables[t]);
    ES_EACH_MODEL (model, sim)
        if (model->free)
            model->free(sim);
    free_workers(sim);
    free(sim->dead.items);
    free((void *)sim->config.genes);
    free(sim);
}

es_status es_sim_set_execution(es_sim *sim, const es_execution *execution) {
    if (execution->threads < 1 || execution->threads > ES_MAX_THREADS)
        return es_fail(ES_ERROR_VALUE, "threads must be from 1 to %d, not %d", ES_MAX_THREADS,
                       execution->threads);
    es_worker *workers = calloc(execution->threads, sizeof *workers);
    if (workers == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for %d threads", execution->threads);
    free_workers(sim);
    sim->workers = workers;
    sim->execution = *execution;
    sim->execution.vector &= es_vector_available();
    return ES_OK;
}

es_status es_sim_add_column(es_sim *sim, int32_t table, const es_column_info *info) {
    if (es_sim_table(sim, table) == NULL || sim->tables[table]->count || info->name == NULL ||
        (unsigned)info->type > ES_BOOL || info->width > 1)
        return es_fail(ES_ERROR_VALUE, "a column needs a name, a type and an empty table");
    es_table *owner = sim->tables[table];
    int found = es_table_find(owner, info->name);
    es_column *marker = found < 0 ? NULL : &owner->columns[found];
    if (marker == NULL || !marker->info.gene || marker->pointer || info->type != ES_F32)
        return es_table_add(owner, *info);
    marker->info = *info;
    marker->info.name = marker->name;
    marker->info.width = 1;
    marker->info.gene = true;
    return ES_OK;
}

es_status es_sim_populate(es_sim *sim) {
    ES_TRY(es_begin_change(sim));
    ES_TRY(es_start_formulas(sim)); /* which founders may read */
    ES_EACH_MODEL (model, sim)
        ES_TRY(model->populate ? model->populate(sim) : ES_OK);
    return es_rebuild_caches(sim);
}

es_status es_sim_reconfigure(es_sim *sim, const es_config *config) {
    ES_TRY(check_config(config));
    ES_TRY(es_config_check_change(&sim->config, config));
    for (int t = 0; t < ES_TABLES; t++)
        ES_TRY(es_table_check_fit(sim->tables[t], config));
    ES_TRY(es_begin_change(sim));
    ES_TRY(take_config(sim, config));
    ES_TRY(es_end_change(sim, fit_columns(sim)));
    return es_end_change(sim, es_refit(sim));
}
