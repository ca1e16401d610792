/* Neighbour queries on any set of places, through a grid made for the occasion. */
#include "core/buffer.h"
#include "core/grid.h"

#include <string.h>

#define FARTHEST 1e12f /* m; squared distances stay finite */

typedef struct {
    int64_t query, row;
} pair;
typedef ES_LIST(pair) pair_list;

static es_status check_places(const es_places *places) {
    for (int32_t i = 0; i < places->count; i++)
        if (!(fabsf(places->x[i]) <= FARTHEST && fabsf(places->y[i]) <= FARTHEST))
            return es_fail(ES_ERROR_VALUE, "(%g, %g) is no point on a map", places->x[i], places->y[i]);
    return ES_OK;
}

static es_points points_of(const es_places *places) {
    es_points points = {.x = places->x, .y = places->y, .count = places->count, .width = 1, .height = 1};
    for (int32_t i = 0; i < places->count; i++) {
        points.width = es_max(points.width, places->x[i]);
        points.height = es_max(points.height, places->y[i]);
    }
    points.radius = sqrtf(points.width * points.height / (float)es_max_int(places->count, 1));
    return points;
}

static int compare_pairs(const void *a, const void *b) {
    return ES_ORDER(((const pair *)a)->row, ((const pair *)b)->row);
}

static es_status collect(const es_grid *grid, int32_t query, es_vec at, float radius, pair_list *found) {
    es_window window = es_grid_window(grid, at, radius);
    size_t first = found->count;
    for (int32_t cell = window.first; cell <= window.last; cell += grid->columns)
        for (int32_t entry = grid->start[cell]; entry < grid->start[cell + window.span]; entry++)
            if (es_distance2((es_vec){grid->x[entry], grid->y[entry]}, at) <= radius * radius &&
                !ES_PUSH(*found, (pair){query, grid->row[entry]}))
                return es_fail(ES_ERROR_MEMORY, "out of memory after %zu pairs of neighbours", found->count);
    if (found->count > first + 1)
        qsort(found->items + first, found->count - first, sizeof(pair), compare_pairs);
    return ES_OK;
}

static es_status hand_over(const pair_list *found, int64_t **pairs, int64_t *count) {
    *pairs = es_buffer_create(found->count * sizeof(pair));
    if (*pairs == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for %zu pairs of neighbours", found->count);
    if (found->count)
        memcpy(*pairs, found->items, found->count * sizeof(pair));
    *count = (int64_t)found->count;
    return ES_OK;
}

es_status es_places_within(const es_places *places, const es_places *queries, const float *radii,
                           int64_t **pairs, int64_t *count) {
    ES_TRY(check_places(places));
    ES_TRY(check_places(queries));
    for (int32_t i = 0; i < queries->count; i++)
        if (!(radii[i] >= 0))
            return es_fail(ES_ERROR_VALUE, "radius must be at least 0, not %g", radii[i]);
    es_grid grid = {0};
    pair_list found = {0};
    es_points points = points_of(places);
    es_status status = es_grid_build(&grid, &points, 1, es_vector_available());
    for (int32_t i = 0; status == ES_OK && i < queries->count; i++)
        status =
            collect(&grid, i, (es_vec){queries->x[i], queries->y[i]}, es_min(radii[i], 4 * FARTHEST), &found);
    if (status == ES_OK)
        status = hand_over(&found, pairs, count);
    free(found.items);
    es_grid_free(&grid);
    return status;
}

static es_hit widen_search(const es_grid *grid, es_search search, float limit) {
    for (;;) {
        search.radius = es_min(2 * search.radius, limit);
        es_hit hit = es_grid_nearest(grid, &search, ES_NO_HIT);
        if (hit.row >= 0 || search.radius == limit)
            return hit;
    }
}

es_status es_places_nearest(const es_places *places, const int64_t *ids, const es_places *queries,
                            const int32_t *skip, float limit, int64_t *rows, float *distances) {
    ES_TRY(check_places(places));
    ES_TRY(check_places(queries));
    if (!(limit >= 0))
        return es_fail(ES_ERROR_VALUE, "max_distance must be at least 0, not %g", limit);
    es_grid grid = {0};
    es_points points = points_of(places);
    es_status status = es_grid_build(&grid, &points, 1, es_vector_available());
    for (int32_t i = 0; status == ES_OK && i < queries->count; i++) {
        es_search search = {.at = {queries->x[i], queries->y[i]},
                            .radius = points.radius / 2,
                            .kinds = 1,
                            .self = skip ? skip[i] : -1,
                            .ids = ids};
        es_hit hit = places->count ? widen_search(&grid, search, es_min(limit, 4 * FARTHEST)) : ES_NO_HIT;
        rows[i] = hit.row;
        distances[i] = hit.row < 0 ? INFINITY : sqrtf(hit.distance2);
    }
    es_grid_free(&grid);
    return status;
}
