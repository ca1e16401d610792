#include "sim/formulas/queries.h"

#include "core/distributions.h"
#include "sim/formulas/layers.h"
#include "sim/formulas/scope.h"

#include <string.h>

/* Threads take chunks of rows as they come. Each chunk has its own place for results, so that leaves no
 * trace. */
enum { CHUNK = 8 * ES_LANES, ROWS_A_WORKER = 1024 };
_Static_assert((int)ES_LANES <= (int)ES_MOST_DRAWS, "one call tests a block's draws");

typedef struct {
    const es_query *query;
    const es_table *table;
    const int32_t *among; /* NULL for all rows */
    int32_t count;
    es_selection *selection;
    double seconds;
    uint64_t key;
    atomic_int next_chunk;
} job;

/* One chunk's rows that are still chosen. */
typedef struct {
    int part;
    int32_t count, *rows;
    es_fault fault;
} chunk;

/* Runs a program on a block of the chunk. False if an output is NaN, or less than `low`. */
static bool evaluate(const es_program *program, chunk *c, int32_t first, int count, double low) {
    int lane = es_evaluate(program, c->part, c->rows + first, count);
    if (lane >= 0)
        c->fault = (es_fault){program, c->rows[first + lane], -1, .value = 0};
    for (int32_t output = 0; !c->fault.program && output < program->text.output_count; output++) {
        const double *values = es_output(program, c->part, output);
        lane = es_first_outside(program->scope.vector, count, values, low, INFINITY);
        if (lane >= 0)
            c->fault = (es_fault){program, c->rows[first + lane], output, .value = values[lane]};
    }
    return c->fault.program == NULL;
}

static bool is_uniform(const es_program *program) {
    return *program->schedule < 0;
}

static bool holds_for_all(const es_program *condition) {
    return is_uniform(condition) && fabs(*es_output(condition, 0, 0)) > 0;
}

static void keep_if(const es_program *condition, chunk *c) {
    int32_t kept = 0, *rows = c->rows;
    for (int32_t first = 0; first < c->count; first += ES_LANES) {
        int count = es_min_int(ES_LANES, c->count - first);
        if (!evaluate(condition, c, first, count, -INFINITY))
            return;
        const double *holds = es_output(condition, c->part, 0);
        for (int i = 0; i < count; i++) {
            rows[kept] = rows[first + i];
            kept += holds[i] != 0;
        }
    }
    c->count = kept;
}

static void keep_by_chance(const job *j, chunk *c) {
    const es_program *rate = j->query->rate;
    const int64_t *ids = es_ids(j->table);
    const uint64_t key = j->key;
    int32_t kept = 0, *rows = c->rows;
    for (int32_t first = 0; first < c->count; first += ES_LANES) {
        int count = es_min_int(ES_LANES, c->count - first);
        if (!evaluate(rate, c, first, count, 0))
            return;
        const double *rates = es_output(rate, c->part, rate->text.output_count - 1);
        double draws[ES_LANES], expected[ES_LANES];
        uint8_t places[ES_LANES];
        for (int i = 0; i < count; i++)
            draws[i] = es_fine_uniform(&(es_random){es_key(key, ids[rows[first + i]])});
        for (int i = 0; i < count; i++)
            expected[i] = rates[i] * j->seconds;
        for (int k = 0, firing = es_list_firing(rate->scope.vector, count, draws, expected, places);
             k < firing; k++)
            rows[kept++] = rows[first + places[k]];
    }
    c->count = kept;
}

/* Until the chunks are joined, each output has room for every row. */
static void compute_values(const job *j, chunk *c, int32_t place) {
    const es_program *program = j->query->values;
    for (int32_t first = 0; first < c->count; first += ES_LANES) {
        int count = es_min_int(ES_LANES, c->count - first);
        if (!evaluate(program, c, first, count, -INFINITY))
            return;
        for (int32_t output = 0; output < program->text.output_count; output++)
            memcpy(j->selection->values.items + (size_t)output * j->count + place + first,
                   es_output(program, c->part, output), count * sizeof(double));
    }
}

static void query_part(void *context, int part, int parts) {
    (void)parts;
    job *j = context;
    for (int32_t number;
         (size_t)(number = atomic_fetch_add(&j->next_chunk, 1)) < j->selection->chunks.count;) {
        int32_t first = number * CHUNK;
        chunk c = {.part = part,
                   .count = es_min_int(CHUNK, j->count - first),
                   .rows = j->selection->rows.items + first};
        if (j->among)
            memcpy(c.rows, j->among + first, c.count * sizeof *c.rows);
        else
            for (int32_t i = 0, count = c.count, *rows = c.rows; i < count; i++)
                rows[i] = first + i;
        for (int i = 0; i < ES_MAX_CONDITIONS; i++)
            if (j->query->conditions[i] && !holds_for_all(j->query->conditions[i]) && !c.fault.program)
                keep_if(j->query->conditions[i], &c);
        if (j->query->rate && !c.fault.program)
            keep_by_chance(j, &c);
        if (j->query->values && !c.fault.program)
            compute_values(j, &c, first);
        j->selection->chunks.items[number] = (es_chunk_result){c.count, c.fault};
    }
}

