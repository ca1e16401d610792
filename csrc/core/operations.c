#include "core/operations.h"

#include "core/elementary.h"
#include "core/random.h"
#include "core/values.h"

#include <float.h>

#define EACH(value)                                                                                          \
    for (int i = 0; i < count; i++)                                                                          \
        result[i] = (value);                                                                                 \
    break

/* With the sign of the divisor, as in Python. */
static double modulo(double a, double b) {
    double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

static double single(double a) {
    return fabs(a) >= FLT_MIN && fabs(a) <= FLT_MAX ? (float)a : a;
}

/* Both values are loaded first, which lets the choice vectorise. */
ES_INLINE double pick(bool condition, double yes, double no) {
    return condition ? yes : no;
}

/* The least and the greatest of two are NaN if either is. */
ES_INLINE void calculate(es_op op, int count, const double *restrict a, const double *restrict b,
                         const double *restrict c, double *restrict result) {
    /* clang-format off */
    switch (op) {
    case ES_OP_NEGATE: EACH(-a[i]);
    case ES_OP_ABS: EACH(fabs(a[i]));
    case ES_OP_FLOOR: EACH(floor(a[i]));
    case ES_OP_SINGLE: EACH(single(a[i]));
    case ES_OP_SQRT: EACH(sqrt(a[i]));
    case ES_OP_ADD: EACH(a[i] + b[i]);
    case ES_OP_SUBTRACT: EACH(a[i] - b[i]);
    case ES_OP_MULTIPLY: EACH(a[i] * b[i]);
    case ES_OP_DIVIDE: EACH(a[i] / b[i]);
    case ES_OP_MODULO: EACH(modulo(a[i], b[i]));
    case ES_OP_MIN: EACH(pick((a[i] < b[i]) | (a[i] != a[i]), a[i], b[i]));
    case ES_OP_MAX: EACH(pick((a[i] > b[i]) | (a[i] != a[i]), a[i], b[i]));
    case ES_OP_LESS: EACH(a[i] < b[i] ? 1. : 0.);
    case ES_OP_AT_MOST: EACH(a[i] <= b[i] ? 1. : 0.);
    case ES_OP_EQUAL: EACH(a[i] == b[i] ? 1. : 0.);
    case ES_OP_UNEQUAL: EACH(a[i] != b[i] ? 1. : 0.);
    case ES_OP_AND: EACH(((a[i] != 0) & (b[i] != 0)) ? 1. : 0.);
    case ES_OP_OR: EACH(((a[i] != 0) | (b[i] != 0)) ? 1. : 0.);
    default: EACH(pick(a[i] != 0, b[i], c[i]));
    }
    /* clang-format on */
}
ES_KERNEL(calculate, (es_op op, int count, const double *a, const double *b, const double *c, double *result),
          (op, count, a, b, c, result))

/* Reads `values` at each of the places, or with NULL for them from `first` on. */
ES_INLINE void load(es_type type, const void *values, int32_t first, const int32_t *restrict places,
                    int count, double *restrict result) {
#define LOAD(ctype)                                                                                          \
    if (places)                                                                                              \
        for (int i = 0; i < count; i++)                                                                      \
            result[i] = (double)((const ctype *)values)[places[i]];                                          \
    else                                                                                                     \
        for (int i = 0; i < count; i++)                                                                      \
            result[i] = (double)((const ctype *)values + first)[i];                                          \
    break
    /* clang-format off */
    switch (type) {
    case ES_F32: LOAD(float);
    case ES_F64: LOAD(double);
    case ES_I32: LOAD(int32_t);
    case ES_I64: LOAD(int64_t);
    default: LOAD(uint8_t);
    }
    /* clang-format on */
}
ES_KERNEL(load,
          (es_type type, const void *values, int32_t first, const int32_t *places, int count, double *result),
          (type, values, first, places, count, result))

void es_load(bool vector, es_array array, const int32_t *places, int count, double *result) {
    load_on(vector, array.type, array.values, 0, places, count, result);
}

/* In floats, so that a place falls in the same cell as for the rest of the simulation. */
ES_INLINE void find_cells(const es_operation *o) {
    const float size = o->scope->cell_size, last_column = (float)(o->scope->raster_columns - 1),
                last_row = (float)(o->scope->raster_rows - 1);
    const double *restrict x = o->a, *restrict y = o->b;
    double *restrict result = o->result;
    for (int i = 0, count = o->count, columns = o->scope->raster_columns; i < count; i++)
        result[i] = (int32_t)es_clamp((float)y[i] / size, 0, last_row) * columns +
                    (int32_t)es_clamp((float)x[i] / size, 0, last_column);
}
ES_KERNEL(find_cells, (const es_operation *o), (o))

/* By way of the terrain's cell. The added halves outweigh any rounding, up to a million cells a side. */
ES_INLINE void find_squares(const es_operation *o) {
    const es_raster raster = o->scope->rasters[o->instruction->index];
    const float size = o->scope->cell_size, last_column = (float)(o->scope->raster_columns - 1),
                last_row = (float)(o->scope->raster_rows - 1);
    const double *restrict x = o->a, *restrict y = o->b;
    const float squares_a_cell = 1 / (float)es_max_int(raster.side, 1);
    double *restrict result = o->result;
    for (int i = 0, count = o->count; i < count; i++) {
        int32_t column = (int32_t)es_clamp((float)x[i] / size, 0, last_column),
                row = (int32_t)es_clamp((float)y[i] / size, 0, last_row);
        result[i] = (int32_t)(((float)row + 0.5f) * squares_a_cell) * raster.columns +
                    (int32_t)(((float)column + 0.5f) * squares_a_cell);
    }
}
ES_KERNEL(find_squares, (const es_operation *o), (o))

ES_INLINE int32_t cell_number(double cell, double last) {
    cell = cell > 0 ? cell : 0;
    return (int32_t)(cell < last ? cell : last);
}

ES_INLINE void read_raster(const es_operation *o) {
    const es_raster raster = o->scope->rasters[o->instruction->index];
    const int32_t cell_count =
        raster.side ? raster.columns * raster.rows : o->scope->raster_columns * o->scope->raster_rows;
    const double last = cell_count - 1, *restrict wanted = o->a;
    const int count = o->count;
    double *restrict result = o->result;
    int32_t cells[ES_LANES];
    for (int i = 0; i < count; i++)
        cells[i] = cell_number(wanted[i], last);
    load(raster.type, raster.values, 0, cells, count, result);
    for (int i = 0; i < (raster.scale == 1 ? 0 : count); i++)
        result[i] *= raster.scale;
}
ES_KERNEL(read_raster, (const es_operation *o), (o))

/* Between the two neighbours along one axis, or at an edge between the cell and its one neighbour. */
static double rise_a_cell(const es_raster *raster, int32_t cell, int32_t place, int32_t places,
                          int32_t stride) {
    int32_t back = place > 0, on = place < places - 1;
    double rise = es_value_at(raster->type, raster->values, cell + on * stride) -
                  es_value_at(raster->type, raster->values, cell - back * stride);
    return back && on ? rise / 2 : rise;
}

static double gradient(const es_scope *scope, const es_raster *raster, double wanted) {
    int32_t columns = scope->raster_columns, cell = cell_number(wanted, columns * scope->raster_rows - 1);
    double east = rise_a_cell(raster, cell, cell % columns, columns, 1);
    double north = rise_a_cell(raster, cell, cell / columns, scope->raster_rows, columns);
    return sqrt(east * east + north * north) * raster->scale / scope->cell_size;
}

/* Outside its points, a table keeps its first or last value. */
static double look_up(const es_instruction *instruction, const double *numbers, double x) {
    const double *points = numbers + instruction->index, *values = points + instruction->count;
    int32_t at = 0;
    for (int32_t left = instruction->count; left > 1; left -= left / 2)
        at += points[at + left / 2] <= x ? left / 2 : 0;
    if (isnan(x))
        return x;
    if (instruction->op == ES_OP_STEPS || x <= points[0] || at == instruction->count - 1)
        return values[at];
    return values[at] + (x - points[at]) / (points[at + 1] - points[at]) * (values[at + 1] - values[at]);
}

static uint64_t as_id(double id) {
    return fabs(id) < 0x1p63 ? (uint64_t)(int64_t)id : 0;
}

static double draw(uint64_t key, double id, double other) {
    es_random random = {key + as_id(id) * ES_GOLDEN};
    random.counter = es_mix(random.counter) + as_id(other) * ES_GOLDEN;
    return es_fine_uniform(&random);
}

/* What reads more than its operands. False for any other operation. */
static bool read_scope(const es_operation *o) {
    const es_instruction *instruction = o->instruction;
    const es_scope *scope = o->scope;
    const int count = o->count;
    double *restrict result = o->result;
    /* clang-format off */
    switch (instruction->op) {
    case ES_OP_CONSTANT: EACH(instruction->value);
    case ES_OP_INPUT: EACH(scope->inputs[instruction->index]);
    case ES_OP_ROW: EACH(o->rows[i]);
    case ES_OP_STEPS:
    case ES_OP_LINES: EACH(look_up(instruction, o->numbers, o->a[i]));
    case ES_OP_GRADIENT: EACH(gradient(scope, &scope->rasters[instruction->index], o->a[i]));
    case ES_OP_RANDOM: EACH(draw(es_key(scope->key, instruction->key), o->a[i], o->b[i]));
    case ES_OP_CELL: (instruction->index ? find_squares_on : find_cells_on)(scope->vector, o); break;
    case ES_OP_RASTER: read_raster_on(scope->vector, o); break;
    case ES_OP_PARTNER:
    case ES_OP_COLUMN: {
        const es_column *column = &scope->table->columns[instruction->index];
        load_on(scope->vector, column->info.type, column->data, o->rows[0], o->consecutive ? NULL : o->rows, count, result);
        break;
    }
    default: return false;
    }
    /* clang-format on */
    return true;
}

static void apply(es_op op, bool vector, int count, const double *a, const double *b, const double *c,
                  double *result) {
    /* clang-format off */
    switch (op) {
    case ES_OP_EXP: es_exps(vector, count, a, result); break;
    case ES_OP_LOG: es_logs(vector, count, a, result); break;
    case ES_OP_SIN: es_sines(vector, count, a, result); break;
    case ES_OP_COS: es_cosines(vector, count, a, result); break;
    case ES_OP_POWER: es_powers(vector, count, a, b, result); break;
    case ES_OP_ATAN2: es_angles(vector, count, a, b, result); break;
    default: calculate_on(vector, op, count, a, b, c, result);
    }
    /* clang-format on */
}

void es_operate(const es_operation *o) {
    if (!read_scope(o))
        apply(o->instruction->op, o->scope->vector, o->count, o->a, o->b, o->c, o->result);
}

es_status es_apply(es_op op, bool vector, int64_t count, const double *a, const double *b, double *result) {
    if (!(op >= ES_OP_NEGATE && op <= ES_OP_COS) && !(op >= ES_OP_ADD && op <= ES_OP_OR && b))
        return es_fail(ES_ERROR_VALUE, "the operation %d needs more than these operands", op);
    for (int64_t first = 0; first < count; first += ES_LANES)
        apply(op, vector && es_vector_available(), (int)(count - first < ES_LANES ? count - first : ES_LANES),
              a + first, (b ? b : a) + first, a, result + first);
    return ES_OK;
}

ES_INLINE void count_valid(int count, const double *values, double low, double high, int64_t *valid) {
    int64_t found = 0;
    for (int i = 0; i < count; i++)
        found += ((values[i] >= low) & (values[i] <= high)) ? 1 : 0;
    *valid = found;
}
ES_KERNEL(count_valid, (int count, const double *values, double low, double high, int64_t *valid),
          (count, values, low, high, valid))

int es_first_outside(bool vector, int count, const double *values, double low, double high) {
    int64_t valid;
    count_valid_on(vector, count, values, low, high, &valid);
    for (int i = 0; valid < count; i++)
        if (!(values[i] >= low && values[i] <= high))
            return i;
    return -1;
}
