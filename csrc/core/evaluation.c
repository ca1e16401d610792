#include "core/evaluation.h"

#include "core/lanes.h"
#include "core/tabulation.h"

#include <stdio.h>
#include <string.h>

enum { X_COLUMN = 1, Y_COLUMN = 2 }; /* of the others */

static const float *coordinates(const es_table *table, int column) {
    return (const float *)table->columns[column].data;
}

/* ---- The index of those who can count ---- */

typedef struct {
    const es_program *filter;
    uint8_t *passes;
} filtering;

static void filter_part(void *context, int part, int parts) {
    const filtering *job = context;
    es_range share = es_share(job->filter->scope.table->count, part, parts);
    int32_t rows[ES_LANES];
    for (int32_t first = share.begin; first < share.end; first += ES_LANES) {
        es_batch_of_rows batch = {.part = part,
                                  .count = es_min_int(ES_LANES, share.end - first),
                                  .rows = rows,
                                  .consecutive = true};
        for (int i = 0; i < ES_LANES; i++)
            rows[i] = first + i;
        es_program_run_from(job->filter, job->filter->schedule, &batch);
        const double *restrict passes = es_output(job->filter, part, 0);
        uint8_t *restrict marks = job->passes + first;
        for (int i = 0, count = batch.count; i < count; i++)
            marks[i] = passes[i] != 0;
    }
}

/* Narrows the points to those that pass the filter. */
static es_status apply_filter(const es_program *filter, es_search_index *index, es_points *points,
                              int parts) {
    size_t room = (size_t)points->count + 1;
    if (!ES_RESERVE(index->passes, room) || !ES_RESERVE(index->x, room) || !ES_RESERVE(index->y, room) ||
        !ES_RESERVE(index->rows, room))
        return es_fail(ES_ERROR_MEMORY, "out of memory for a search among %d animals", points->count);
    es_parallel(parts, filter_part, &(filtering){filter, index->passes.items});
    int32_t kept = 0, *restrict rows = index->rows.items;
    for (int32_t row = 0, count = points->count; row < count; row++) {
        rows[kept] = row;
        kept += index->passes.items[row];
    }
    for (int32_t i = 0; i < kept; i++) {
        index->x.items[i] = points->x[rows[i]];
        index->y.items[i] = points->y[rows[i]];
    }
    points->x = index->x.items;
    points->y = index->y.items;
    points->count = kept;
    return ES_OK;
}

static es_status bind_and_tabulate(es_program *program, const es_scope *scope, int parts, int32_t outer) {
    ES_TRY(es_program_bind(program, scope, parts, outer));
    es_tabulate_ages(program);
    return ES_OK;
}

static es_status prepare_search(const es_program *program, int32_t at, int parts) {
    const es_instruction *instruction = &program->text.instructions[at];
    const es_neighbour_search *search = &program->text.searches[instruction->index];
    es_search_index *index = &program->indexes[instruction->index];
    es_scope scope = program->scope;
    scope.table = scope.others;
    scope.given_count = 0;
    scope.has_partners = false;
    int32_t radius = instruction->operands[2];
    es_points points = {.x = coordinates(scope.others, X_COLUMN),
                        .y = coordinates(scope.others, Y_COLUMN),
                        .count = scope.others->count,
                        .width = (float)scope.raster_columns * scope.cell_size,
                        .height = (float)scope.raster_rows * scope.cell_size,
                        .radius =
                            program->slots[radius].varies ? 0 : (float)*es_register(program, 0, radius)};
    ES_TRY(bind_and_tabulate(search->pairs, &scope, parts, at));
    ES_TRY(search->filter ? bind_and_tabulate(search->filter, &scope, parts, 0) : ES_OK);
    ES_TRY(search->filter ? apply_filter(search->filter, index, &points, parts) : ES_OK);
    ES_TRY(es_grid_build(&index->grid, &points, parts, scope.vector));
    for (int32_t entry = 0; search->filter && entry < points.count; entry++)
        index->grid.row[entry] = index->rows.items[index->grid.row[entry]];
    return ES_OK;
}

es_status es_prepare(es_program *program, const es_scope *scope, int parts) {
    ES_TRY(bind_and_tabulate(program, scope, parts, 0));
    for (const int32_t *at = program->schedule; *at >= 0; at++)
        if (program->text.instructions[*at].op == ES_OP_SEARCH)
            ES_TRY(prepare_search(program, *at, parts));
    return ES_OK;
}