/* Closes the gaps between the chunks' results, and returns the end of them all. */
static char *join(const es_selection *selection, char *to, const char *from, size_t item_bytes) {
    for (size_t i = 0; i < selection->chunks.count; i++, from += CHUNK * item_bytes) {
        if (to != from)
            memmove(to, from, selection->chunks.items[i].count * item_bytes);
        to += selection->chunks.items[i].count * item_bytes;
    }
    return to;
}

static es_status prepare(es_sim *sim, es_program *program, int32_t table, int parts) {
    if (program == NULL)
        return ES_OK;
    ES_TRY(es_refresh_layers(sim, program->rasters_read));
    es_scope scope = es_scope_of(sim, sim->tables[table]);
    return es_prepare(program, &scope, parts);
}

/* It stops at a condition that fails for all rows alike. */
static es_status prepare_all(es_sim *sim, const es_query *query, int parts, bool *chooses_none) {
    for (int i = 0; i < ES_MAX_CONDITIONS; i++) {
        es_program *condition = query->conditions[i];
        ES_TRY(prepare(sim, condition, query->table, parts));
        if ((*chooses_none = condition && is_uniform(condition) && *es_output(condition, 0, 0) == 0))
            return ES_OK;
    }
    ES_TRY(prepare(sim, query->rate, query->table, parts));
    return prepare(sim, query->values, query->table, parts);
}

es_status es_run_query(es_sim *sim, const es_query *query, double seconds, uint64_t key) {
    return es_run_query_among(sim, query, NULL, sim->tables[query->table]->count, seconds, key);
}

es_status es_run_query_among(es_sim *sim, const es_query *query, const int32_t *among, int32_t count,
                             double seconds, uint64_t key) {
    es_selection *selection = &sim->formulas.selection;
    const es_table *table = sim->tables[query->table];
    size_t rows = count, outputs = query->values ? query->values->text.output_count : 0,
           chunks = (rows + CHUNK - 1) / CHUNK;
    int parts = es_usable_threads(es_min_int(sim->execution.threads, count / ROWS_A_WORKER));
    selection->count = 0;
    if (!ES_RESERVE(selection->rows, rows + 1) || !ES_RESERVE(selection->values, rows * outputs + 1) ||
        !ES_RESERVE(selection->chunks, chunks))
        return es_fail(ES_ERROR_MEMORY, "out of memory for a formula over %d %s", count, table->name);
    selection->chunks.count = chunks;
    bool chooses_none;
    ES_TRY(prepare_all(sim, query, parts, &chooses_none));
    if (chooses_none)
        return ES_OK;
    es_parallel(parts, query_part,
                &(job){query, table, among, count, selection, seconds,
                       query->rate ? es_key(query->rate->scope.key, key) : 0, 0});
    for (size_t i = 0; i < chunks; i++) {
        if (selection->chunks.items[i].fault.program)
            return es_report_fault(sim, selection->chunks.items[i].fault, "at least 0");
        selection->count += selection->chunks.items[i].count;
    }
    join(selection, (char *)selection->rows.items, (char *)selection->rows.items, sizeof(int32_t));
    char *end = (char *)selection->values.items;
    for (size_t output = 0; output < outputs; output++)
        end = join(selection, end, (char *)(selection->values.items + output * rows), sizeof(double));
    return ES_OK;
}

es_status es_refuse_selected(const es_sim *sim, const es_program *program, int32_t output, int32_t i,
                             const char *reason) {
    es_fault fault = {program, sim->formulas.selection.rows.items[i], output,
                      .value = es_selected_values(sim, output)[i]};
    return es_report_fault(sim, fault, reason);
}

es_status es_check_selected(const es_sim *sim, const es_program *program, int32_t output, double low,
                            double high, const char *reason) {
    int i = es_first_outside(sim->execution.vector, sim->formulas.selection.count,
                             es_selected_values(sim, output), low, high);
    return i < 0 ? ES_OK : es_refuse_selected(sim, program, output, i, reason);
}

es_status es_check_query(const es_sim *sim, const es_query *query) {
    return es_sim_table(sim, query->table) ? ES_OK
                                           : es_fail(ES_ERROR_VALUE, "there is no table %d", query->table);
}

es_status es_sim_query(es_sim *sim, const es_query *query, int32_t *count, const int32_t **rows,
                       const double **values) {
    ES_TRY(es_sim_sound(sim));
    ES_TRY(es_check_query(sim, query));
    ES_TRY(es_run_query(sim, query, 0, 0));
    *count = sim->formulas.selection.count;
    *rows = sim->formulas.selection.rows.items;
    *values = sim->formulas.selection.values.items;
    return ES_OK;
}
