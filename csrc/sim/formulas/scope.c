#include "sim/formulas/scope.h"

#include <stdio.h>

es_moment es_moment_of(const es_sim *sim, int64_t steps) {
    return es_moment_after(sim->formulas.start, es_seconds(sim, steps));
}

static void set_clock(es_sim *sim) {
    int64_t steps = sim->counters.steps - sim->formulas.reads_step_start;
    es_moment now = es_moment_of(sim, steps);
    double *inputs = sim->formulas.inputs;
    inputs[ES_INPUT_TIME] = es_seconds(sim, steps);
    inputs[ES_INPUT_DAY_OF_YEAR] = (double)now.day_of_year + now.seconds / ES_DAY;
    inputs[ES_INPUT_HOUR_OF_DAY] = now.seconds / 3600;
    inputs[ES_INPUT_MONTH_DAY] = es_month_day(now.year, now.day_of_year);
}

/* Their values move whenever a view is held. */
static void show_forage(es_sim *sim) {
    for (int32_t kind = 0; kind < sim->config.forage_count; kind++) {
        const es_patchwork *patches = &sim->wildlife.patchworks[kind];
        bool exists = patches->rows.end <= sim->forage.table.count;
        sim->formulas.rasters[es_first_forage_raster(sim) + kind] =
            (es_raster){ES_F64,
                        exists ? sim->forage.amount + patches->rows.begin : NULL,
                        1,
                        patches->columns,
                        patches->lines,
                        patches->side};
    }
}

uint64_t es_version_of_rasters(const es_sim *sim, uint64_t rasters) {
    uint64_t sum = 1;
    for (; rasters; rasters &= rasters - 1)
        sum += sim->formulas.versions[__builtin_ctzll(rasters)];
    return sum;
}

es_scope es_scope_of(es_sim *sim, const es_table *table) {
    es_formulas *f = &sim->formulas;
    const es_rasters *terrain = &sim->terrain->rasters;
    set_clock(sim);
    show_forage(sim);
    f->rasters[ES_RASTER_ELEVATION] = (es_raster){ES_F32, terrain->height, .scale = 1};
    f->rasters[ES_RASTER_GROUND] = (es_raster){ES_U8, terrain->ground, .scale = 1};
    bool has_ages = table == &sim->animals.table && sim->config.model == ES_WILDLIFE_MODEL;
    return (es_scope){.table = table,
                      .others = table ? &sim->animals.table : NULL,
                      .inputs = f->inputs,
                      .rasters = f->rasters,
                      .input_count = ES_CLOCK_INPUTS + f->parameter_count + (int32_t)f->drivers.count,
                      .raster_count = es_first_forage_raster(sim) + sim->config.forage_count,
                      .raster_columns = terrain->columns,
                      .raster_rows = terrain->rows,
                      .cell_size = terrain->cell_size,
                      .age_column = sim->wildlife.age_column,
                      .age_step = has_ages ? sim->config.dt : 0,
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

static void describe_time(const es_sim *sim, char *text, size_t size) {
    es_moment now = es_moment_of(sim, sim->counters.steps - sim->formulas.reads_step_start);
    int month_day = es_month_day(now.year, now.day_of_year);
    if (sim->config.model == ES_WILDLIFE_MODEL)
        (void)snprintf(text, size, "on %04d-%02d-%02d", (int)now.year, month_day / 100, month_day % 100);
    else
        (void)snprintf(text, size, "at %.10g s", es_time(sim));
}

void es_describe_circumstances(const es_sim *sim, es_fault fault, char *text) {
    char whose[ES_NAME_BYTES + 64], when[48], inputs[600];
    es_array given[ES_GIVEN_COUNT];
    for (int i = 0; i < ES_GIVEN_COUNT; i++)
        given[i] = (es_array){ES_F64, &fault.given[i]};
    describe_row(fault.program, fault.row, whose, sizeof whose);
    describe_time(sim, when, sizeof when);
    es_describe_inputs(fault.program,
                       (es_batch_of_rows){.rows = &fault.row, .given = given, .partners = &fault.partner},
                       inputs, sizeof inputs);
    (void)snprintf(text, ES_CIRCUMSTANCE_BYTES, "%s %s%s", whose, when, inputs);
}

es_status es_report_fault(const es_sim *sim, es_fault fault, const char *reason) {
    char whose[ES_CIRCUMSTANCE_BYTES];
    es_describe_circumstances(sim, fault, whose);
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
