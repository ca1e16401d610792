/* A coarse map of which of some circles may hold a place. Many places can ask it without being sorted. */
#ifndef ES_WILDLIFE_REACH_H
#define ES_WILDLIFE_REACH_H

#include "core/list.h"
#include "core/machine.h"
#include "core/maths.h"

typedef struct {
    int32_t columns, lines;
    float cells_a_metre;
    ES_LIST(int64_t) starts; /* of each cell's rows, and then their count */
    ES_LIST(int32_t) rows;
} es_reach;

/* Circles of one radius about some rows' places, in a world of that size. */
typedef struct {
    const float *x, *y;
    const int32_t *rows;
    int32_t count;
    float radius;
    es_vec size;
} es_circles;

/* False if memory has run out. */
bool es_map_reach(es_reach *reach, const es_circles *circles);

ES_INLINE int32_t es_reach_place(const es_reach *reach, float metres, int32_t places) {
    return (int32_t)es_clamp(metres * reach->cells_a_metre, 0, (float)(places - 1));
}

ES_INLINE int32_t es_reach_cell(const es_reach *reach, es_vec at) {
    return es_reach_place(reach, at.y, reach->lines) * reach->columns +
           es_reach_place(reach, at.x, reach->columns);
}

#endif
