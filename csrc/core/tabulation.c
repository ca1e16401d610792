#include "core/tabulation.h"

#include "core/buffer.h"

#include <math.h>
#include <string.h>

enum { MOST_ENTRIES = 1 << 16, ROWS_AN_ENTRY = 4 };
#define OLDEST 2e9 /* seconds, or about 63 years */

static bool needs_only_operands(es_op op) {
    return (op >= ES_OP_NEGATE && op <= ES_OP_LINES) || (op >= ES_OP_ADD && op <= ES_OP_OR) ||
           op == ES_OP_SELECT;
}

static bool is_costly(es_op op) {
    return (op >= ES_OP_SQRT && op <= ES_OP_LINES) || op == ES_OP_POWER || op == ES_OP_MODULO;
}

/* Marks what follows from constants and the instruction `age`. True if looking that up would save time. */
static bool mark(es_program *program, int32_t age) {
    bool costly = false;
    for (int32_t at = 0; at < program->text.instruction_count; at++) {
        const es_instruction *one = &program->text.instructions[at];
        bool by_age = needs_only_operands(one->op) && program->slots[at].varies;
        for (int i = 0; i < es_operand_count(one->op); i++) {
            int32_t operand = one->operands[i];
            by_age &= operand == age || program->slots[operand].by_age ||
                      program->text.instructions[operand].op == ES_OP_CONSTANT;
        }
        program->slots[at].by_age = by_age;
        program->slots[at].kept = -1;
        costly |= by_age && is_costly(one->op);
    }
    return costly;
}

static void keep(es_slot *slot, int32_t *count) {
    if (slot->by_age && slot->kept < 0)
        slot->kept = (*count)++;
}

/* Numbers those that the rest of the program reads, and returns how many they are. */
static int32_t number_kept(es_program *program) {
    const es_program_text *text = &program->text;
    int32_t count = 0;
    for (int32_t at = 0; at < text->instruction_count; at++)
        for (int i = 0; !program->slots[at].by_age && i < es_operand_count(text->instructions[at].op); i++)
            keep(&program->slots[text->instructions[at].operands[i]], &count);
    for (int32_t i = 0; i < text->output_count; i++)
        keep(&program->slots[text->outputs[i]], &count);
    return count;
}

static void fill_block(const es_program *program, int32_t first) {
    const es_age_table *table = &program->ages;
    for (int i = 0; i < ES_LANES; i++)
        es_register(program, 0, table->at)[i] = es_age_at(first + i, table->step);
    for (int32_t at = table->at + 1; at < program->text.instruction_count; at++) {
        const es_slot *slot = &program->slots[at];
        if (slot->by_age)
            es_run_instruction(program, at, &(es_batch_of_rows){.count = ES_LANES},
                               es_register(program, 0, at));
        if (slot->kept >= 0)
            memcpy(table->values + (size_t)slot->kept * table->length + first, es_register(program, 0, at),
                   ES_LANES * sizeof(double));
    }
}

static int32_t reader_of_age(const es_program *program) {
    for (int32_t at = 0; at < program->text.instruction_count; at++)
        if (program->text.instructions[at].op == ES_OP_COLUMN &&
            program->text.instructions[at].index == program->scope.age_column)
            return at;
    return -1;
}

/* A search would cut a run in two. Without the memory, the program simply goes on without a table. */
void es_tabulate_ages(es_program *program) {
    es_age_table *table = &program->ages;
    double step = program->scope.age_step;
    if (step == 0 || table->step != 0 || program->text.search_count)
        return;
    table->length = ES_LANES * (int32_t)ceil(fmin(OLDEST / step, MOST_ENTRIES) / ES_LANES);
    if ((table->rows_seen += program->scope.table->count) < ROWS_AN_ENTRY * (int64_t)table->length)
        return;
    table->step = step;
    int32_t age = reader_of_age(program);
    if (age >= 0 && mark(program, age))
        table->values = es_buffer_create(sizeof(double) * table->length * number_kept(program));
    table->at = table->values ? age : -1;
    for (int32_t first = 0; table->values && first < table->length; first += ES_LANES)
        fill_block(program, first);
}
