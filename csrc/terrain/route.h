/* Routes round obstacles. A walker keeps only its next waypoint, and asks again on reaching it. */
#ifndef ES_ROUTE_H
#define ES_ROUTE_H

#include "terrain/terrain.h"

typedef struct {
    int32_t cell, cost, parent; /* the parent is a node's number */
    uint32_t slot;
} es_route_node;

/* One thread's scratch. It starts zeroed. */
typedef struct {
    ES_LIST(es_route_node) nodes;
    ES_LIST(uint64_t) open; /* a binary heap */
    int32_t *slots;         /* a hash table from cell to node number + 1 */
    uint32_t slot_count;
    bool failed; /* memory ran out */
} es_router;

/* Finds the next point to walk straight to on a shortest way to `to`; both ends are within the world.
 * False if there is no way, or none among the first million cells searched. */
bool es_route_next(es_router *router, const es_terrain *terrain, es_vec from, es_vec to, es_vec *waypoint);
/* If the first thing in the straight way to `to` is water, finds the point of its bank just short of it. */
bool es_route_to_bank(const es_terrain *terrain, es_vec from, es_vec to, es_vec *bank);
void es_router_free(es_router *router);

#endif
