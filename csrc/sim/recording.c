/* The life of a recording: which logs it has, when they are sampled, and how they are read. */
#include "sim/intervals.h"
#include "sim/logs.h"
#include "sim/samples.h"

#include <stdio.h>

#define FULL_BYTES ((size_t)8 << 20)

ES_DECLARATIONS(COUNTS, es_count_log, ES_COUNT_COLUMNS);
ES_DECLARATIONS(NAMED_DEATHS, es_named_death_log, ES_NAMED_DEATH_COLUMNS);
ES_DECLARATIONS(GENES, es_gene_log, ES_GENE_STATISTIC_COLUMNS);
ES_DECLARATIONS(EVENTS, es_event_log, ES_EVENT_COLUMNS);
ES_DECLARATIONS(ORIGINS, es_origin_log, ES_ORIGIN_COLUMNS);
ES_DECLARATIONS(FATES, es_fate_log, ES_FATE_COLUMNS);
ES_DECLARATIONS(FRAMES, es_frame_log, ES_FRAME_COLUMNS);

/* A log whose optional columns have `width` times their declared width. */
static es_status add_wide_log(es_recorder *r, es_table *log, const char *name,
                              const es_column_info *declarations, int width) {
    ES_TRY(es_add_log(r, log, name, declarations));
    for (const es_column_info *d = declarations; d->name; d++)
        if (es_suits(d->only, r->model))
            ES_TRY(es_table_enable(log, d->name, es_max_int(width * es_max_int(d->width, 1), 1)));
    return ES_OK;
}

static bool is_framed(const es_sim *sim, int table) {
    return sim->rules[table] && es_declared_table(table)->framed;
}

static bool is_chosen(const es_column_info *column, const es_recording *recording) {
    return recording->columns ? es_is_listed(recording->columns, column->name) : !column->internal;
}

static bool is_always_framed(const es_column_info *column, const es_recording *recording) {
    (void)recording;
    return column->framed || column->own;
}

static es_status add_frame_log(const es_sim *sim, int table, const es_recording *recording) {
    const es_table_info *info = es_declared_table(table);
    es_recorder *r = sim->recorder;
    char name[ES_TABLE_NAME_BYTES];
    (void)snprintf(name, sizeof name, "frames/%s", info->name);
    return es_add_table_log(r, &r->framed[r->framed_count++], name, sim->tables[table],
                            info->chosen_frames ? is_chosen : is_always_framed, recording);
}

static es_status add_shared_logs(const es_sim *sim, es_recorder *r) {
    const es_config *config = &sim->config;
    int framed = 0;
    for (int t = 0; t < ES_TABLES; t++)
        framed += is_framed(sim, t);
    ES_TRY(add_wide_log(r, &r->counts.table, "counts", COUNTS, config->species_count));
    ES_TRY(es_add_log(r, &r->named_deaths.table, "counts/named_deaths", NAMED_DEATHS));
    ES_TRY(add_wide_log(r, &r->genes.table, "genes", GENES, config->species_count * config->gene_count));
    ES_TRY(es_add_log(r, &r->events.table, "events", EVENTS));
    ES_TRY(es_add_log(r, &r->origins.table, "pedigree", ORIGINS));
    for (int g = 0; g < config->gene_count; g++)
        ES_TRY(es_table_add(&r->origins.table, sim->animals.table.columns[sim->gene_columns[g]].info));
    ES_TRY(es_add_log(r, &r->fates.table, "pedigree/deaths", FATES));
    return add_wide_log(r, &r->frames.table, "frames", FRAMES, framed);
}

static es_status set_up(es_sim *sim, const es_recording *recording) {
    es_recorder *r = sim->recorder;
    ES_TRY(add_shared_logs(sim, r));
    ES_EACH_MODEL (model, sim)
        ES_TRY(model->start_logs ? model->start_logs(sim, recording) : ES_OK);
    for (int t = 0; t < ES_TABLES; t++)
        ES_TRY(is_framed(sim, t) ? add_frame_log(sim, t, recording) : ES_OK);
    ES_TRY(es_add_sampler(r, es_sample_counts, recording->counts, recording));
    ES_TRY(es_add_sampler(r, es_sample_genes, recording->genes, recording));
    return es_add_sampler(r, es_sample_frame, recording->frames, recording);
}

es_status es_record_start(es_sim *sim, const es_recording *recording) {
    if (sim->recorder)
        return es_fail(ES_ERROR_VALUE, "a recording is under way");
    sim->recorder = calloc(1, sizeof *sim->recorder);
    if (sim->recorder == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a recording");
    sim->recorder->model = sim->config.model;
    sim->recorder->pedigree = recording->pedigree;
    sim->logged_events = recording->events;
    es_status status = set_up(sim, recording);
    if (status != ES_OK)
        es_record_stop(sim);
    return status;
}

static es_status take_samples(es_sim *sim, bool only_due) {
    ES_TRY(es_sim_sound(sim));
    int64_t steps = sim->counters.steps;
    for (int i = 0; sim->recorder && i < sim->recorder->sampler_count; i++) {
        es_sampler *sampler = &sim->recorder->samplers[i];
        if (sampler->last == steps || (only_due && !es_interval_ends(sim, sampler->every)))
            continue;
        sampler->last = steps;
        ES_TRY(sampler->sample(sim));
    }
    return ES_OK;
}

es_status es_record_due(es_sim *sim) {
    return take_samples(sim, true);
}

es_status es_record_sample(es_sim *sim) {
    return take_samples(sim, false);
}

void es_record_continue(es_sim *sim) {
    for (int i = 0; sim->recorder && i < sim->recorder->sampler_count; i++)
        if (es_interval_ends(sim, sim->recorder->samplers[i].every))
            sim->recorder->samplers[i].last = sim->counters.steps;
}

const es_table *es_record_log(const es_sim *sim, int32_t index) {
    return sim->recorder && index >= 0 && index < sim->recorder->log_count ? sim->recorder->logs[index]
                                                                           : NULL;
}

bool es_record_full(const es_sim *sim) {
    return sim->recorder && sim->recorder->bytes >= FULL_BYTES;
}

void es_record_clear(es_sim *sim) {
    for (int i = 0; sim->recorder && i < sim->recorder->log_count; i++) {
        sim->recorder->logs[i]->count = 0;
        sim->recorder->bytes = 0;
    }
}

void es_record_stop(es_sim *sim) {
    for (int i = 0; sim->recorder && i < sim->recorder->log_count; i++)
        es_table_free(sim->recorder->logs[i]);
    free(sim->recorder);
    sim->recorder = NULL;
    sim->logged_events = 0;
}
