/* Work on threads, a block of rows at a time. */
#ifndef ES_WILDLIFE_BLOCKS_H
#define ES_WILDLIFE_BLOCKS_H

#include "core/program.h"
#include "sim/wildlife/choices.h"

/* Readies a program for threads that bring so many numbers, or a partner, with each row. */
es_status es_prepare_with(es_sim *sim, es_program *program, int given_count, bool partners, int parts);
/* Runs a task on threads, and reports the first fault among their findings. */
es_status es_run_finding(es_sim *sim, int parts, es_task *task, void *context);
/* How many threads pay for so many rows or candidates. */
int es_parts_for(const es_sim *sim, int64_t work);

typedef void es_stretch_task(void *context, int part, es_range stretch);
/* Shares out light work on so many items, of about a nanosecond each. */
void es_run_in_stretches(const es_sim *sim, int32_t count, es_stretch_task *task, void *context);

/* Runs a prepared program. False, with a fault in the part's findings, if it finds a radius impossible. */
bool es_evaluate_finding(es_sim *sim, const es_program *program, const es_batch_of_rows *batch);
/* Likewise if one output of that run lies outside the bounds. `reason` is what it must be. */
bool es_is_within(es_sim *sim, const es_program *program, const es_batch_of_rows *batch, int32_t output,
                  double low, double high, const char *reason);
/* Both, for outputs that must all be from 0 to `high`. */
bool es_evaluate_amounts(es_sim *sim, const es_program *program, const es_batch_of_rows *batch, double high);

/* Some of the animals, from the place `first` among them on, and a program's outputs for them. */
typedef struct {
    es_row_span animals;
    int32_t first;
    const double *outputs[ES_MAX_OUTPUTS];
} es_block;

typedef void es_block_task(void *context, const es_block *block);
/* Hands a task a program's outputs, which must be from 0 to ES_LARGEST. The task may change its block's rows.
 */
es_status es_use_amounts(es_sim *sim, es_program *program, es_row_span among, es_block_task *task,
                         void *context);

#endif
