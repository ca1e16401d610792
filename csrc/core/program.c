#include "core/program.h"

#include "core/buffer.h"

static bool among(int64_t index, int64_t count) {
    return index >= 0 && index < count;
}

static bool is_plain(const es_program *program, int32_t outputs) {
    return program && program->text.search_count == 0 && program->text.output_count == outputs;
}

static bool search_valid(const es_neighbour_search *search) {
    return among(search->sums, ES_MAX_OUTPUTS + 1) && among(search->nearests, ES_MAX_OUTPUTS) &&
           is_plain(search->pairs, search->sums + 3 * search->nearests) &&
           (!search->filter || is_plain(search->filter, 1));
}

static bool table_valid(const es_program_text *text, const es_instruction *instruction) {
    if (instruction->index < 0 || instruction->count < 1 ||
        instruction->index + 2 * (int64_t)instruction->count > text->number_count)
        return false;
    const double *points = text->numbers + instruction->index;
    for (int32_t i = 1; i < instruction->count; i++)
        if (!(points[i - 1] < points[i]))
            return false;
    return true;
}

/* `searches` counts those so far: each must be run once, in its turn. */
static bool instruction_valid(const es_program_text *text, int32_t at, int32_t *searches) {
    const es_instruction *instruction = &text->instructions[at];
    if (!among(instruction->op, ES_OPS))
        return false;
    for (int i = 0; i < es_operand_count(instruction->op); i++)
        if (!among(instruction->operands[i], at) || (text->instructions[instruction->operands[i]].op ==
                                                     ES_OP_SEARCH) != (instruction->op == ES_OP_RESULT))
            return false;
    switch (instruction->op) {
    case ES_OP_STEPS:
    case ES_OP_LINES:
        return table_valid(text, instruction);
    case ES_OP_GIVEN:
        return among(instruction->index, 32);
    case ES_OP_CELL:
    case ES_OP_RASTER:
    case ES_OP_GRADIENT:
        return among(instruction->index, ES_MAX_RASTERS);
    case ES_OP_SEARCH:
        return instruction->index == (*searches)++ && among(instruction->index, text->search_count) &&
               search_valid(&text->searches[instruction->index]);
    case ES_OP_RESULT: {
        const es_neighbour_search *search =
            &text->searches[text->instructions[instruction->operands[0]].index];
        return among(instruction->index, search->sums + search->nearests);
    }
    default:
        return true;
    }
}

static es_status check_text(const es_program_text *text) {
    if (!among(text->instruction_count - 1LL, ES_MAX_INSTRUCTIONS) ||
        !among(text->output_count - 1LL, ES_MAX_OUTPUTS))
        return es_fail(ES_ERROR_VALUE, "a program can have 1 to %d instructions and 1 to %d outputs",
                       ES_MAX_INSTRUCTIONS, ES_MAX_OUTPUTS);
    int32_t searches = 0;
    for (int32_t at = 0; at < text->instruction_count; at++)
        if (!instruction_valid(text, at, &searches))
            return es_fail(ES_ERROR_VALUE, "instruction %d of a program is invalid", at);
    for (int32_t i = 0; i < text->output_count; i++)
        if (!among(text->outputs[i], text->instruction_count) ||
            text->instructions[text->outputs[i]].op == ES_OP_SEARCH || !text->output_keys[i])
            return es_fail(ES_ERROR_VALUE, "output %d of a program is invalid", i);
    return searches == text->search_count
               ? ES_OK
               : es_fail(ES_ERROR_VALUE, "a program has a search that it never runs");
}

/* Keeps alive, until the search, what the program over its pairs reads of this one. */
static void note_search(es_program *program, int32_t at, int32_t *last_use) {
    const es_neighbour_search *search = &program->text.searches[program->text.instructions[at].index];
    const es_program_text *pairs = &search->pairs->text;
    program->rasters_read |=
        search->pairs->rasters_read | (search->filter ? search->filter->rasters_read : 0);
    for (const es_instruction *one = pairs->instructions;
         one < pairs->instructions + pairs->instruction_count; one++)
        if (one->op == ES_OP_OUTER && among(one->index, at)) {
            last_use[one->index] = at;
            program->slots[one->index].spread = true;
        }
}

