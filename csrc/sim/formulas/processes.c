#include "sim/formulas/processes.h"

#include "core/values.h"
#include "sim/formulas/layers.h"
#include "sim/formulas/queries.h"
#include "sim/formulas/scope.h"
#include "sim/intervals.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

#define LARGEST 1e100 /* of a deposit or a direction, so that their sums and squares are finite */

/* As an edit is checked, on the value that the column would hold. */
static es_status check_column(const es_sim *sim, const es_process *process, int32_t output) {
    const es_column_info *info = &sim->tables[process->query.table]->columns[process->columns[output]].info;
    const double most[] = {[ES_U8] = UINT8_MAX, [ES_I32] = INT32_MAX, [ES_I64] = 0x1p53,
                           [ES_F32] = FLT_MAX,  [ES_F64] = DBL_MAX,   [ES_BOOL] = 1};
    double low = fmax(info->low, -most[info->type] - (info->type == ES_I32)),
           high = fmin(info->high != 0 ? info->high : FLT_MAX, most[info->type]);
    const double *values = es_selected_values(sim, output);
    bool whole = info->type != ES_F32 && info->type != ES_F64;
    for (int32_t i = 0; i < sim->formulas.selection.count; i++) {
        double value = info->type == ES_F32 && fabs(values[i]) <= FLT_MAX ? (float)values[i] : values[i];
        if (!(value >= low && value <= high) || (whole && value != (double)(int64_t)value)) {
            char reason[96];
            (void)snprintf(reason, sizeof reason, "%sfrom %g to %g", whole ? "a whole number " : "", low,
                           high == DBL_TRUE_MIN ? 0 : high);
            return es_refuse_selected(sim, process->query.values, output, i, reason);
        }
    }
    return ES_OK;
}

static es_status check_values(const es_sim *sim, const es_process *process) {
    int32_t output = 0;
    for (; output < process->column_count; output++)
        ES_TRY(check_column(sim, process, output));
    for (; output < process->column_count + process->deposit_count + 2 * process->steers; output++)
        ES_TRY(
            es_check_selected(sim, process->query.values, output, -LARGEST, LARGEST, "from -1e100 to 1e100"));
    return ES_OK;
}

/* Writes an output's values for the first so many of the chosen rows. */
static void write_selected(const es_sim *sim, int32_t output, int32_t count, es_type type, void *column) {
    const double *values = es_selected_values(sim, output);
    for (int32_t i = 0; i < count; i++)
        es_set_value(type, column, sim->formulas.selection.rows.items[i], values[i]);
}

/* The edit that changes the first so many of the chosen rows. */
static es_edit edit_of(const es_sim *sim, const es_process *process, int32_t count, void **copies) {
    es_table *table = sim->tables[process->query.table];
    for (int32_t i = 0; i < process->column_count; i++) {
        const es_column *column = &table->columns[process->columns[i]];
        memcpy(copies[i], column->data, column->row_bytes * table->count);
        write_selected(sim, i, count, column->info.type, copies[i]);
    }
    return (es_edit){table, process->column_count, process->columns, (const void *const *)copies};
}

/* The model names no row that a rule could look up, so the first one that it refuses is found by halving. */
static es_status refuse_edit(const es_sim *sim, const es_process *process, void **copies) {
    int32_t passes = 0, fails = sim->formulas.selection.count;
    while (fails - passes > 1) {
        int32_t count = passes + (fails - passes) / 2;
        es_edit edit = edit_of(sim, process, count, copies);
        *(es_check_edit(sim, process->query.table, &edit) == ES_OK ? &passes : &fails) = count;
    }
    char cause[256], whose[ES_CIRCUMSTANCE_BYTES];
    (void)snprintf(cause, sizeof cause, "%s", es_error_message());
    es_describe_circumstances(
        sim, (es_fault){process->query.values, .row = sim->formulas.selection.rows.items[passes]}, whose);
    const char *key = *process->query.values->text.output_keys, *column = strrchr(key, '.');
    return es_fail(ES_ERROR_VALUE, "%.*s: is refused%s; %s", (int)(column ? column - key : 0), key, whose,
                   cause);
}

