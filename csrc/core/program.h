/* A program that has been checked and given its registers, and the running of its plain instructions. */
#ifndef ES_PROGRAM_H
#define ES_PROGRAM_H

#include "core/age_table.h"
#include "core/grid.h"
#include "programs.h"

/* What a search keeps between its preparation and its runs. */
typedef struct {
    es_grid grid;
    ES_LIST(uint8_t) passes; /* the filter, by row */
    ES_LIST(float) x, y;
    ES_LIST(int32_t) rows;
} es_search_index;

typedef struct {
    int32_t place; /* its first register; a search has one for each result, and two more for each nearest */
    bool varies;   /* between rows */
    bool spread;   /* it does not, but something that does reads it, so its register is filled */
    bool by_age;   /* it follows from age alone */
    int32_t kept;  /* of such a one: its place in the table of ages, or -1 if only its like read it */
} es_slot;

struct es_program {
    es_program_text text;
    es_slot *slots;           /* by instruction */
    int32_t *schedule;        /* the instructions that vary, in order, and then -1 */
    es_search_index *indexes; /* by search */
    uint64_t rasters_read;    /* a bit a raster; those of its searches too */
    uint32_t given_read;      /* likewise for the arrays that a stage brings */
    int32_t register_count;   /* each of ES_LANES doubles */

    es_age_table ages;
    es_scope scope;
    double *registers; /* a set for each part */
    int parts;
    bool changed; /* whether the last preparation gave a new value to anything that the rows read */
};

/* Up to ES_LANES rows, in one part's registers. */
typedef struct {
    int part, count;
    const int32_t *rows;
    bool consecutive;
    /* Over pairs: the program that searches, and the lane in it that each pair belongs to. */
    const es_program *outer;
    const int32_t *lanes;
    /* What a stage brings with each row, if its scope says so. */
    const es_array *given;
    const int32_t *partners;
    double *trace; /* NULL, or room for each instruction's value in the first row */
} es_batch_of_rows;

/* Of rows that rise. */
static inline es_batch_of_rows es_batch_of(int part, const int32_t *rows, int count) {
    return (es_batch_of_rows){part, count, rows, .consecutive = rows[count - 1] - rows[0] == count - 1};
}

static inline double *es_register(const es_program *program, int part, int32_t instruction) {
    return program->registers +
           ((size_t)part * program->register_count + program->slots[instruction].place) * ES_LANES;
}

/* After a run; or after the preparation, if it does not vary. */
static inline const double *es_output(const es_program *program, int part, int32_t output) {
    return es_register(program, part, program->text.outputs[output]);
}

/* Checks that the scope has all that the program reads, and computes what is the same for all rows.
 * `outer` is how many instructions of a searching program it may read. */
es_status es_program_bind(es_program *program, const es_scope *scope, int parts, int32_t outer);
void es_run_instruction(const es_program *program, int32_t at, const es_batch_of_rows *batch, double *result);
/* Runs scheduled instructions up to a search or the end, and returns that place in the schedule. */
const int32_t *es_program_run_from(const es_program *program, const int32_t *next,
                                   const es_batch_of_rows *batch);

#endif
