/* A spatial index: a copy of some points, sorted into cells.
 *
 * The cells form strips, twice the usual search radius high, so a search reads two runs of neighbouring
 * entries. They are as narrow as gives about one point a cell. No answer depends on their shape. */
#ifndef ES_GRID_H
#define ES_GRID_H

#include "core/error.h"
#include "core/list.h"
#include "core/machine.h"
#include "core/maths.h"
#include "core/subset.h"

/* Vector loads run past the end of a run, so this many far-away entries follow the last. */
enum { ES_GRID_PADDING = 32 };

typedef struct {
    const float *x, *y;
    const uint8_t *tag; /* NULL stands for zeros */
    int32_t count;
    float width, height; /* of the world; points outside it are found too, only more slowly */
    float radius;        /* of a usual search */
    bool thrifty;        /* half as many cells: less memory, and slightly longer runs */
} es_points;

typedef struct {
    const uint8_t *chosen; /* 1 or 0 for each row; NULL stands for ones */
    int32_t count;         /* of the ones */
} es_choice;

typedef struct es_grid_part es_grid_part;

typedef struct {
    int32_t count, columns, strips;
    float columns_per_metre, strips_per_metre;
    bool vector;
    int32_t *start; /* of each cell's entries, then their count */
    float *x, *y;
    int32_t *row;
    uint8_t *tag;
    size_t entry_capacity, cell_capacity;
    es_grid_part *parts;
    int part_count;
} es_grid;

/* Builds or rebuilds a grid, which starts zeroed. Several parts pay only for points nearly in grid order. */
es_status es_grid_build(es_grid *grid, const es_points *points, int parts, bool vector);
/* Likewise, of only some of the points. They keep their rows. */
es_status es_grid_build_some(es_grid *grid, const es_points *points, es_choice choice, int parts,
                             bool vector);
void es_grid_free(es_grid *grid);

/* The rows, cell by cell and rising within each, and 8 spare bytes a row. Spoils the grid. */
const int32_t *es_grid_take_order(es_grid *grid, void **spare);

/* Starts loading the stretch between two shares (0 to 1) of the way through the grid, for a caller that
 * sweeps the world in grid order. */
void es_grid_prefetch(const es_grid *grid, float from, float to);

ES_INLINE int32_t es_grid_column(const es_grid *grid, float x) {
    return (int32_t)es_clamp(x * grid->columns_per_metre, 0, (float)(grid->columns - 1));
}

ES_INLINE int32_t es_grid_strip(const es_grid *grid, float y) {
    return (int32_t)es_clamp(y * grid->strips_per_metre, 0, (float)(grid->strips - 1));
}

/* The cells that a search must read: `first` to `first + span - 1`, and the same in each strip up to `last`.
 */
typedef struct {
    int32_t first, last, span;
} es_window;

ES_INLINE es_window es_grid_window(const es_grid *grid, es_vec at, float radius) {
    float reach = radius * 1.00001f; /* a distance can round down to the radius */
    int32_t west = es_grid_column(grid, at.x - reach), east = es_grid_column(grid, at.x + reach);
    return (es_window){es_grid_strip(grid, at.y - reach) * grid->columns + west,
                       es_grid_strip(grid, at.y + reach) * grid->columns + west, east - west + 1};
}

/* ---- Searches. A point counts when its squared distance, in floats, is at most the squared radius. ---- */

/* A walk over the points in a circle: `for (es_circle c = es_circle_at(...); es_circle_next(&c);)`. */
typedef struct {
    const es_grid *grid;
    es_vec at;
    float radius2, distance2; /* the second is that of the present point */
    es_window window;         /* its `first` is in the next strip to read */
    int32_t entry, end;
} es_circle;

static inline es_circle es_circle_at(const es_grid *grid, es_vec at, float radius) {
    return (es_circle){grid, at, radius * radius, 0, es_grid_window(grid, at, es_min(radius, 1e18f)), 0, 0};
}

static inline bool es_circle_next(es_circle *c) {
    for (c->entry++;; c->window.first += c->grid->columns) {
        for (; c->entry < c->end; c->entry++) {
            c->distance2 = es_distance2((es_vec){c->grid->x[c->entry], c->grid->y[c->entry]}, c->at);
            if (c->distance2 <= c->radius2)
                return true;
        }
        if (c->window.first > c->window.last)
            return false;
        c->entry = c->grid->start[c->window.first];
        c->end = c->grid->start[c->window.first + c->window.span];
    }
}

/* A tag holds a kind (0 to 63) and a variant (0 to 3). */
#define ES_TAG(kind, variant) ((uint8_t)((kind) << 2 | (variant)))
#define ES_TAG_BIT(tag) (1u << ((tag)&31))

typedef struct {
    int32_t row; /* -1 for none */
    float distance2;
    es_vec at;
} es_hit;

#define ES_NO_HIT ((es_hit){-1, -1, {0, 0}})

typedef struct {
    es_vec at;
    float radius;
    uint64_t kinds;     /* a bit for each kind that counts */
    int32_t variant;    /* the one that counts, or 0 for all */
    int32_t self;       /* a row that does not count, or -1 */
    const int64_t *ids; /* by row; the lowest wins a tie */
} es_search;

/* The nearest point that comes after `previous`, which is ES_NO_HIT at first. */
es_hit es_grid_nearest(const es_grid *grid, const es_search *search, es_hit previous);

/* The entry (not the row) of the point with a tag that lies exactly on a spot, or -1. The lowest id wins. */
int32_t es_grid_entry_at(const es_grid *grid, es_vec at, uint8_t tag, const int64_t *ids);

/* For each of up to ES_BLOCK circles, the union of ES_TAG_BIT over the points in it. */
void es_grid_scan(const es_grid *grid, int count, const float *x, const float *y, const float *radius,
                  uint32_t *seen);

#endif