static void trace_uses(es_program *program, int32_t *last_use) {
    const es_program_text *text = &program->text;
    for (int32_t at = 0; at < text->instruction_count; at++) {
        const es_instruction *instruction = &text->instructions[at];
        es_op op = instruction->op;
        bool varies = (op >= ES_OP_COLUMN && op <= ES_OP_OUTER) || op == ES_OP_SEARCH;
        for (int i = 0; i < es_operand_count(op); i++)
            varies |= program->slots[instruction->operands[i]].varies;
        for (int i = 0; i < es_operand_count(op); i++) {
            last_use[instruction->operands[i]] = at;
            program->slots[instruction->operands[i]].spread |= varies;
        }
        program->slots[at].varies = varies;
        if (op == ES_OP_RASTER || op == ES_OP_GRADIENT)
            program->rasters_read |= UINT64_C(1) << instruction->index;
        if (op == ES_OP_GIVEN)
            program->given_read |= 1u << instruction->index;
        if (op == ES_OP_SEARCH)
            note_search(program, at, last_use);
    }
    for (int32_t i = 0; i < text->output_count; i++) {
        last_use[text->outputs[i]] = INT32_MAX;
        program->slots[text->outputs[i]].spread = true;
    }
}

/* A register is used again once its last reader has run, so that a block's work stays in the nearest cache.
 */
static void assign_registers(es_program *program, const int32_t *last_use) {
    int32_t shared[ES_MAX_INSTRUCTIONS], shared_count = 0,
                                         *next = program->schedule; /* by their last writer */
    for (int32_t at = 0; at < program->text.instruction_count; at++) {
        const es_instruction *instruction = &program->text.instructions[at];
        es_slot *slot = &program->slots[at];
        if (slot->varies)
            *next++ = at;
        if (instruction->op == ES_OP_RESULT)
            slot->place = program->slots[instruction->operands[0]].place + instruction->index;
        else if (instruction->op == ES_OP_SEARCH) {
            slot->place = program->register_count;
            program->register_count += program->text.searches[instruction->index].pairs->text.output_count;
        } else if (!slot->varies)
            slot->place = program->register_count++;
        else {
            int32_t free = 0;
            while (free < shared_count && last_use[shared[free]] >= at)
                free++;
            slot->place =
                free < shared_count ? program->slots[shared[free]].place : program->register_count++;
            shared_count += free == shared_count;
            shared[free] = at;
        }
    }
    *next = -1;
}

es_status es_program_create(const es_program_text *text, es_program **program) {
    ES_TRY(check_text(text));
    es_program *made = calloc(1, sizeof *made);
    if (made) {
        made->text = *text;
        made->ages.at = -1;
        made->slots = calloc(text->instruction_count, sizeof *made->slots);
        made->schedule = calloc(text->instruction_count + 1, sizeof *made->schedule);
        made->indexes = calloc(text->search_count + 1, sizeof *made->indexes);
    }
    if (!made || !made->slots || !made->schedule || !made->indexes) {
        es_program_destroy(made);
        return es_fail(ES_ERROR_MEMORY, "out of memory for a program");
    }
    int32_t last_use[ES_MAX_INSTRUCTIONS] = {0};
    trace_uses(made, last_use);
    assign_registers(made, last_use);
    *program = made;
    return ES_OK;
}

void es_program_destroy(es_program *program) {
    if (program == NULL)
        return;
    for (int32_t i = 0; program->indexes && i < program->text.search_count; i++) {
        es_search_index *index = &program->indexes[i];
        es_grid_free(&index->grid);
        free(index->passes.items);
        free(index->x.items);
        free(index->y.items);
        free(index->rows.items);
    }
    es_buffer_release(program->registers);
    es_buffer_release(program->ages.values);
    free(program->indexes);
    free(program->schedule);
    free(program->slots);
    free(program);
}

static bool in_scope(const es_instruction *instruction, const es_scope *scope, int32_t outer) {
    switch (instruction->op) {
    case ES_OP_INPUT:
        return among(instruction->index, scope->input_count);
    case ES_OP_GIVEN:
        return among(instruction->index, scope->given_count);
    case ES_OP_PARTNER:
    case ES_OP_COLUMN: {
        const es_column_info *info = scope->table ? es_table_column(scope->table, instruction->index) : NULL;
        return info && !info->scratch && info->width == 1 &&
               (instruction->op == ES_OP_COLUMN || scope->has_partners);
    }
    case ES_OP_OUTER:
        return among(instruction->index, outer);
    case ES_OP_CELL:
        return instruction->index == 0 || among(instruction->index, scope->raster_count);
    case ES_OP_RASTER:
    case ES_OP_GRADIENT:
        return among(instruction->index, scope->raster_count) && scope->rasters[instruction->index].values &&
               (instruction->op == ES_OP_RASTER || scope->rasters[instruction->index].side == 0);
    case ES_OP_SEARCH:
        return scope->others != NULL;
    default:
        return true;
    }
}

