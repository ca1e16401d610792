/* What each instruction of a program does to a block of values. */
#ifndef ES_OPERATIONS_H
#define ES_OPERATIONS_H

#include "core/table.h"
#include "programs.h"

enum { ES_LANES = 128 }; /* rows in a block */

typedef struct {
    es_type type;
    const void *values;
} es_array;

typedef struct {
    es_type type;
    const void *values;
    double scale;
    int32_t columns, rows, side; /* of a grid of its own, whose squares are `side` cells wide; else 0 */
} es_raster;

/* What programs can read. */
typedef struct {
    const es_table *table;  /* whose rows they run over, or NULL */
    const es_table *others; /* among which they search, or NULL */
    const double *inputs;
    const es_raster *rasters;
    int32_t input_count, raster_count, raster_columns, raster_rows;
    float cell_size;
    int32_t given_count; /* of the arrays that come with the rows */
    bool has_partners;
    int32_t age_column;
    double age_step; /* the seconds of which that column holds multiples, or 0 */
    uint64_t key;    /* of the seed and the step */
    bool vector;
} es_scope;

/* One instruction's work on one block. The result overlaps no operand. */
typedef struct {
    const es_instruction *instruction;
    const es_scope *scope;
    const double *numbers; /* of its program */
    const int32_t *rows;
    bool consecutive; /* whether the rows are */
    int count;
    const double *a, *b, *c;
    double *result;
} es_operation;

static inline int es_operand_count(es_op op) {
    return op < ES_OP_NEGATE ? 0 : op < ES_OP_ADD ? 1 : op < ES_OP_SELECT ? 2 : 3;
}

/* The first value that is NaN or outside the bounds, or -1. */
int es_first_outside(bool vector, int count, const double *values, double low, double high);

/* Reads the values at some places, or with NULL for them the first ones. */
void es_load(bool vector, es_array array, const int32_t *places, int count, double *result);

/* Does anything but the three instructions that belong to searches. */
void es_operate(const es_operation *operation);

#endif
