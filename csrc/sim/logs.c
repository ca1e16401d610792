#include "sim/logs.h"

#include <string.h>

ES_DECLARATIONS(NUMBERS, es_number_log, ES_NUMBER_COLUMNS);

es_status es_add_log(es_recorder *recorder, es_table *log, const char *name,
                     const es_column_info *declarations) {
    if (recorder->log_count == ES_MAX_LOGS)
        return es_fail(ES_ERROR_LIMIT, "a recording can have %d logs at most", ES_MAX_LOGS);
    recorder->logs[recorder->log_count++] = log;
    log->model = recorder->model;
    return es_table_init(log, name, declarations);
}

es_status es_add_table_log(es_recorder *recorder, es_table_log *log, const char *name, const es_table *source,
                           es_column_choice *wanted, const es_recording *recording) {
    ES_TRY(es_add_log(recorder, &log->table, name, NULL));
    log->source = source;
    for (int c = 0; c < source->column_count; c++) {
        const es_column_info *info = &source->columns[c].info;
        if (!info->scratch && wanted(info, recording)) {
            log->sources[log->table.column_count] = c;
            ES_TRY(es_table_add(&log->table, *info));
        }
    }
    return ES_OK;
}

static bool is_public(const es_column_info *column, const es_recording *recording) {
    (void)recording;
    return !column->internal;
}

es_status es_add_census(es_recorder *recorder, es_table_log *log, const char *name, const es_table *source) {
    static const es_column_info TIME[] = {ES_TIME_COLUMN(ES_DECLARE)};
    ES_TRY(es_add_table_log(recorder, log, name, source, is_public, NULL));
    log->sources[log->table.column_count] = -1;
    return es_table_add(&log->table, *TIME);
}

es_status es_add_sampler(es_recorder *recorder, es_stage *sample, int64_t every,
                         const es_recording *recording) {
    if (recorder->sampler_count == ES_MAX_SAMPLERS)
        return es_fail(ES_ERROR_LIMIT, "a recording can have %d samplers at most", ES_MAX_SAMPLERS);
    if (every)
        recorder->samplers[recorder->sampler_count++] = (es_sampler){sample, every, recording->sampled};
    return ES_OK;
}

es_status es_log_append(es_recorder *recorder, es_table *log, int64_t rows, int32_t *first) {
    ES_TRY(es_table_recycle(log));
    ES_TRY(es_table_reserve(log, log->count + rows));
    *first = log->count;
    log->count += (int32_t)rows;
    for (int c = 0; c < log->column_count; c++)
        recorder->bytes += rows * log->columns[c].row_bytes;
    return ES_OK;
}

es_status es_log_rows(const es_sim *sim, es_table_log *log, es_range rows) {
    int32_t first, count = rows.end - rows.begin;
    ES_TRY(es_log_append(sim->recorder, &log->table, count, &first));
    for (int c = 0; c < log->table.column_count; c++) {
        const es_column *to = &log->table.columns[c];
        if (log->sources[c] >= 0)
            memcpy(to->data + first * to->row_bytes,
                   log->source->columns[log->sources[c]].data + rows.begin * to->row_bytes,
                   count * to->row_bytes);
        else
            for (int32_t row = first; row < log->table.count; row++)
                ((double *)to->data)[row] = es_time(sim);
    }
    return ES_OK;
}

es_status es_log_table(const es_sim *sim, es_table_log *log) {
    return es_log_rows(sim, log, (es_range){0, log->source->count});
}

es_status es_add_number_log(const es_sim *sim, es_number_log *log, const char *name, size_t width) {
    ES_TRY(width ? es_add_log(sim->recorder, &log->table, name, NUMBERS) : ES_OK);
    return width ? es_table_enable(&log->table, "value", (int)width) : ES_OK;
}

es_status es_log_numbers(const es_sim *sim, es_number_log *log, const double *values, size_t count) {
    int32_t row;
    if (count == 0)
        return ES_OK;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &row));
    log->time[row] = es_time(sim);
    memcpy(log->value + row * count, values, count * sizeof *values);
    return ES_OK;
}
