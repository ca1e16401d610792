/* Running a whole program, with its searches for neighbours. */
#ifndef ES_EVALUATION_H
#define ES_EVALUATION_H

#include "core/program.h"

/* Readies a program for the present state of its scope. Until that changes, each part can run it. */
es_status es_prepare(es_program *program, const es_scope *scope, int parts);
/* Runs it on up to ES_LANES rising rows. Returns -1, or the lane of a row whose radius is negative or NaN. */
int es_evaluate(const es_program *program, int part, const int32_t *rows, int count);
/* Likewise on rows in any order, with what a stage brings. */
int es_evaluate_batch(const es_program *program, const es_batch_of_rows *batch);
/* Writes the values of the first row's labelled instructions, as in ", with age = 3, beta = 0.5". It uses
 * part 0. */
void es_describe_inputs(const es_program *program, es_batch_of_rows batch, char *text, size_t size);

#endif
