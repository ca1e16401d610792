#include "sim/worker.h"

void es_worker_free(es_worker *w) {
    void *lists[] = {w->attacks.items,        w->matings.items, w->meals.items, w->handed_over.items,
                     w->mothers.items,        w->dying.items,   w->due.items,   w->gone_carrots.items,
                     w->gone_carcasses.items, w->events.items,  w->bids.items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free(lists[i]);
    es_router_free(&w->router);
}
