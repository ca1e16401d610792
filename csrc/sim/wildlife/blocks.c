#include "sim/wildlife/blocks.h"

#include "sim/formulas/layers.h"
#include "sim/formulas/queries.h"
#include "sim/formulas/scope.h"

enum { WORK_A_PART = 2048, LIGHT_ITEMS_A_WORK = 4 };
static const char FINITE[] = "finite and at least 0";

es_status es_prepare_with(es_sim *sim, es_program *program, int given_count, bool partners, int parts) {
    ES_TRY(es_refresh_layers(sim, program->rasters_read));
    es_scope scope = es_scope_of(sim, &sim->animals.table);
    scope.given_count = given_count;
    scope.has_partners = partners;
    return es_prepare(program, &scope, parts);
}

es_status es_run_finding(es_sim *sim, int parts, es_task *task, void *context) {
    es_findings *findings = sim->wildlife.findings;
    for (int part = 0; part < parts; part++)
        findings[part].fault.program = NULL;
    es_parallel(parts, task, context);
    for (int part = 0; part < parts; part++)
        if (findings[part].fault.program)
            return es_report_fault(sim, findings[part].fault, findings[part].reason);
    return ES_OK;
}

int es_parts_for(const es_sim *sim, int64_t work) {
    return work < 2 * (int64_t)WORK_A_PART   ? 1
           : work / WORK_A_PART < sim->parts ? (int)(work / WORK_A_PART)
                                             : sim->parts;
}

typedef struct {
    es_stretch_task *task;
    void *context;
    int32_t count;
} stretching;

static void stretch_part(void *context, int part, int parts) {
    const stretching *job = context;
    job->task(job->context, part, es_share(job->count, part, parts));
}

void es_run_in_stretches(const es_sim *sim, int32_t count, es_stretch_task *task, void *context) {
    es_parallel(es_parts_for(sim, count / LIGHT_ITEMS_A_WORK), stretch_part,
                &(stretching){task, context, count});
}

/* ---- Programs ---- */

static bool note_fault(es_sim *sim, const es_batch_of_rows *batch, int lane, es_fault fault,
                       const char *reason) {
    es_findings *findings = &sim->wildlife.findings[batch->part];
    fault.row = batch->rows[lane];
    fault.partner = batch->partners ? batch->partners[lane] : 0;
    findings->fault = fault;
    findings->reason = reason;
    return false;
}

bool es_evaluate_finding(es_sim *sim, const es_program *program, const es_batch_of_rows *batch) {
    int lane = es_evaluate_batch(program, batch);
    return lane < 0 || note_fault(sim, batch, lane, (es_fault){program, .output = -1}, NULL);
}

bool es_is_within(es_sim *sim, const es_program *program, const es_batch_of_rows *batch, int32_t output,
                  double low, double high, const char *reason) {
    const double *values = es_output(program, batch->part, output);
    int count = program->slots[program->text.outputs[output]].varies ? batch->count : 1;
    int lane = es_first_outside(program->scope.vector, count, values, low, high);
    return lane < 0 ||
           note_fault(sim, batch, lane, (es_fault){program, .output = output, .value = values[lane]}, reason);
}

bool es_evaluate_amounts(es_sim *sim, const es_program *program, const es_batch_of_rows *batch, double high) {
    bool valid = es_evaluate_finding(sim, program, batch);
    for (int32_t output = 0; valid && output < program->text.output_count; output++)
        valid = es_is_within(sim, program, batch, output, 0, high, high < INFINITY ? FINITE : "at least 0");
    return valid;
}

typedef struct {
    es_sim *sim;
    const es_program *program;
    es_row_span among;
    es_block_task *task;
    void *context;
} usage;

static void use_part(void *context, int part, int parts) {
    const usage *job = context;
    es_range share = es_share(job->among.count, part, parts);
    es_block block;
    for (int32_t output = 0; output < job->program->text.output_count; output++)
        block.outputs[output] = es_output(job->program, part, output);
    for (block.first = share.begin; block.first < share.end; block.first += ES_LANES) {
        block.animals =
            (es_row_span){job->among.rows + block.first, es_min_int(ES_LANES, share.end - block.first)};
        es_batch_of_rows batch = es_batch_of(part, block.animals.rows, block.animals.count);
        if (!es_evaluate_amounts(job->sim, job->program, &batch, ES_LARGEST))
            return;
        job->task(job->context, &block);
    }
}

/* A search reads other rows, so none may change until all are computed. */
static es_status use_afterwards(es_sim *sim, es_program *program, es_row_span among, es_block_task *task,
                                void *context) {
    es_block all = {among, 0, {0}};
    ES_TRY(es_compute(sim, program, among));
    for (int32_t output = 0; output < program->text.output_count; output++) {
        ES_TRY(es_check_selected(sim, program, output, 0, ES_LARGEST, FINITE));
        all.outputs[output] = es_selected_values(sim, output);
    }
    task(context, &all);
    return ES_OK;
}

es_status es_use_amounts(es_sim *sim, es_program *program, es_row_span among, es_block_task *task,
                         void *context) {
    if (among.count == 0)
        return ES_OK;
    if (program->text.search_count)
        return use_afterwards(sim, program, among, task, context);
    int parts = es_parts_for(sim, 2 * (int64_t)among.count);
    ES_TRY(es_prepare_with(sim, program, 0, false, parts));
    return es_run_finding(sim, parts, use_part, &(usage){sim, program, among, task, context});
}
