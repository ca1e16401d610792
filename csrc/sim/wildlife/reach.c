#include "sim/wildlife/reach.h"

#include <string.h>

enum { CELLS_A_CIRCLE = 32, MOST_A_SIDE = 1 << 14 };

/* Counts a row in each cell that its circle can touch or, with `enter`, takes its count back and enters it.
 */
ES_INLINE void cover(es_reach *reach, const es_circles *c, int32_t row, bool enter) {
    float radius = c->radius * 1.00001f; /* a distance can round down to the radius */
    int32_t first = es_reach_cell(reach, (es_vec){c->x[row] - radius, c->y[row] - radius}),
            last = es_reach_cell(reach, (es_vec){c->x[row] + radius, c->y[row] + radius}),
            span = (last - first) % reach->columns;
    for (int32_t west = first; west <= last; west += reach->columns)
        for (int32_t cell = west; cell <= west + span; cell++)
            if (enter)
                reach->rows.items[--reach->starts.items[cell]] = row;
            else
                reach->starts.items[cell]++;
}

bool es_map_reach(es_reach *reach, const es_circles *c) {
    float side = es_max(c->radius, sqrtf(c->size.x * c->size.y / (CELLS_A_CIRCLE * (float)(c->count + 1))));
    reach->cells_a_metre = 1 / es_max(side, es_max(c->size.x, c->size.y) / MOST_A_SIDE);
    reach->columns = (int32_t)(c->size.x * reach->cells_a_metre) + 1;
    reach->lines = (int32_t)(c->size.y * reach->cells_a_metre) + 1;
    size_t cells = (size_t)reach->columns * reach->lines;
    if (!ES_RESERVE(reach->starts, cells + 1))
        return false;
    memset(reach->starts.items, 0, (cells + 1) * sizeof *reach->starts.items);
    for (int32_t i = 0; i < c->count; i++)
        cover(reach, c, c->rows[i], false);
    for (size_t cell = 1; cell <= cells; cell++)
        reach->starts.items[cell] += reach->starts.items[cell - 1];
    if (!ES_RESERVE(reach->rows, (size_t)reach->starts.items[cells] + 1))
        return false;
    for (int32_t i = 0; i < c->count; i++)
        cover(reach, c, c->rows[i], true);
    return true;
}