void es_run_instruction(const es_program *program, int32_t at, const es_batch_of_rows *batch,
                        double *result) {
    const es_instruction *instruction = &program->text.instructions[at];
    const double *operands[3] = {NULL, NULL, NULL};
    for (int i = 0; i < es_operand_count(instruction->op); i++)
        operands[i] = es_register(program, batch->part, instruction->operands[i]);
    bool of_partner = instruction->op == ES_OP_PARTNER;
    es_operate(&(es_operation){instruction, &program->scope, program->text.numbers,
                               of_partner ? batch->partners : batch->rows, batch->consecutive && !of_partner,
                               batch->count, operands[0], operands[1], operands[2], result});
}

/* Fills registers only when the value is new, which for most it seldom is. */
static void compute_uniform(es_program *program, int32_t at, bool anew) {
    double value, *first = es_register(program, 0, at);
    es_run_instruction(program, at, &(es_batch_of_rows){.count = 1}, &value);
    if (!anew && value == *first && signbit(value) == signbit(*first))
        return;
    *first = value;
    program->changed |= program->slots[at].spread;
    for (int part = 0; program->slots[at].spread && part < program->parts; part++)
        for (double *lane = es_register(program, part, at), *end = lane + ES_LANES; lane < end; lane++)
            *lane = value;
}

es_status es_program_bind(es_program *program, const es_scope *scope, int parts, int32_t outer) {
    const es_program_text *text = &program->text;
    for (int32_t at = 0; at < text->instruction_count; at++)
        if (!in_scope(&text->instructions[at], scope, outer))
            return es_fail(ES_ERROR_VALUE, "%s: instruction %d reads what is not there", *text->output_keys,
                           at);
    bool anew = parts > program->parts;
    if (anew) {
        es_buffer_release(program->registers);
        program->registers = es_buffer_create(sizeof(double) * ES_LANES * program->register_count * parts);
        program->parts = program->registers ? parts : 0;
        if (program->registers == NULL)
            return es_fail(ES_ERROR_MEMORY, "%s: out of memory for %d threads", *text->output_keys, parts);
    }
    program->scope = *scope;
    program->changed = false;
    for (int32_t at = 0; at < text->instruction_count; at++)
        if (!program->slots[at].varies && (anew || text->instructions[at].op != ES_OP_CONSTANT))
            compute_uniform(program, at, anew);
    return ES_OK;
}

static void look_up_by_age(const es_program *program, int32_t at, const es_batch_of_rows *batch,
                           const int32_t *entries) {
    int32_t kept = program->slots[at].kept;
    if (kept >= 0)
        es_load(program->scope.vector,
                (es_array){ES_F64, program->ages.values + (size_t)kept * program->ages.length}, entries,
                batch->count, es_register(program, batch->part, at));
}

const int32_t *es_program_run_from(const es_program *program, const int32_t *next,
                                   const es_batch_of_rows *batch) {
    int32_t entries[ES_LANES];
    for (bool has_entries = false; *next >= 0; next++) {
        const es_instruction *instruction = &program->text.instructions[*next];
        double *restrict result = es_register(program, batch->part, *next);
        if (instruction->op == ES_OP_SEARCH)
            break;
        if (has_entries && program->slots[*next].by_age)
            look_up_by_age(program, *next, batch, entries);
        else if (instruction->op == ES_OP_OUTER) {
            const double *outer = es_register(batch->outer, batch->part, instruction->index);
            for (int i = 0, count = batch->count; i < count; i++)
                result[i] = outer[batch->lanes[i]];
        } else if (instruction->op == ES_OP_GIVEN)
            es_load(program->scope.vector, batch->given[instruction->index], NULL, batch->count, result);
        else if (instruction->op != ES_OP_RESULT)
            es_run_instruction(program, *next, batch, result);
        if (batch->trace)
            batch->trace[*next] = *result;
        else if (*next == program->ages.at)
            has_entries =
                es_find_age_entries(&program->ages, batch->count, result, entries, program->scope.vector);
    }
    return next;
}
