/* Building a grid: a counting sort in which each part owns a range of rows and a range of cells.
 * With the rows nearly in grid order, only the few strays outside their part's cells change hands. */
#include "core/grid.h"

#include "core/buffer.h"

#include <string.h>

enum { SAMPLES = 9, MAX_SIDE = 1 << 22 };

typedef struct {
    int32_t row, cell;
} stray;

struct es_grid_part {
    es_range cells;
    int32_t natives; /* its rows that lie in its cells */
    bool failed;
    ES_LIST(stray) strays;
    char apart[64]; /* from the next part's cache line */
};

typedef struct {
    es_grid *grid;
    const es_points *points;
    const uint8_t *chosen;
} build;

/* The chosen of up to ES_BLOCK rows, and the cells of all. */
typedef struct {
    es_subset rows;
    int32_t cells[ES_BLOCK];
} batch;

ES_INLINE int32_t cell_of(const es_grid *grid, float x, float y) {
    return es_grid_strip(grid, y) * grid->columns + es_grid_column(grid, x);
}

ES_INLINE void find_cells(const es_grid *grid, const float *x, const float *y, int count, int32_t *cells) {
    const es_grid shape = *grid;
    ES_INDEPENDENT
    for (int i = 0; i < count; i++)
        cells[i] = cell_of(&shape, x[i], y[i]);
}
ES_KERNEL(find_cells, (const es_grid *grid, const float *x, const float *y, int count, int32_t *cells),
          (grid, x, y, count, cells))

static void take_batch(const build *job, int32_t first, int32_t end, batch *b) {
    const es_grid *grid = job->grid;
    int count = b->rows.count = es_min_int(ES_BLOCK, end - first);
    find_cells_on(grid->vector, grid, job->points->x + first, job->points->y + first, count, b->cells);
    if (job->chosen)
        es_subset_equal(&b->rows, job->chosen + first, true, count, grid->vector);
    else
        for (int i = 0; i < ES_BLOCK; i++)
            b->rows.index[i] = (uint8_t)i;
}

static void count_part(void *context, int part, int parts) {
    const es_grid *grid = ((build *)context)->grid;
    const es_points *points = ((build *)context)->points;
    es_grid_part *own = &grid->parts[part];
    const es_range rows = es_share(points->count, part, parts), owned = own->cells;
    int32_t *start = grid->start;
    memset(start + owned.begin, 0, (owned.end - owned.begin) * sizeof *start);
    own->strays.count = 0;
    own->failed = false;
    int32_t taken = 0;
    for (int32_t first = rows.begin; first < rows.end; first += ES_BLOCK) {
        batch b;
        take_batch(context, first, rows.end, &b);
        taken += b.rows.count;
        for (int k = 0, count = b.rows.count; k < count; k++) {
            int32_t cell = b.cells[b.rows.index[k]];
            if (es_range_holds(owned, cell))
                start[cell]++;
            else
                own->failed |= !ES_PUSH(own->strays, (stray){first + b.rows.index[k], cell});
        }
    }
    own->natives = taken - (int32_t)own->strays.count;
}

/* Adds the strays that fall in a part's cells, and turns each count into the end of the cell's entries. */
static void find_ends(const es_grid *grid, int part, int parts) {
    const es_range owned = grid->parts[part].cells;
    int32_t *start = grid->start, end = 0;
    for (int other = 0; other < parts; other++) {
        const es_grid_part *from = &grid->parts[other];
        end += other < part ? from->natives : 0;
        for (size_t i = 0; i < from->strays.count; i++) {
            int32_t cell = from->strays.items[i].cell;
            end += cell < owned.begin;
            if (es_range_holds(owned, cell))
                start[cell]++;
        }
    }
    for (int32_t cell = owned.begin; cell < owned.end; cell++)
        start[cell] = end += start[cell];
}

ES_INLINE void place(const es_grid *grid, const es_points *points, int32_t row, int32_t entry) {
    grid->x[entry] = points->x[row];
    grid->y[entry] = points->y[row];
    grid->row[entry] = row;
    grid->tag[entry] = points->tag ? points->tag[row] : 0;
}

static void place_strays(const es_grid *grid, const es_points *points, es_range owned, es_range from_parts) {
    for (const es_grid_part *from = grid->parts + from_parts.begin; from < grid->parts + from_parts.end;
         from++)
        for (size_t i = 0; i < from->strays.count; i++)
            if (es_range_holds(owned, from->strays.items[i].cell))
                place(grid, points, from->strays.items[i].row, --grid->start[from->strays.items[i].cell]);
}

/* Row by rising row, so that the order within a cell, and the rounding of sums, is the same in any parts. */
static void fill_part(void *context, int part, int parts) {
    const es_grid grid = *((build *)context)->grid;
    const es_points points = *((build *)context)->points;
    const es_range rows = es_share(points.count, part, parts), owned = grid.parts[part].cells;
    find_ends(&grid, part, parts);
    place_strays(&grid, &points, owned, (es_range){0, part});
    for (int32_t first = rows.begin; first < rows.end; first += ES_BLOCK) {
        batch b;
        take_batch(context, first, rows.end, &b);
        float ahead = (float)(first + 2 * ES_BLOCK) / (float)points.count + 4 / (float)grid.strips;
        es_grid_prefetch(&grid, ahead, ahead + ES_BLOCK / (float)points.count);
        /* Two loops: in one, each count would wait for the addresses of the last point's stores. */
        int32_t entries[ES_BLOCK], count = b.rows.count;
        for (int k = 0; k < count; k++) {
            int32_t cell = b.cells[b.rows.index[k]];
            entries[k] = es_range_holds(owned, cell) ? --grid.start[cell] : -1;
        }
        for (int k = 0; k < count; k++)
            if (entries[k] >= 0)
                place(&grid, &points, first + b.rows.index[k], entries[k]);
    }
    place_strays(&grid, &points, owned, (es_range){part + 1, parts});
}

