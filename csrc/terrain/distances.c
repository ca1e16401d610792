#include "terrain/distances.h"

#include <math.h>
#include <stdlib.h>

/* Cells to the nearest marked one in the same column. */
static void measure_columns(double *cells, int32_t columns, int32_t rows) {
    size_t count = (size_t)columns * rows;
    for (size_t cell = 0; cell < count; cell++)
        cells[cell] = cells[cell] != 0 ? 0 : cell < (size_t)columns ? INFINITY : cells[cell - columns] + 1;
    for (size_t cell = count - columns; cell-- > 0;)
        cells[cell] = cells[cell + columns] + 1 < cells[cell] ? cells[cell + columns] + 1 : cells[cell];
}

/* The squared distance to one column's nearest cell, along a row, and from where on it is the least. */
typedef struct {
    double column, height, from;
} parabola;

static double crossing(parabola a, parabola b) {
    return (b.height + b.column * b.column - a.height - a.column * a.column) / (2 * (b.column - a.column));
}

/* The lower envelope of those parabolas (Felzenszwalb and Huttenlocher 2012). */
static void measure_row(double *row, int32_t columns, double cell_size, parabola *envelope) {
    int32_t count = 0;
    for (int32_t column = 0; column < columns; column++) {
        parabola next = {column, row[column] * row[column], -INFINITY};
        if (isinf(next.height))
            continue;
        while (count && (next.from = crossing(envelope[count - 1], next)) <= envelope[count - 1].from)
            count--;
        envelope[count++] = next;
    }
    for (int32_t column = 0, at = 0; count && column < columns; column++) {
        while (at + 1 < count && envelope[at + 1].from < column)
            at++;
        double along = column - envelope[at].column;
        row[column] = sqrt(along * along + envelope[at].height) * cell_size;
    }
}

es_status es_measure_distances(double *cells, int32_t columns, int32_t rows, double cell_size) {
    parabola *envelope = malloc(columns * sizeof *envelope);
    if (envelope == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the distances on %d by %d cells", columns, rows);
    measure_columns(cells, columns, rows);
    for (int32_t row = 0; row < rows; row++)
        measure_row(cells + (size_t)row * columns, columns, cell_size, envelope);
    free(envelope);
    return ES_OK;
}
