/* Setting up, reading and clearing the logs. */
#include "sim/logs.h"

#include <stdio.h>
#include <string.h>

#define FULL_BYTES ((size_t)8 << 20)

#define ES_OWNER es_count_log
static const es_declaration COUNTS[] = {ES_COUNT_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_gene_log
static const es_declaration GENES[] = {ES_GENE_STATISTIC_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_event_log
static const es_declaration EVENTS[] = {ES_EVENT_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_origin_log
static const es_declaration ORIGINS[] = {ES_ORIGIN_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_fate_log
static const es_declaration FATES[] = {ES_FATE_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_frame_log
static const es_declaration FRAMES[] = {ES_FRAME_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_trip_log
static const es_declaration TRIPS[] = {ES_TRIP_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER
#define ES_OWNER es_pollination_log
static const es_declaration POLLINATION[] = {ES_POLLINATION_COLUMNS(ES_DECLARE) ES_END_OF_COLUMNS};
#undef ES_OWNER

static es_status init_wide(es_table *log, const char *name, const es_declaration *declarations, int width) {
    ES_TRY(es_table_init(log, name, declarations));
    for (const es_declaration *d = declarations; d->info.name; d++) {
        bool counts = declarations == COUNTS;
        int each = counts && strcmp(d->info.name, "deaths") == 0 ? ES_CAUSES - 1
                   : strcmp(d->info.name, "states") == 0         ? ES_STATES
                                                                 : 1;
        ES_TRY(es_table_enable(log, declarations, d->info.name, es_max_int(width * each, 1)));
    }
    return ES_OK;
}

/* With NULL for `wanted`, all columns that are not internal. The user's own are added to a fixed list. */
static es_status init_table_log(es_table_log *log, const char *name, const es_table *source,
                                const char *wanted, bool with_own) {
    ES_TRY(es_table_init(&log->table, name, NULL));
    for (int c = 0; c < source->column_count; c++) {
        const es_column_info *info = &source->columns[c].info;
        bool listed = wanted ? es_is_listed(wanted, info->name) : strncmp(info->meaning, "internal", 8) != 0;
        if (!info->scratch && (listed || (info->own && with_own))) {
            log->sources[log->table.column_count] = c;
            ES_TRY(es_table_add(&log->table, *info, NULL));
        }
    }
    return ES_OK;
}

static es_status init_frame_log(const es_sim *sim, es_table_log *log, const es_table *source,
                                const char *columns) {
    char name[ES_NAME_BYTES + 8];
    (void)snprintf(name, sizeof name, "frames/%s", source->name);
    bool animals = source == &sim->animals.table;
    const char *wanted = animals ? columns
                         : source == &sim->bees.table
                             ? ",id,x,y,z,heading_x,heading_y,state,hive,plant,dusting,"
                         : source == &sim->flowers.table ? ",id,x,y,species,nectar,visits,pollinated,"
                                                         : NULL;
    return init_table_log(log, name, source, wanted, !animals);
}

/* A table's rows at several times. */
static es_status init_census(es_table_log *log, const char *name, const es_table *source) {
    ES_TRY(init_table_log(log, name, source, NULL, true));
    log->sources[log->table.column_count] = -1;
    return es_table_add(&log->table, COUNTS[0].info, NULL);
}

static es_status init_bee_logs(const es_sim *sim, es_recorder *r) {
    ES_TRY(es_table_init(&r->trips.table, "bees/trips", TRIPS));
    ES_TRY(es_table_init(&r->pollination.table, "bees/pollination", POLLINATION));
    ES_TRY(init_census(&r->colonies, "bees/colonies", &sim->hives.table));
    return init_census(&r->plants, "bees/plants", &sim->flowers.table);
}

static es_status init_logs(const es_sim *sim, es_recorder *r, const char *columns) {
    const es_config *config = &sim->config;
    ES_TRY(init_wide(&r->counts.table, "counts", COUNTS, config->species_count));
    ES_TRY(init_wide(&r->genes.table, "genes", GENES, config->species_count * config->gene_count));
    ES_TRY(init_wide(&r->frames.table, "frames", FRAMES, ES_FRAME_TABLES));
    ES_TRY(es_table_init(&r->events.table, "events", EVENTS));
    ES_TRY(es_table_init(&r->fates.table, "pedigree/deaths", FATES));
    ES_TRY(es_table_init(&r->origins.table, "pedigree", ORIGINS));
    for (int g = 0; g < config->gene_count; g++)
        ES_TRY(es_table_add(&r->origins.table, sim->animals.table.columns[sim->gene_columns[g]].info, NULL));
    for (int t = 0; t < (config->plant_count ? ES_FRAME_TABLES : 4); t++)
        ES_TRY(init_frame_log(sim, &r->tables[t], es_frame_table(sim, t), columns));
    return config->plant_count ? init_bee_logs(sim, r) : ES_OK;
}

es_status es_record_start(es_sim *sim, const es_recording *recording) {
    if (sim->recorder || recording->counts < 0 || recording->frames < 0 || recording->genes < 0)
        return es_fail(ES_ERROR_VALUE, "a recording is under way, or an interval is negative");
    es_recorder *r = sim->recorder = calloc(1, sizeof *r);
    if (r == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a recording");
    es_table *logs[ES_LOGS] = {&r->counts.table,   &r->genes.table,  &r->events.table, &r->origins.table,
                               &r->fates.table,    &r->frames.table, &r->trips.table,  &r->pollination.table,
                               &r->colonies.table, &r->plants.table};
    for (int t = 0; t < ES_FRAME_TABLES; t++)
        logs[ES_LOGS - ES_FRAME_TABLES + t] = &r->tables[t].table;
    memcpy(r->logs, logs, sizeof logs);
    r->counts_due = (es_schedule){recording->counts, recording->sampled};
    r->genes_due = (es_schedule){recording->genes, recording->sampled};
    r->frames_due = (es_schedule){recording->frames, recording->sampled};
    bool counts_bees = recording->counts && sim->config.plant_count;
    r->colonies_due = (es_schedule){counts_bees ? recording->counts : 0, recording->sampled};
    r->plants_due = (es_schedule){counts_bees ? INT64_MAX : 0, recording->sampled}; /* only at the two ends */
    r->pedigree = recording->pedigree;
    r->keeps_trips = recording->trips;
    sim->logged_events = recording->events;
    es_status status = init_logs(sim, r, recording->columns);
    if (status != ES_OK)
        es_record_stop(sim);
    return status;
}

es_status es_log_append(es_recorder *recorder, es_table *log, int64_t rows, int32_t *first) {
    ES_TRY(es_table_unshare(log));
    ES_TRY(es_table_reserve(log, log->count + rows));
    *first = log->count;
    log->count += (int32_t)rows;
    for (int c = 0; c < log->column_count; c++)
        recorder->bytes += rows * log->columns[c].row_bytes;
    return ES_OK;
}

const es_table *es_record_log(const es_sim *sim, int32_t index) {
    return sim->recorder && index >= 0 && index < ES_LOGS ? sim->recorder->logs[index] : NULL;
}

bool es_record_full(const es_sim *sim) {
    return sim->recorder && sim->recorder->bytes >= FULL_BYTES;
}

void es_record_clear(es_sim *sim) {
    for (int i = 0; sim->recorder && i < ES_LOGS; i++) {
        sim->recorder->logs[i]->count = 0;
        sim->recorder->bytes = 0;
    }
}

void es_record_stop(es_sim *sim) {
    for (int i = 0; sim->recorder && i < ES_LOGS; i++)
        es_table_free(sim->recorder->logs[i]);
    free(sim->recorder);
    sim->recorder = NULL;
    sim->logged_events = 0;
}
