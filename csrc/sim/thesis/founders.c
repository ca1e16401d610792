#include "sim/thesis/founders.h"

#include "sim/events.h"
#include "sim/genes.h"
#include "sim/lives.h"
#include "sim/thesis/bodies.h"

es_status es_spawn(es_sim *sim, const es_arrivals *arrivals) {
    int32_t first = sim->animals.table.count;
    ES_TRY(es_table_append(&sim->animals.table, arrivals->count));
    for (int32_t i = 0; i < arrivals->count; i++) {
        es_start_life(sim, first + i, arrivals->kind,
                      es_place_of_arrival(sim, arrivals, i, sim->counters.animals_made));
        if (arrivals->males)
            sim->animals.sex[first + i] = arrivals->males[i] ? ES_MALE : ES_FEMALE;
        ES_TRY(es_draw_founder_genes(sim, first + i));
        es_set_metabolism(sim, first + i);
        ES_TRY(es_record_origin(sim, first + i, -1, -1));
    }
    sim->counters.species[arrivals->kind].added += arrivals->count;
    return ES_OK;
}

es_status es_place_founders(es_sim *sim) {
    int64_t founders = 0;
    for (int s = 0; s < sim->config.species_count; s++)
        founders += sim->config.species[s].count;
    ES_TRY(es_table_reserve(&sim->animals.table, founders));
    for (int s = 0; s < sim->config.species_count; s++) {
        es_arrivals arrivals = {.kind = s, .count = sim->config.species[s].count};
        ES_TRY(es_check_spawn(sim, &arrivals));
        ES_TRY(es_spawn(sim, &arrivals));
    }
    return ES_OK;
}
