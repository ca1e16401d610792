#include "sim/bees/errands.h"

#include "sim/bees/dance.h"
#include "sim/bees/flowers.h"

static int compare_priorities(const void *a, const void *b) {
    return ES_ORDER(((const es_errand *)a)->priority, ((const es_errand *)b)->priority);
}

static uint8_t *guests_of(const es_sim *sim, es_errand errand) {
    int32_t flower = errand.kind == ES_BEE_LANDS ? es_flower_row(sim, sim->bees.target[errand.row]) : -1;
    return flower < 0 ? NULL : &sim->apiary.guests[flower];
}

/* Gathers every thread's errands in the first list. */
static es_status gather(es_sim *sim, int parts) {
    es_errand_list *all = sim->apiary.lists;
    for (const es_errand_list *list = all + 1; list < all + parts; list++)
        for (size_t i = 0; i < list->errands.count; i++)
            if (!ES_PUSH(all->errands, list->errands.items[i]))
                return es_fail(ES_ERROR_MEMORY, "out of memory for the bees' errands");
    return ES_OK;
}

/* A bee that has a plant to itself needs no priority. The other errands stay in the list, and draw theirs. */
static void serve_the_alone(es_sim *sim, es_errand_list *all) {
    size_t count = all->errands.count;
    for (size_t i = 0; i < count; i++) {
        uint8_t *guests = guests_of(sim, all->errands.items[i]);
        if (guests)
            *guests += *guests < 2;
    }
    all->errands.count = 0;
    for (size_t i = 0; i < count; i++) {
        es_errand errand = all->errands.items[i];
        uint8_t *guests = guests_of(sim, errand);
        if (guests && *guests == 1)
            es_visit(sim, errand.row);
        else {
            errand.priority = es_random_for(sim, sim->bees.id[errand.row], ES_FOR_PRIORITY).counter;
            all->errands.items[all->errands.count++] = errand;
        }
        if (guests)
            *guests = 0;
    }
}

es_status es_run_errands(es_sim *sim) {
    ES_TRY(gather(sim, sim->apiary.parts));
    es_errand_list *all = sim->apiary.lists;
    serve_the_alone(sim, all);
    ES_SORT(all->errands, compare_priorities);
    for (size_t i = 0; i < all->errands.count; i++) {
        es_errand errand = all->errands.items[i];
        if (errand.kind == ES_BEE_LANDS)
            es_visit(sim, errand.row);
        else
            ES_TRY(es_finish_trip(sim, errand.row));
    }
    return ES_OK;
}
