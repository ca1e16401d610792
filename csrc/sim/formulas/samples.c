#include "sim/formulas/samples.h"

#include "sim/formulas/layers.h"
#include "sim/formulas/queries.h"
#include "sim/formulas/scope.h"
#include "sim/logs.h"

#include <stdio.h>

es_status es_sim_add_series(es_sim *sim, const es_series *series) {
    ES_TRY(es_check_query(sim, &series->query));
    if (!series->query.values || (unsigned)series->kind > ES_SERIES_COUNT ||
        sim->formulas.series.count == ES_MAX_SERIES || sim->recorder)
        return es_fail(ES_ERROR_VALUE, "a series is invalid, or there are too many");
    return ES_PUSH(sim->formulas.series, *series) ? ES_OK
                                                  : es_fail(ES_ERROR_MEMORY, "out of memory for a series");
}

static es_status measure(es_sim *sim, const es_series *series, double *result) {
    ES_TRY(es_run_query(sim, &series->query, 0, 0));
    const double *values = es_selected_values(sim, 0);
    int32_t count = sim->formulas.selection.count;
    double sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += series->kind == ES_SERIES_COUNT ? values[i] != 0 : values[i];
    *result = series->kind != ES_SERIES_MEAN ? sum : count ? sum / count : NAN;
    return ES_OK;
}

static es_status sample_numbers(es_sim *sim) {
    const es_formulas *f = &sim->formulas;
    double values[ES_MAX_SERIES];
    ES_TRY(es_log_numbers(sim, &sim->recorder->drivers, es_sim_drivers(sim), f->drivers.count));
    for (size_t i = 0; i < f->series.count; i++)
        ES_TRY(measure(sim, &f->series.items[i], &values[i]));
    return es_log_numbers(sim, &sim->recorder->series, values, f->series.count);
}

/* A sample of a layer is a row of the log for each row of its cells. */
static es_status sample_layers(es_sim *sim) {
    for (int32_t layer = 0; (size_t)layer < sim->formulas.layers.count; layer++) {
        es_number_log *log = &sim->recorder->layers[layer];
        int32_t first;
        if (!sim->formulas.layers.items[layer].layer.sampled)
            continue;
        ES_TRY(es_refresh_layers(sim, UINT64_C(1) << (ES_TERRAIN_RASTERS + layer)));
        ES_TRY(es_log_append(sim->recorder, &log->table, sim->terrain->rasters.rows, &first));
        for (int32_t row = first; row < log->table.count; row++)
            log->time[row] = es_time(sim);
        es_copy_layer(sim, layer, log->value + (size_t)first * sim->terrain->rasters.columns);
    }
    return ES_OK;
}

es_status es_start_formula_logs(es_sim *sim, const es_recording *recording) {
    const es_formulas *f = &sim->formulas;
    es_recorder *r = sim->recorder;
    ES_TRY(es_add_number_log(sim, &r->series, "counts/series", f->series.count));
    ES_TRY(es_add_number_log(sim, &r->drivers, "counts/drivers", f->drivers.count));
    for (size_t layer = 0; layer < f->layers.count; layer++) {
        char name[ES_TABLE_NAME_BYTES];
        (void)snprintf(name, sizeof name, "layers/%s", f->layers.items[layer].layer.name);
        ES_TRY(es_add_number_log(sim, &r->layers[layer], name,
                                 f->layers.items[layer].layer.sampled ? sim->terrain->rasters.columns : 0));
    }
    ES_TRY(es_add_sampler(r, sample_numbers, recording->counts, recording));
    return es_add_sampler(r, sample_layers, recording->layers ? recording->layers : INT64_MAX, recording);
}