/* ---- A search: pairs are gathered until they fill a block, which the program over pairs then takes ---- */

typedef struct {
    const es_program *program;
    const es_neighbour_search *search;
    const es_grid *grid;
    int part;
    double
        *results; /* a register for each sum and each nearest value; then the nearests' distances and ids */
    int32_t others[ES_LANES], lanes[ES_LANES];
} gathering;

/* One row's circle. */
typedef struct {
    float x, y, radius2;
    int32_t lane, self;
} circle;

typedef double two_doubles __attribute__((vector_size(16)));
typedef int64_t two_masks __attribute__((vector_size(16)));

/* A row's pairs are consecutive, so its totals can stay in the processor's registers, which are cleared with
 * no branch when the row changes. Several sums go side by side, since each must wait for its own last
 * addition. */
ES_INLINE void add_side_by_side(const gathering *g, int count, int first, int twos) {
    const double *terms[4];
    double *totals[4];
    two_doubles running[2] = {0};
    for (int k = 0; k < 2 * twos; k++) {
        int sum = es_min_int(first + k, g->search->sums - 1); /* an odd one out is done twice over */
        terms[k] = es_output(g->search->pairs, g->part, sum);
        totals[k] = g->results + (size_t)sum * ES_LANES;
        running[k / 2][k % 2] = totals[k][g->lanes[0]];
    }
    for (int32_t i = 0, last = g->lanes[0]; i < count; last = g->lanes[i++]) {
        int64_t lane = g->lanes[i], same = -(int64_t)(lane == last);
        for (int k = 0; k < twos; k++) {
            running[k] = (two_doubles)((two_masks)running[k] & same) +
                         (two_doubles){terms[2 * k][i], terms[2 * k + 1][i]};
            totals[2 * k][lane] = running[k][0];
            totals[2 * k + 1][lane] = running[k][1];
        }
    }
}

static void add_to_sums(const gathering *g, int count) {
    for (int first = 0; first < g->search->sums; first += 4)
        if (g->search->sums - first > 2)
            add_side_by_side(g, count, first, 2);
        else
            add_side_by_side(g, count, first, 1);
}

static double *least_distances(const gathering *g, int nearest) {
    return g->results + (size_t)(g->search->sums + g->search->nearests + 2 * nearest) * ES_LANES;
}

static void keep_nearest(const gathering *g, int count, int nearest) {
    const es_program *pairs = g->search->pairs;
    int output = g->search->sums + 3 * nearest;
    const double *distance = es_output(pairs, g->part, output), *id = es_output(pairs, g->part, output + 1),
                 *value = es_output(pairs, g->part, output + 2);
    double *least = least_distances(g, nearest), *its_id = least + ES_LANES;
    for (int i = 0; i < count; i++) {
        int32_t lane = g->lanes[i];
        if (distance[i] < least[lane] || (distance[i] == least[lane] && id[i] < its_id[lane])) {
            least[lane] = distance[i];
            its_id[lane] = id[i];
            g->results[(size_t)(g->search->sums + nearest) * ES_LANES + lane] = value[i];
        }
    }
}

static void take_pairs(const gathering *g, int count) {
    const es_program *pairs = g->search->pairs;
    es_program_run_from(
        pairs, pairs->schedule,
        &(es_batch_of_rows){
            .part = g->part, .count = count, .rows = g->others, .outer = g->program, .lanes = g->lanes});
    add_to_sums(g, count);
    for (int nearest = 0; nearest < g->search->nearests; nearest++)
        keep_nearest(g, count, nearest);
}

/* Each of these two appends those of up to eight entries that lie in the circle, and returns the new count.
 */
ES_INLINE int gather_plain(gathering *g, int count, const circle *c, int32_t entry, int32_t end) {
    const es_grid *grid = g->grid;
    for (end = es_min_int(end, entry + 8); entry < end; entry++) {
        g->others[count] = grid->row[entry];
        g->lanes[count] = c->lane;
        count +=
            (es_distance2((es_vec){grid->x[entry], grid->y[entry]}, (es_vec){c->x, c->y}) <= c->radius2) &
            (grid->row[entry] != c->self);
    }
    return count;
}

