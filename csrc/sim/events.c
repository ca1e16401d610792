#include "sim/events.h"

#include "sim/logs.h"

static int compare_events(const void *first, const void *second) {
    const es_event *a = first, *b = second;
    return a->kind != b->kind ? ES_ORDER(a->kind, b->kind) : ES_ORDER(a->id, b->id);
}

static void write_event(const es_event_log *log, int32_t row, const es_event *event, double time) {
    log->time[row] = time;
    log->kind[row] = event->kind;
    log->id[row] = event->id;
    log->other[row] = event->other;
    log->species[row] = event->species;
    log->cause[row] = event->cause;
    log->food[row] = event->food;
    log->amount[row] = event->amount;
    log->x[row] = event->at.x;
    log->y[row] = event->at.y;
}

/* Sorted, so that the log does not show which thread saw what. */
es_status es_record_events(es_sim *sim) {
    if (sim->recorder == NULL)
        return ES_OK;
    es_worker *all = sim->workers;
    for (es_worker *worker = all + 1; worker < all + sim->parts; worker++)
        for (; worker->events.count; worker->events.count--)
            if (!ES_PUSH(all->events, worker->events.items[worker->events.count - 1]))
                return es_fail(ES_ERROR_MEMORY, "out of memory for the events");
    if (all->events.count == 0)
        return ES_OK;
    ES_SORT(all->events, compare_events);
    int32_t first;
    ES_TRY(es_log_append(sim->recorder, &sim->recorder->events.table, (int64_t)all->events.count, &first));
    for (size_t i = 0; i < all->events.count; i++)
        write_event(&sim->recorder->events, first + (int32_t)i, &all->events.items[i], es_time(sim));
    all->events.count = 0;
    return ES_OK;
}

es_status es_record_origin(es_sim *sim, int32_t row, int64_t mother, int64_t father) {
    if (sim->recorder == NULL || !sim->recorder->pedigree)
        return ES_OK;
    es_origin_log *log = &sim->recorder->origins;
    int32_t entry;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &entry));
    log->id[entry] = sim->animals.id[row];
    log->mother[entry] = mother;
    log->father[entry] = father;
    log->species[entry] = sim->animals.species[row];
    log->sex[entry] = sim->animals.sex[row];
    log->born[entry] = es_seconds(sim, sim->animals.born[row]);
    if (log->arrived)
        log->arrived[entry] = es_time(sim);
    const es_column *genes = log->table.columns + log->table.column_count - sim->config.gene_count;
    for (int g = 0; g < sim->config.gene_count; g++)
        ((float *)genes[g].data)[entry] = es_gene_column(sim, g)[row];
    return ES_OK;
}

es_status es_record_fate(es_sim *sim, int32_t row, int cause) {
    if (sim->recorder == NULL || !sim->recorder->pedigree)
        return ES_OK;
    es_fate_log *log = &sim->recorder->fates;
    int32_t entry;
    ES_TRY(es_log_append(sim->recorder, &log->table, 1, &entry));
    log->id[entry] = sim->animals.id[row];
    log->time[entry] = es_time(sim);
    log->cause[entry] = (uint8_t)cause;
    return ES_OK;
}

es_status es_record_founders(es_sim *sim) {
    for (int32_t row = 0; row < sim->animals.table.count; row++)
        ES_TRY(es_record_origin(sim, row, -1, -1));
    return ES_OK;
}
