#include "sim/dead.h"

#include "sim/events.h"
#include "sim/genomes/heredity.h"

es_status es_count_death(es_sim *sim, int32_t row, int cause, int64_t killer) {
    if (!ES_PUSH(sim->dead, row))
        return es_fail(ES_ERROR_MEMORY, "out of memory for the dead");
    es_tally *tally = &sim->counters.species[sim->animals.species[row]];
    tally->alive--;
    tally->deaths[cause]++;
    (sim->animals.state ? sim->animals.state : sim->animals.dead)[row] = ES_DEAD;
    es_event event = es_animal_event(sim, ES_EVENT_DEATH, row, killer);
    event.cause = (uint8_t)cause;
    es_log_event(sim, sim->workers, event);
    return es_record_fate(sim, row, cause);
}

es_status es_cull_inbred(es_sim *sim) {
    es_rows doomed = es_take_inbred(sim);
    for (size_t i = 0; i < doomed.count; i++)
        ES_TRY(es_count_death(sim, doomed.items[i], es_inbreeding_cause(sim, doomed.items[i]), -1));
    return ES_OK;
}

static int compare_rows(const void *a, const void *b) {
    return ES_ORDER(*(const int32_t *)a, *(const int32_t *)b);
}

static bool rises(const es_rows *rows) {
    for (size_t i = 1; i < rows->count; i++)
        if (rows->items[i - 1] > rows->items[i])
            return false;
    return true;
}

es_status es_remove_dead(es_sim *sim) {
    if (!rises(&sim->dead))
        ES_SORT(sim->dead, compare_rows);
    for (size_t i = 0; sim->genomes && i < sim->dead.count; i++)
        es_drop_genome(sim, sim->dead.items[i]);
    es_table_remove_rows(&sim->animals.table, sim->dead.items, (int32_t)sim->dead.count);
    sim->dead.count = 0;
    return ES_OK;
}