static int compare_ints(const void *a, const void *b) {
    return ES_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

/* The median cell of the points from `row` on, which a single stray cannot mislead. */
static int32_t typical_cell(const es_grid *grid, const es_points *points, int32_t row) {
    int32_t cells[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        int32_t sample = es_min_int(row + i, points->count - 1);
        cells[i] = cell_of(grid, points->x[sample], points->y[sample]);
    }
    qsort(cells, SAMPLES, sizeof *cells, compare_ints);
    return cells[SAMPLES / 2];
}

static void share_cells(es_grid *grid, const es_points *points, int parts) {
    int32_t begin = 0;
    for (int part = 0; part < parts; part++) {
        int32_t end = grid->columns * grid->strips;
        if (part + 1 < parts)
            end = es_max_int(begin, typical_cell(grid, points, es_share(points->count, part, parts).end));
        grid->parts[part].cells = (es_range){begin, end};
        begin = end;
    }
}

static void choose_shape(es_grid *grid, const es_points *points) {
    float cells = (float)(grid->count >> points->thrifty) + 1;
    float spacing = sqrtf(points->width * points->height / cells);
    float strip_height = es_max(2.0001f * points->radius, spacing / 2);
    grid->strips = (int32_t)es_clamp(points->height / strip_height, 1, es_min(cells, MAX_SIDE));
    grid->columns = (int32_t)es_clamp(cells / (float)grid->strips, 1, MAX_SIDE);
    grid->strips_per_metre = (float)grid->strips / points->height;
    grid->columns_per_metre = (float)grid->columns / points->width;
}

static void free_parts(es_grid *grid) {
    for (int part = 0; part < grid->part_count; part++)
        free(grid->parts[part].strays.items);
    free(grid->parts);
}

static es_status reserve(es_grid *grid, int parts) {
    size_t entries = (size_t)grid->count + ES_GRID_PADDING, cells = (size_t)grid->columns * grid->strips + 1;
    if (entries > grid->entry_capacity) {
        es_buffer_release(grid->x);
        grid->x = es_buffer_create(2 * entries * (3 * sizeof(float) + 1));
        grid->entry_capacity = grid->x ? 2 * entries : 0;
    }
    if (cells > grid->cell_capacity) {
        es_buffer_release(grid->start);
        grid->start = es_buffer_create(2 * cells * sizeof *grid->start);
        grid->cell_capacity = grid->start ? 2 * cells : 0;
    }
    if (parts > grid->part_count) {
        free_parts(grid);
        grid->parts = calloc(parts, sizeof *grid->parts);
        grid->part_count = grid->parts ? parts : 0;
    }
    if (!grid->x || !grid->start || !grid->parts)
        return es_fail(ES_ERROR_MEMORY, "out of memory for an index of %d points", grid->count);
    grid->y = grid->x + entries;
    grid->row = (int32_t *)(grid->y + entries);
    grid->tag = (uint8_t *)(grid->row + entries);
    return ES_OK;
}

es_status es_grid_build_some(es_grid *grid, const es_points *points, es_choice choice, int parts,
                             bool vector) {
    parts = es_min_int(parts, points->count / 1024 + 1);
    grid->count = choice.count;
    grid->vector = vector && es_vector_available();
    choose_shape(grid, points);
    ES_TRY(reserve(grid, parts));
    share_cells(grid, points, parts);
    build job = {grid, points, choice.count < points->count ? choice.chosen : NULL};
    es_parallel(parts, count_part, &job);
    for (int part = 0; part < parts; part++)
        if (grid->parts[part].failed)
            return es_fail(ES_ERROR_MEMORY, "out of memory for an index of %d points", grid->count);
    es_parallel(parts, fill_part, &job);
    grid->start[grid->columns * grid->strips] = grid->count;
    for (int32_t entry = grid->count; entry < grid->count + ES_GRID_PADDING; entry++)
        grid->x[entry] = grid->y[entry] = NAN;
    return ES_OK;
}

es_status es_grid_build(es_grid *grid, const es_points *points, int parts, bool vector) {
    return es_grid_build_some(grid, points, (es_choice){NULL, points->count}, parts, vector);
}

static void sort_rows(int32_t *rows, int32_t count) {
    if (count > 32) {
        qsort(rows, count, sizeof *rows, compare_ints);
        return;
    }
    for (int32_t i = 1; i < count; i++) {
        int32_t row = rows[i], slot = i;
        for (; slot > 0 && rows[slot - 1] > row; slot--)
            rows[slot] = rows[slot - 1];
        rows[slot] = row;
    }
}

const int32_t *es_grid_take_order(es_grid *grid, void **spare) {
    for (int32_t cell = 0; cell < grid->columns * grid->strips; cell++)
        sort_rows(grid->row + grid->start[cell], grid->start[cell + 1] - grid->start[cell]);
    *spare = grid->x;
    return grid->row;
}

void es_grid_free(es_grid *grid) {
    free_parts(grid);
    es_buffer_release(grid->x);
    es_buffer_release(grid->start);
    *grid = (es_grid){0};
}

void es_grid_prefetch(const es_grid *grid, float from, float to) {
    es_prefetch_share(grid->start, sizeof *grid->start * grid->columns * grid->strips, from, to);
    es_prefetch_share(grid->x, sizeof *grid->x * grid->count, from, to);
    es_prefetch_share(grid->y, sizeof *grid->y * grid->count, from, to);
    es_prefetch_share(grid->row, sizeof *grid->row * grid->count, from, to);
    es_prefetch_share(grid->tag, sizeof *grid->tag * grid->count, from, to);
}
