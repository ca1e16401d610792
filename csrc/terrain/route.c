/* A* over the cells, with eight neighbours and no cutting of corners. It must be the exact kind: the
 * way left then shortens at every waypoint, so a walker that keeps asking cannot go in circles. */
#include "terrain/route.h"

enum { STRAIGHT = 5, DIAGONAL = 7, NODE_BITS = 20, MAX_NODES = 1 << NODE_BITS };

typedef struct {
    es_router *router;
    const es_terrain *terrain;
    int32_t goal_column, goal_row;
} search;

static uint32_t find_slot(const es_router *router, int32_t cell) {
    uint32_t mask = router->slot_count - 1, slot = (uint32_t)(cell * ES_GOLDEN >> 40) & mask;
    while (router->slots[slot] && router->nodes.items[router->slots[slot] - 1].cell != cell)
        slot = (slot + 1) & mask;
    return slot;
}

static bool make_room(es_router *router) {
    if (4 * (router->nodes.count + 8) < router->slot_count)
        return true;
    uint32_t count = router->slot_count ? 4 * router->slot_count : 4096;
    int32_t *slots = calloc(count, sizeof *slots);
    if (slots == NULL)
        return false;
    free(router->slots);
    router->slots = slots;
    router->slot_count = count;
    for (size_t n = 0; n < router->nodes.count; n++) {
        es_route_node *node = &router->nodes.items[n];
        node->slot = find_slot(router, node->cell);
        slots[node->slot] = (int32_t)n + 1;
    }
    return true;
}

static bool push_open(es_router *router, uint64_t key) {
    if (!ES_PUSH(router->open, key))
        return false;
    uint64_t *heap = router->open.items;
    size_t at = router->open.count - 1;
    for (; at > 0 && heap[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
    return true;
}

static uint64_t pop_open(es_router *router) {
    uint64_t *heap = router->open.items, top = heap[0], key = heap[--router->open.count];
    size_t at = 0, count = router->open.count;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = key;
    return top;
}

ES_INLINE void reach(const search *s, int32_t column, int32_t row, int32_t cost, int32_t parent) {
    es_router *router = s->router;
    es_route_node node = {row * s->terrain->rasters.columns + column, cost, parent, 0};
    node.slot = find_slot(router, node.cell);
    int32_t number = router->slots[node.slot] - 1;
    if (number >= 0 && router->nodes.items[number].cost <= cost)
        return;
    if (number >= 0)
        router->nodes.items[number] = node;
    else if (ES_PUSH(router->nodes, node))
        number = (router->slots[node.slot] = (int32_t)router->nodes.count) - 1;
    int32_t across = abs(column - s->goal_column), up = abs(row - s->goal_row);
    uint64_t left = STRAIGHT * es_max_int(across, up) + (DIAGONAL - STRAIGHT) * es_min_int(across, up);
    /* Among equally good nodes the one nearest the goal goes first, so open ground costs one line. */
    router->failed |= number < 0 || !push_open(router, ((cost + left) << 20 | left) << NODE_BITS | number);
}

static bool passable(const es_terrain *terrain, int32_t column, int32_t row) {
    const es_rasters *r = &terrain->rasters;
    return column >= 0 && row >= 0 && column < r->columns && row < r->rows &&
           terrain->obstacle_gap[row * r->columns + column];
}

static void expand(const search *s, int32_t number) {
    es_route_node node = s->router->nodes.items[number];
    const es_terrain *terrain = s->terrain;
    int32_t column = node.cell % terrain->rasters.columns, row = node.cell / terrain->rasters.columns;
    bool open = terrain->obstacle_gap[node.cell] > 1;
    for (int32_t y = row - 1; y <= row + 1; y++)
        for (int32_t x = column - 1; x <= column + 1; x++)
            if ((x != column || y != row) && (open || (passable(terrain, x, y) && passable(terrain, x, row) &&
                                                       passable(terrain, column, y))))
                reach(s, x, y, node.cost + (x != column && y != row ? DIAGONAL : STRAIGHT), number);
}

/* Returns the number of the node at `goal`, or -1. */
static int32_t find_path(const search *s, int32_t goal) {
    es_router *router = s->router;
    while (router->open.count && router->nodes.count + 8 < MAX_NODES && !router->failed) {
        if ((router->failed = !make_room(router)))
            break;
        int32_t number = (int32_t)(pop_open(router) & (MAX_NODES - 1));
        if (router->nodes.items[number].cell == goal)
            return number;
        expand(s, number);
    }
    return -1;
}

static es_vec centre(const es_terrain *terrain, int32_t cell) {
    int32_t column = cell % terrain->rasters.columns, row = cell / terrain->rasters.columns;
    return es_scale((es_vec){(float)column + 0.5f, (float)row + 0.5f}, terrain->rasters.cell_size);
}

/* The farthest cell of the path that can be walked straight to. */
static es_vec farthest_in_line(const search *s, int32_t number, es_vec from) {
    const es_route_node *nodes = s->router->nodes.items;
    while (nodes[number].parent > 0 &&
           !es_terrain_clear(s->terrain, from, centre(s->terrain, nodes[number].cell)))
        number = nodes[number].parent;
    return centre(s->terrain, nodes[number].cell);
}

bool es_route_next(es_router *router, const es_terrain *terrain, es_vec from, es_vec to, es_vec *waypoint) {
    *waypoint = to;
    if (es_terrain_clear(terrain, from, to))
        return true;
    if (!es_terrain_walkable(terrain, to))
        return false;
    search s = {router, terrain, es_terrain_column(terrain, to.x), es_terrain_row(terrain, to.y)};
    if ((router->failed |= !make_room(router)))
        return false;
    reach(&s, es_terrain_column(terrain, from.x), es_terrain_row(terrain, from.y), 0, -1);
    int32_t last = find_path(&s, es_terrain_cell(terrain, to));
    if (last >= 0)
        *waypoint = farthest_in_line(&s, last, from);
    for (size_t n = 0; n < router->nodes.count; n++)
        router->slots[router->nodes.items[n].slot] = 0;
    router->nodes.count = router->open.count = 0;
    return last >= 0;
}

/* The share of a move along one axis that is left behind on entering a cell. */
static float share_before(float from, float move, int32_t index, float size) {
    return move == 0 ? 0 : ((float)(index + (move < 0)) * size - from) / move;
}

bool es_route_to_bank(const es_terrain *terrain, es_vec from, es_vec to, es_vec *bank) {
    const es_rasters *r = &terrain->rasters;
    int32_t cell = es_terrain_first_obstacle(terrain, from, to);
    if (cell < 0 || r->ground[cell] != ES_GROUND_WATER)
        return false;
    es_vec move = es_sub(to, from);
    float share = es_max(share_before(from.x, move.x, cell % r->columns, r->cell_size),
                         share_before(from.y, move.y, cell / r->columns, r->cell_size));
    share -= r->cell_size / 8 / sqrtf(es_length2(move));
    *bank = es_add(from, es_scale(move, share));
    return share > 0 && es_terrain_clear(terrain, from, *bank);
}

void es_router_free(es_router *router) {
    free(router->nodes.items);
    free(router->open.items);
    free(router->slots);
    *router = (es_router){0};
}
