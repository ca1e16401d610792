/* Random and corrupted programs are refused, or run within their memory and alike on both paths. */
#include "suite.h"

#include "core/evaluation.h"
#include "core/random.h"

#include <float.h>
#include <string.h>

/* clang-format off */
#define COLUMNS(X) \
    X(int64_t, id, .high = 1e18) X(float, x, .high = 1e9) X(float, y, .high = 1e9) X(uint8_t, small, .high = 255) \
    X(int32_t, whole, .high = 1e9) X(double, any, .high = 1e9) X(float, off, .optional = true) \
    X(float, cache, .scratch = true)
/* clang-format on */
typedef ES_TABLE_OF(COLUMNS) things;
ES_DECLARATIONS(DECLARED, things, COLUMNS);

enum { ROWS = 140, SIDE = 6, LONGEST = 24, SEARCHES = 2, OUTPUTS = 12, NUMBERS = 8, TRIES = 1500 };
static const double ODD[] = {0, -0.0, 1, -1, 2.5, 7, 1e-320, 1e19, -1e39, DBL_MAX, INFINITY, -INFINITY, NAN};
static const char *const KEYS[OUTPUTS] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};

/* A program, and all that it points to. */
typedef struct {
    es_instruction instructions[LONGEST];
    int32_t outputs[OUTPUTS];
    double numbers[NUMBERS];
    es_neighbour_search searches[SEARCHES];
    es_program_text text;
    es_program *program;
    bool staged; /* it can read what a stage brings */
} draft;

static int32_t below(es_random *random, int32_t count) {
    return (int32_t)es_below(random, count);
}

static double odd_number(es_random *random) {
    return ODD[below(random, sizeof ODD / sizeof *ODD)];
}

/* An earlier instruction that is no search. */
static int32_t earlier(es_random *random, const draft *d, int32_t at) {
    int32_t chosen = below(random, at);
    return chosen - (d->instructions[chosen].op == ES_OP_SEARCH);
}

static void write_instruction(es_random *random, draft *d, int32_t at, bool over_pairs) {
    es_op op = (es_op)below(random, at < 3 ? ES_OP_NEGATE : ES_OP_SEARCH);
    op = op == ES_OP_RESULT || (op == ES_OP_OUTER && !over_pairs) ? ES_OP_COLUMN : op;
    op = (op == ES_OP_GIVEN || op == ES_OP_PARTNER) && !d->staged ? ES_OP_COLUMN : op;
    d->instructions[at] = (es_instruction){.op = op,
                                           .index = below(random, op == ES_OP_COLUMN ? 6 : 3),
                                           .count = 1 + below(random, 3),
                                           .value = odd_number(random),
                                           .label = below(random, 2) ? "a name of middling length" : NULL};
    for (int i = 0; at && i < 3; i++)
        d->instructions[at].operands[i] = earlier(random, d, at);
}

static void write_draft(es_random *random, draft *d, int32_t outputs, int32_t searches, bool over_pairs) {
    int32_t count = 12 + below(random, LONGEST - 11);
    for (int32_t at = 0; at < count; at++) {
        write_instruction(random, d, at, over_pairs);
        if (at >= 4 && at < 4 + 4 * searches && at % 4 < 2) {
            d->instructions[at].op = at % 4 ? ES_OP_RESULT : ES_OP_SEARCH;
            d->instructions[at].index = at % 4 ? 0 : at / 4 - 1;
            d->instructions[at].operands[0] = at - 1;
        }
    }
    for (int i = 0; i < OUTPUTS; i++)
        d->outputs[i] = earlier(random, d, count);
    for (int i = 0; i < NUMBERS; i++)
        d->numbers[i] = i - 3;
    d->text = (es_program_text){count,      outputs, NUMBERS,    searches,   d->instructions,
                                d->outputs, KEYS,    d->numbers, d->searches};
}

/* Only an array's own count is left alone, since C cannot check that. */
static void corrupt(es_random *random, draft *d) {
    static const int32_t WRONG[] = {-1, 0,  1,  2,  4,   5,      6,         7,        8,
                                    23, 24, 63, 64, 256, ES_OPS, INT32_MAX, INT32_MIN};
    /* Searches and their results, from 4 on, have the most to check. */
    es_instruction *one =
        &d->instructions[below(random, 2) ? 4 + below(random, 2) : below(random, d->text.instruction_count)];
    es_neighbour_search *search = &d->searches[below(random, SEARCHES)];
    int32_t *fields[] = {&one->operands[0], &one->operands[1], &one->operands[2], &one->index,
                         &one->count,       &d->outputs[0],    &search->sums,     &search->nearests};
    int32_t wrong = WRONG[below(random, sizeof WRONG / sizeof *WRONG)], choice = below(random, 12);
    if (choice < 8)
        *fields[choice] = wrong;
    else if (choice < 10)
        one->op = (es_op)(choice == 8 ? wrong : below(random, ES_OPS));
    else if (choice == 10)
        d->numbers[below(random, NUMBERS)] = odd_number(random);
    else
        search->pairs = below(random, 2) ? search->filter : NULL;
}

