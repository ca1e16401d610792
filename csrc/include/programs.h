/* Programs: formulas, compiled to be run over blocks of rows in doubles. */
#ifndef ECOSIM_PROGRAMS_H
#define ECOSIM_PROGRAMS_H

#include "ecosim.h"

#pragma GCC visibility push(default)

enum { ES_MAX_INSTRUCTIONS = 4096, ES_MAX_OUTPUTS = 256, ES_MAX_RASTERS = 64 };

/* In the order of their number of operands. */
typedef enum {
    ES_OP_CONSTANT, /* `value` */
    ES_OP_INPUT,    /* the input `index` */
    ES_OP_COLUMN,   /* the column `index` */
    ES_OP_ROW,
    ES_OP_GIVEN,   /* the numbers `index` of those that a stage brings with its rows */
    ES_OP_PARTNER, /* the column `index`, in the row that a stage pairs with each */
    ES_OP_OUTER,   /* over pairs of neighbours: the instruction `index` of the program that searches */

    ES_OP_NEGATE,
    ES_OP_ABS,
    ES_OP_FLOOR,
    ES_OP_SINGLE, /* rounded to 32 bits, unless it is too large or too small for those */
    ES_OP_SQRT,
    ES_OP_EXP,
    ES_OP_LOG,
    ES_OP_SIN,
    ES_OP_COS,
    ES_OP_STEPS,    /* a look-up in `count` rising numbers from `index` on, which their values follow */
    ES_OP_LINES,    /* likewise, interpolated */
    ES_OP_RASTER,   /* of a cell: the value of the raster `index` */
    ES_OP_GRADIENT, /* likewise its rise over run */
    ES_OP_RESULT,   /* of a search: its sum or nearest value `index` */

    ES_OP_ADD,
    ES_OP_SUBTRACT,
    ES_OP_MULTIPLY,
    ES_OP_DIVIDE,
    ES_OP_MODULO,
    ES_OP_POWER,
    ES_OP_MIN,
    ES_OP_MAX,
    ES_OP_ATAN2,
    ES_OP_LESS,
    ES_OP_AT_MOST,
    ES_OP_EQUAL,
    ES_OP_UNEQUAL,
    ES_OP_AND,
    ES_OP_OR,
    ES_OP_CELL,   /* of x and y, on the terrain's grid or on that of the raster `index` */
    ES_OP_RANDOM, /* in [0, 1), by the step, `key` and two ids */

    ES_OP_SELECT, /* a condition, the value if it holds, and the value if not */
    ES_OP_SEARCH, /* round x and y, within a radius: runs the search `index` */
    ES_OPS,
} es_op;

typedef struct {
    es_op op;
    int32_t operands[3]; /* earlier instructions */
    int32_t index, count;
    double value;
    uint64_t key;
    const char *label; /* the name under which a message shows its value, or NULL */
} es_instruction;

typedef struct es_program es_program;

/* Neither program can search itself. */
typedef struct {
    es_program *filter; /* over the others: whether one can count at all; NULL for all */
    /* Over pairs of a row and another within its radius. Its first outputs are summed. Each three of the rest
     * are a distance, an id and a value: the least finite distance gives its value, and the lowest id wins a
     * tie. */
    es_program *pairs;
    int32_t sums, nearests;
} es_neighbour_search;

typedef struct {
    int32_t instruction_count, output_count, number_count, search_count;
    const es_instruction *instructions;
    const int32_t *outputs;         /* instructions */
    const char *const *output_keys; /* of the scenario, for messages */
    const double *numbers;
    const es_neighbour_search *searches;
} es_program_text;

/* Checks a text. All that it points to must outlive the program, unchanged. */
es_status es_program_create(const es_program_text *text, es_program **program);
void es_program_destroy(es_program *program);
/* Applies an operation that needs only its operands, exactly as a program would. `b` may be NULL if unused.
 */
es_status es_apply(es_op op, bool vector, int64_t count, const double *a, const double *b, double *result);

#pragma GCC visibility pop

#endif
