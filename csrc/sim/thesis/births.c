#include "sim/thesis/births.h"

#include "sim/claims.h"
#include "sim/events.h"
#include "sim/genes.h"
#include "sim/thesis/bodies.h"
#include "sim/thesis/matings.h"

#include <string.h>

static void copy_memory(float *column, int32_t slots, int32_t child, int32_t mother) {
    if (column)
        memcpy(column + (size_t)child * 2 * slots, column + (size_t)mother * 2 * slots,
               2 * sizeof *column * slots);
}

/* The longer the pregnancy, the better supplied the newborn, unless its species has a fixed need. */
static float newborn_need(const es_sim *sim, int32_t mother, float rate, float fixed) {
    if (isfinite(fixed))
        return fixed;
    return es_max(ES_FATAL_NEED - sim->config.rules.pregnancy_factor * rate * sim->animals.gestation[mother],
                  0);
}

static es_status bear_child(es_sim *sim, int32_t mother, int32_t child) {
    const es_animals *a = &sim->animals;
    const es_species *species = es_species_of(sim, mother);
    es_start_life(sim, child, a->species[mother], es_place_of(a, mother));
    ES_TRY(es_inherit_genes(sim, child, mother));
    es_set_metabolism(sim, child);
    a->hunger[child] = newborn_need(sim, mother, a->metabolism[mother], species->newborn_hunger);
    a->thirst[child] = newborn_need(sim, mother, a->thirst_rate[mother], species->newborn_thirst);
    if (species->inherits_memory) {
        copy_memory(a->water_memory, sim->thesis.water_slots, child, mother);
        copy_memory(a->food_memory, sim->thesis.food_slots, child, mother);
    }
    sim->counters.species[a->species[child]].births++;
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_BIRTH, child, a->id[mother]));
    return es_record_origin(sim, child, a->id[mother], a->sire[mother]);
}

static int32_t litter_size(const es_sim *sim, int32_t mother) {
    es_random random = es_random_for(sim, sim->animals.id[mother], ES_FOR_LITTER);
    float mean = es_gene_or(sim->animals.litter_size, mother, es_species_of(sim, mother)->litter_size);
    return (int32_t)es_round_randomly(&random, es_clamp(mean, 0, 1000));
}

/* The young get their ids in the order of their mothers' priorities, which no order of rows can change. */
static const es_claims *line_up_mothers(es_sim *sim) {
    for (es_worker *worker = sim->workers; worker < sim->workers + sim->parts; worker++) {
        worker->mothers.count = 0;
        for (size_t i = 0; i < worker->due.count; i++)
            ES_NOTE(worker, mothers, (es_claim){.row = worker->due.items[i]});
    }
    return es_order_claims(sim, offsetof(es_worker, mothers));
}

es_status es_settle_births(es_sim *sim) {
    es_animals *a = &sim->animals;
    const es_claims *mothers = line_up_mothers(sim);
    int64_t young = 0;
    for (size_t i = 0; i < mothers->count; i++)
        young += litter_size(sim, mothers->items[i].row);
    int32_t child = a->table.count;
    if (young)
        ES_TRY(es_table_append(&a->table, young));
    for (size_t i = 0; i < mothers->count; i++) {
        int32_t mother = mothers->items[i].row;
        for (int32_t left = litter_size(sim, mother); left > 0; left--)
            ES_TRY(bear_child(sim, mother, child++));
        ES_TRY(es_end_pregnancy(sim, mother));
        a->tag[mother] = es_animal_tag(a->species[mother], a->sex[mother], a->state[mother], 0);
        es_start_cooldown(sim, mother);
    }
    return ES_OK;
}
