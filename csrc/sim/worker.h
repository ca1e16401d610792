/* What one thread collects within a step. */
#ifndef ES_WORKER_H
#define ES_WORKER_H

#include "sim/codes.h"
#include "terrain/route.h"

#include <stdatomic.h>

/* An animal's bid for a target, which holds if they touch once all have moved. */
typedef struct {
    int32_t row, target;
    uint64_t food : 3;      /* an es_food */
    uint64_t priority : 61; /* the lowest goes first */
} es_claim;
typedef ES_LIST(es_claim) es_claims;

enum { ES_NO_SPECIES = 255 };

typedef struct {
    es_event_kind kind;
    int64_t id, other;
    uint8_t species, cause, food;
    es_vec at;
    float amount;
} es_event;

typedef ES_LIST(int32_t) es_rows;

/* One thread's results. They are merged in an order that does not depend on the number of threads. */
typedef struct {
    es_claims attacks, matings, meals;
    es_claims handed_over; /* bids for food that is another worker's to serve */
    es_claims mothers;     /* those who are `due`, to be put in the order of their priorities */
    es_rows dying, due, gone_carrots, gone_carcasses;
    ES_LIST(es_event) events;
    ES_LIST(uint8_t) bids; /* a tally by food */
    es_router router;
    atomic_int next_row; /* of its share that nobody has taken yet */
    bool failed;         /* memory ran out */
    char apart[64];      /* from the next worker's cache line */
} es_worker;

#define ES_NOTE(worker, list, ...) ((worker)->failed |= !ES_PUSH((worker)->list, __VA_ARGS__))

void es_worker_free(es_worker *worker);

#endif