#if ES_HAS_AVX2
ES_INLINE ES_AVX2 int gather_avx2(gathering *g, int count, const circle *c, int32_t entry, int32_t end) {
    const es_grid *grid = g->grid;
    __m256 distance2 =
        es_lanes_length2(_mm256_sub_ps(_mm256_loadu_ps(grid->x + entry), _mm256_set1_ps(c->x)),
                         _mm256_sub_ps(_mm256_loadu_ps(grid->y + entry), _mm256_set1_ps(c->y)));
    __m256i rows = _mm256_loadu_si256((const __m256i *)(grid->row + entry));
    __m256i inside = _mm256_castps_si256(_mm256_cmp_ps(distance2, _mm256_set1_ps(c->radius2), _CMP_LE_OQ));
    inside = _mm256_and_si256(inside, _mm256_cmpgt_epi32(_mm256_set1_epi32(end), es_lanes_from(entry)));
    inside = _mm256_andnot_si256(_mm256_cmpeq_epi32(rows, _mm256_set1_epi32(c->self)), inside);
    unsigned chosen = _mm256_movemask_ps(_mm256_castsi256_ps(inside));
    _mm256_storeu_si256((__m256i *)(g->others + count), es_lanes_packed(rows, chosen));
    _mm256_storeu_si256((__m256i *)(g->lanes + count), _mm256_set1_epi32(c->lane));
    return count + __builtin_popcount(chosen);
}
#endif

/* A block's circles, and the cells that each must read. */
typedef struct {
    int count;
    float x[ES_LANES], y[ES_LANES], radius[ES_LANES];
    int32_t self[ES_LANES], first[ES_LANES], last[ES_LANES], span[ES_LANES];
} circles;

ES_INLINE void find_windows(const es_grid *shared, circles *restrict all) {
    const es_grid grid = *shared;
    for (int i = 0, count = all->count; i < count; i++) {
        es_window window = es_grid_window(&grid, (es_vec){all->x[i], all->y[i]}, all->radius[i]);
        all->first[i] = window.first;
        all->last[i] = window.last;
        all->span[i] = window.span;
    }
}

/* One body for both paths, so that they meet the pairs in the same order. */
#define GATHER_ALL(gather)                                                                                   \
    find_windows(g->grid, all);                                                                              \
    const int32_t *start = g->grid->start, columns = g->grid->columns;                                       \
    int count = 0;                                                                                           \
    for (int i = 0; i < all->count; i++) {                                                                   \
        circle c = {all->x[i], all->y[i], all->radius[i] * all->radius[i], i, all->self[i]};                 \
        for (int32_t cell = all->first[i]; cell <= all->last[i]; cell += columns) {                          \
            int32_t entry = start[cell], end = start[cell + all->span[i]];                                   \
            do {                                                                                             \
                if ((count = gather(g, count, &c, entry, end)) > ES_LANES - 8) {                             \
                    take_pairs(g, count);                                                                    \
                    count = 0;                                                                               \
                }                                                                                            \
            } while ((entry += 8) < end);                                                                    \
        }                                                                                                    \
    }                                                                                                        \
    if (count)                                                                                               \
    take_pairs(g, count)

static void gather_all_plain(gathering *g, circles *all) {
    GATHER_ALL(gather_plain);
}

#if ES_HAS_AVX2
static ES_AVX2 void gather_all_avx2(gathering *g, circles *all) {
    GATHER_ALL(gather_avx2);
}
#else
#define gather_all_avx2 gather_all_plain
#endif

/* ---- A search that only counts needs no pairs ---- */

static bool only_counts(const es_neighbour_search *search) {
    return search->sums == 1 && search->nearests == 0 && *search->pairs->schedule < 0 &&
           *es_output(search->pairs, 0, 0) == 1;
}

ES_INLINE void prefetch_entries(const es_grid *grid, int32_t first) {
    for (int32_t entry = first; entry < first + ES_GRID_PADDING; entry += 15) {
        es_prefetch(grid->x + entry);
        es_prefetch(grid->y + entry);
        es_prefetch(grid->row + entry);
    }
}