/* A built-in column goes the whole way of an edit, so that the model can check it and follow it. */
static es_status edit_columns(es_sim *sim, const es_process *process) {
    const es_table *table = sim->tables[process->query.table];
    void *copies[ES_MAX_TARGETS] = {0};
    bool room = true;
    for (int32_t i = 0; i < process->column_count; i++)
        room &= (copies[i] = malloc(table->columns[process->columns[i]].row_bytes * table->count)) != NULL;
    es_status status = room ? ES_OK : es_fail(ES_ERROR_MEMORY, "out of memory for a copy of %s", table->name);
    if (room) {
        es_edit edit = edit_of(sim, process, sim->formulas.selection.count, copies);
        status = es_sim_write(sim, process->query.table, edit.count, edit.columns, edit.values);
    }
    if (status == ES_ERROR_VALUE)
        status = refuse_edit(sim, process, copies);
    for (int32_t i = 0; i < process->column_count; i++)
        free(copies[i]);
    return status;
}

static es_status set_columns(es_sim *sim, const es_process *process) {
    const es_column *columns = sim->tables[process->query.table]->columns;
    for (int32_t i = 0; i < process->column_count; i++)
        if (!columns[process->columns[i]].info.own)
            return edit_columns(sim, process);
    for (int32_t i = 0; i < process->column_count; i++)
        write_selected(sim, i, sim->formulas.selection.count, columns[process->columns[i]].info.type,
                       columns[process->columns[i]].data);
    return ES_OK;
}

static es_status run(es_sim *sim, const es_process *process, int number) {
    const es_selection *chosen = &sim->formulas.selection;
    int32_t table = process->query.table, output = process->column_count;
    double seconds = es_interval_seconds(sim, process->every);
    ES_TRY(es_run_query(sim, &process->query, seconds, process->key));
    ES_TRY(check_values(sim, process));
    ES_TRY(chosen->count ? set_columns(sim, process) : ES_OK);
    for (int32_t i = 0; chosen->count && i < process->deposit_count; i++)
        ES_TRY(es_deposit(sim, process->deposits[i], sim->tables[table], chosen->count, chosen->rows.items,
                          es_selected_values(sim, output + i)));
    output += process->deposit_count;
    if (process->steers)
        sim->rules[table]->steer(sim, &(es_steering){number + 1, chosen->count, chosen->rows.items,
                                                     es_selected_values(sim, output),
                                                     es_selected_values(sim, output + 1), (float)seconds});
    if (process->cause && chosen->count)
        return es_sim_kill(sim, table, chosen->count, chosen->rows.items, process->cause, process->carcass);
    return ES_OK;
}

es_status es_run_processes(es_sim *sim) {
    for (size_t i = 0; i < sim->formulas.processes.count; i++)
        if (es_interval_ends(sim, sim->formulas.processes.items[i].every))
            ES_TRY(run(sim, &sim->formulas.processes.items[i], (int)i));
    return ES_OK;
}

static bool targets_valid(const es_sim *sim, const es_process *process) {
    bool valid = (uint32_t)process->column_count <= ES_MAX_TARGETS &&
                 (uint32_t)process->deposit_count <= ES_MAX_TARGETS;
    for (int32_t i = 0; valid && i < process->column_count; i++) {
        const es_column_info *info = es_table_column(sim->tables[process->query.table], process->columns[i]);
        valid = info && info->width == 1 && (info->own || info->editable);
    }
    for (int32_t i = 0; valid && i < process->deposit_count; i++)
        valid = (size_t)process->deposits[i] < sim->formulas.layers.count &&
                sim->formulas.layers.items[process->deposits[i]].layer.kind == ES_LAYER_STOCK;
    int32_t outputs = process->query.values ? process->query.values->text.output_count : 0;
    return valid && outputs == process->column_count + process->deposit_count + 2 * process->steers;
}

es_status es_sim_add_process(es_sim *sim, const es_process *process) {
    ES_TRY(es_check_query(sim, &process->query));
    const es_table_rules *rules = sim->rules[process->query.table];
    bool can_steer = rules && rules->steer && sim->config.steered;
    if (!targets_valid(sim, process) || process->every == 0 || (process->steers && !can_steer) ||
        sim->formulas.processes.count == ES_MAX_PROCESSES)
        return es_fail(ES_ERROR_VALUE, "a process is invalid, or there are too many");
    return ES_PUSH(sim->formulas.processes, *process)
               ? ES_OK
               : es_fail(ES_ERROR_MEMORY, "out of memory for a process");
}