static void compile(es_random *random, draft *d, bool corrupted) {
    for (int faults = corrupted ? 1 + below(random, 3) : 0; faults > 0; faults--)
        corrupt(random, d);
    es_status status = es_program_create(&d->text, &d->program);
    ck_assert(status == ES_OK || (corrupted && status == ES_ERROR_VALUE));
}

/* The first of the drafts searches with the rest. */
static void compile_all(es_random *random, draft *drafts, bool corrupted) {
    for (int i = 0; i < SEARCHES; i++) {
        draft *filter = &drafts[1 + 2 * i], *pairs = filter + 1;
        int32_t sums = 1 + below(random, 6), nearests = below(random, 3);
        write_draft(random, filter, 1, 0, false);
        write_draft(random, pairs, sums + 3 * nearests, 0, true);
        compile(random, filter, corrupted && below(random, 8) == 0);
        compile(random, pairs, corrupted && below(random, 8) == 0);
        drafts->searches[i] =
            (es_neighbour_search){below(random, 2) ? filter->program : NULL, pairs->program, sums, nearests};
    }
    drafts->staged = true;
    write_draft(random, drafts, 1 + below(random, OUTPUTS), below(random, SEARCHES + 1), false);
    compile(random, drafts, corrupted);
}

static void fill(things *t) {
    es_random random = {7};
    ck_assert_int_eq(es_table_init(&t->table, "things", DECLARED), ES_OK);
    ck_assert_int_eq(es_table_append(&t->table, ROWS), ES_OK);
    for (int row = 0; row < ROWS; row++) {
        t->id[row] = row;
        t->x[row] = es_between(&random, 0, 20 * SIDE);
        t->y[row] = es_between(&random, 0, 20 * SIDE);
        t->small[row] = (uint8_t)below(&random, 20);
        t->whole[row] = (int32_t)es_random_bits(&random);
        t->any[row] = odd_number(&random);
    }
}

/* A hash of the outputs; 0 if the program cannot run. */
static uint64_t outcome(es_program *program, const things *t, bool vector, int count) {
    static const float SINGLES[SIDE * SIDE] = {1, NAN, -3};
    static const double DOUBLES[SIDE * SIDE] = {INFINITY, 2};
    static const uint8_t BYTES[SIDE * SIDE] = {255, 1};
    static const es_raster RASTERS[] = {
        {ES_F32, SINGLES, .scale = 1}, {ES_F64, DOUBLES, .scale = 0.5}, {ES_U8, BYTES, .scale = 1}};
    es_scope scope = {&t->table,
                      &t->table,
                      ODD + 3,
                      RASTERS,
                      3,
                      3,
                      SIDE,
                      SIDE,
                      20,
                      .given_count = 3,
                      .has_partners = true,
                      .key = 1,
                      .vector = vector};
    int32_t rows[ES_LANES], partners[ES_LANES];
    for (int i = 0; i < count; i++) {
        rows[i] = count % 2 ? ROWS - count + i : i * ROWS / count;
        partners[i] = i * 37 % ROWS;
    }
    const es_array given[] = {{ES_F64, t->any}, {ES_F32, t->x + 1}, {ES_U8, t->small + 2}};
    es_batch_of_rows batch = {
        vector, count, rows, rows[count - 1] - rows[0] == count - 1, .given = given, .partners = partners};
    if (es_prepare(program, &scope, 1 + vector) != ES_OK)
        return 0;
    char inputs[200];
    es_describe_inputs(program, batch, inputs, sizeof inputs);
    if (es_evaluate_batch(program, &batch) >= 0)
        return 0;
    uint64_t hash = 1, bits;
    for (int32_t output = 0; output < program->text.output_count; output++)
        for (const double *value = es_output(program, vector, output), *end = value + count; value < end;
             value++) {
            memcpy(&bits, value, sizeof bits);
            hash = es_key(hash, isnan(*value) ? 0 : bits);
        }
    return hash;
}

START_TEST(any_program_is_refused_or_runs_alike_on_both_paths) {
    things t = {0};
    fill(&t);
    int ran = 0, refused = 0;
    for (int try = 0; try < TRIES; try++) {
        es_random random = {es_key(_i, try)};
        draft drafts[1 + 2 * SEARCHES] = {0};
        compile_all(&random, drafts, _i > 0);
        refused += drafts->program == NULL;
        if (drafts->program) {
            int count = 1 + below(&random, ES_LANES);
            uint64_t plain = outcome(drafts->program, &t, false, count);
            ck_assert_msg(outcome(drafts->program, &t, es_vector_available(), count) == plain, "try %d", try);
            ran += plain != 0;
        }
        for (int i = 0; i < 1 + 2 * SEARCHES; i++)
            es_program_destroy(drafts[i].program);
    }
    ck_assert_int_gt(ran, TRIES / 8);
    ck_assert(_i == 0 || refused > TRIES / 10);
    es_table_free(&t.table);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_program_is_refused_or_runs_alike_on_both_paths, 0, 3);
}