/* Long stretches of a fixed length, since a branch that is hard to foresee would cost more than they do. */
ES_INLINE void count_all(const es_grid *shared, circles *restrict all, double *restrict counts) {
    const es_grid grid = *shared;
    find_windows(shared, all);
    for (int i = 0; i < all->count; i++) {
        es_prefetch(grid.start + all->first[i]);
        es_prefetch(grid.start + all->last[i]);
    }
    for (int i = 0; i < all->count; i++) {
        int ahead = es_min_int(i + 3, all->count - 1);
        prefetch_entries(&grid, grid.start[all->first[ahead]]);
        prefetch_entries(&grid, grid.start[all->last[ahead]]);
        const circle c = {all->x[i], all->y[i], all->radius[i] * all->radius[i], i, all->self[i]};
        int32_t found = 0;
        for (int32_t cell = all->first[i]; cell <= all->last[i]; cell += grid.columns)
            for (int32_t entry = grid.start[cell], end = grid.start[cell + all->span[i]]; entry < end;
                 entry += ES_GRID_PADDING) {
                const float *x = grid.x + entry, *y = grid.y + entry;
                const int32_t *rows = grid.row + entry, left = end - entry;
                for (int k = 0; k < ES_GRID_PADDING; k++)
                    found += (es_distance2((es_vec){x[k], y[k]}, (es_vec){c.x, c.y}) <= c.radius2) &
                             (k < left) & (rows[k] != c.self);
            }
        counts[i] = found;
    }
}
ES_KERNEL(count_all, (const es_grid *grid, circles *all, double *counts), (grid, all, counts))

static void clear_results(const gathering *g) {
    memset(g->results, 0, sizeof(double) * ES_LANES * (g->search->sums + g->search->nearests));
    for (int nearest = 0; nearest < g->search->nearests; nearest++)
        for (int lane = 0; lane < ES_LANES; lane++) {
            least_distances(g, nearest)[lane] = INFINITY;
            least_distances(g, nearest)[ES_LANES + lane] = -INFINITY;
        }
}

static int run_search(const es_program *program, int32_t at, const es_batch_of_rows *batch) {
    const es_instruction *instruction = &program->text.instructions[at];
    const double *x = es_register(program, batch->part, instruction->operands[0]),
                 *y = es_register(program, batch->part, instruction->operands[1]),
                 *radius = es_register(program, batch->part, instruction->operands[2]);
    for (int i = 0; i < batch->count; i++)
        if (!(radius[i] >= 0))
            return i;
    circles all;
    all.count = batch->count;
    bool is_among_others = program->scope.table == program->scope.others;
    for (int i = 0; i < batch->count; i++) {
        all.x[i] = (float)x[i];
        all.y[i] = (float)y[i];
        all.radius[i] = es_min((float)radius[i], 1e18f);
        all.self[i] = is_among_others ? batch->rows[i] : -1;
    }
    gathering g;
    g.program = program;
    g.search = &program->text.searches[instruction->index];
    g.grid = &program->indexes[instruction->index].grid;
    g.part = batch->part;
    g.results = es_register(program, batch->part, at);
    clear_results(&g);
    if (only_counts(g.search))
        count_all_on(g.grid->vector, g.grid, &all, g.results);
    else
        (g.grid->vector ? gather_all_avx2 : gather_all_plain)(&g, &all);
    return -1;
}

int es_evaluate_batch(const es_program *program, const es_batch_of_rows *batch) {
    for (const int32_t *next = program->schedule; *(next = es_program_run_from(program, next, batch)) >= 0;
         next++) {
        int fault = run_search(program, *next, batch);
        if (fault >= 0)
            return fault;
    }
    return -1;
}

int es_evaluate(const es_program *program, int part, const int32_t *rows, int count) {
    es_batch_of_rows batch = es_batch_of(part, rows, count);
    return es_evaluate_batch(program, &batch);
}

void es_describe_inputs(const es_program *program, es_batch_of_rows batch, char *text, size_t size) {
    double trace[ES_MAX_INSTRUCTIONS];
    for (int32_t at = 0; at < program->text.instruction_count; at++)
        trace[at] = program->slots[at].varies ? NAN : *es_register(program, 0, at);
    batch.part = 0;
    batch.count = 1;
    batch.trace = trace;
    es_evaluate_batch(program, &batch);
    size_t used = 0;
    *text = 0;
    for (int32_t at = 0; at < program->text.instruction_count; at++) {
        const char *label = program->text.instructions[at].label;
        if (label && used + strlen(label) + 48 > size) {
            (void)snprintf(text + used, size - used, ", and more");
            return;
        }
        if (label)
            used += snprintf(text + used, size - used, ", %s%s = %.9g", used ? "" : "with ", label,
                             isnan(trace[at]) ? NAN : trace[at]);
    }
}
