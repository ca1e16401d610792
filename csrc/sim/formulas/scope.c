#include "sim/formulas/scope.h"

#include <stdio.h>

#define DAY 86400.0

static bool is_leap(int64_t year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* The days from the start of 1970 to that of a year, from the year 1 on. */
static int64_t days_before(int64_t year) {
    int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400 - 719162;
}

/* 100 times the month, and the day: 1 March is 301. */
static int month_day(int64_t year, int64_t day_of_year) {
    const int days[] = {31, 28 + is_leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30};
    int month = 0;
    for (; month < 11 && day_of_year >= days[month]; month++)
        day_of_year -= days[month];
    return 100 * (month + 1) + (int)day_of_year + 1;
}

/* By the Gregorian calendar. A time that falls a hair short of midnight by rounding counts as midnight. */
static void set_clock(es_sim *sim) {
    double *inputs = sim->formulas.inputs, time = es_time(sim), start_day = floor(sim->formulas.start / DAY);
    double seconds = sim->formulas.start - start_day * DAY + time, days = floor(seconds / DAY * (1 + 1e-14));
    int64_t day = (int64_t)(start_day + days), year = 1971 + (int64_t)floor((double)day / 365.2425);
    while (days_before(year) > day)
        year--;
    seconds = fmax(seconds - days * DAY, 0);
    inputs[ES_INPUT_TIME] = time;
    inputs[ES_INPUT_DAY_OF_YEAR] = (double)(day - days_before(year)) + seconds / DAY;
    inputs[ES_INPUT_HOUR_OF_DAY] = seconds / 3600;
    inputs[ES_INPUT_MONTH_DAY] = month_day(year, day - days_before(year));
}

es_scope es_scope_of(es_sim *sim, const es_table *table) {
    es_formulas *f = &sim->formulas;
    const es_rasters *terrain = &sim->terrain->rasters;
    set_clock(sim);
    f->rasters[ES_RASTER_ELEVATION] = (es_raster){ES_F32, terrain->height, 1};
    f->rasters[ES_RASTER_GROUND] = (es_raster){ES_U8, terrain->ground, 1};
    return (es_scope){.table = table,
                      .others = table ? &sim->animals.table : NULL,
                      .inputs = f->inputs,
                      .rasters = f->rasters,
                      .input_count = ES_CLOCK_INPUTS + f->parameter_count + (int32_t)f->drivers.count,
                      .raster_count = ES_TERRAIN_RASTERS + (int32_t)f->layers.count,
                      .raster_columns = terrain->columns,
                      .raster_rows = terrain->rows,
                      .cell_size = terrain->cell_size,
                      .key = es_key(es_key(es_mix(sim->counters.seed), sim->counters.steps), ES_FOR_FORMULA),
                      .vector = sim->execution.vector};
}

static void describe_row(const es_program *program, int32_t row, char *text, size_t size) {
    const es_scope *scope = &program->scope;
    *text = 0;
    if (scope->table)
        (void)snprintf(text, size, " for id %lld of the %s", (long long)es_ids(scope->table)[row],
                       scope->table->name);
    else if (*program->schedule >= 0) {
        int32_t column = row % scope->raster_columns, line = row / scope->raster_columns;
        (void)snprintf(text, size, " for the cell at (%g, %g)", (column + 0.5) * scope->cell_size,
                       (line + 0.5) * scope->cell_size);
    }
}

void es_describe_circumstances(const es_sim *sim, const es_program *program, int32_t row, char *text) {
    char whose[ES_NAME_BYTES + 64], inputs[600];
    describe_row(program, row, whose, sizeof whose);
    es_describe_inputs(program, row, inputs, sizeof inputs);
    (void)snprintf(text, ES_CIRCUMSTANCE_BYTES, "%s at %.10g s%s", whose, es_time(sim), inputs);
}

es_status es_report_fault(const es_sim *sim, es_fault fault, const char *reason) {
    char whose[ES_CIRCUMSTANCE_BYTES];
    es_describe_circumstances(sim, fault.program, fault.row, whose);
    if (fault.output < 0)
        return es_fail(ES_ERROR_VALUE, "%s: a radius is negative or NaN%s", *fault.program->text.output_keys,
                       whose);
    const char *key = fault.program->text.output_keys[fault.output];
    if (isnan(fault.value))
        return es_fail(ES_ERROR_VALUE, "%s: is NaN%s", key, whose);
    return es_fail(ES_ERROR_VALUE, "%s: must be %s, but is %.9g%s", key, reason, fault.value, whose);
}

es_status es_single_value(es_sim *sim, es_program *program, double low, double *value) {
    es_scope scope = es_scope_of(sim, NULL);
    scope.raster_count = 0;
    ES_TRY(es_prepare(program, &scope, 1));
    es_evaluate(program, 0, &(int32_t){0}, 1);
    double found = *es_output(program, 0, 0);
    if (!(found >= low && isfinite(found)))
        return es_report_fault(sim, (es_fault){program, .value = found},
                               low == 0 ? "finite and at least 0" : "finite");
    *value = found;
    return ES_OK;
}
