#include "sim/wildlife/births.h"

#include "core/distributions.h"
#include "sim/claims.h"
#include "sim/events.h"
#include "sim/formulas/queries.h"
#include "sim/genes.h"
#include "sim/lives.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/choices.h"

static bool is_due(const es_sim *sim, int32_t row) {
    return (sim->animals.pregnant[row] != 0) & (sim->animals.due[row] <= es_now(sim));
}

static int32_t next_birth(const es_sim *sim, es_row_span animals) {
    int32_t next = ES_NEVER;
    ES_EACH_ROW (row, animals)
        next = es_min_int(next, sim->animals.pregnant[row] ? sim->animals.due[row] : ES_NEVER);
    return next;
}

/* Queues the mothers with the sizes of their litters as their targets. Their priorities then fix the young's
 * ids. */
static es_status count_young(es_sim *sim, int species, es_row_span mothers, int64_t *young) {
    es_program *litter = sim->wildlife.ways[species].habits.litter;
    es_claims *queue = &sim->wildlife.queue;
    ES_TRY(es_compute(sim, litter, mothers));
    ES_TRY(es_check_selected(sim, litter, 0, 0, ES_MAX_LITTER, "from 0 to 100,000"));
    queue->count = 0;
    for (int32_t i = 0; i < mothers.count; i++) {
        es_random random = es_random_for(sim, sim->animals.id[mothers.rows[i]], ES_FOR_LITTER);
        bool poisson = sim->config.wild[species].breeding.litter_spread == ES_POISSON_LITTER;
        int64_t size = (poisson ? es_poisson : es_round_randomly)(&random, es_selected_values(sim, 0)[i]);
        if (!ES_PUSH(*queue, (es_claim){.row = mothers.rows[i], .target = (int32_t)size}))
            return es_out_of_memory(sim);
        *young += size;
    }
    es_sort_claims(sim, queue);
    return ES_OK;
}

static es_status bear(es_sim *sim, int32_t mother, int32_t child) {
    const es_animals *a = &sim->animals;
    es_enter_life(sim, child, a->species[mother], es_place_of(a, mother));
    es_enter_group(sim, child, mother);
    es_set_ages(sim, (es_range){child, child + 1});
    a->mother[child] = a->id[mother];
    a->father[child] = a->sire[mother];
    a->natal_group[child] = a->group[mother];
    ES_TRY(es_inherit_genes(sim, child, mother));
    sim->counters.species[a->species[child]].births++;
    es_log_event(sim, sim->workers, es_animal_event(sim, ES_EVENT_BIRTH, child, a->id[mother]));
    return es_record_origin(sim, child, a->mother[child], a->father[child]);
}

/* Each of a litter asks by the condition that its mother had before the birth. */
static void nurse(const es_animals *a, int32_t mother, es_range litter) {
    double condition = a->condition[mother];
    for (int32_t child = litter.begin; child < litter.end; child++) {
        es_set_reserve(a, child, fmin(condition * a->store[child], a->reserve[mother] / 2));
        es_set_reserve(a, mother, a->reserve[mother] - a->reserve[child]);
    }
}

static es_status bear_litters(es_sim *sim, int species, es_row_span mothers) {
    const es_claims *queue = &sim->wildlife.queue;
    int32_t first = sim->animals.table.count, child = first;
    int64_t young = 0;
    es_way_of_life *way = &sim->wildlife.ways[species];
    way->next_weaning = es_min_int(way->next_weaning, es_now(sim) + way->weaning);
    ES_TRY(count_young(sim, species, mothers, &young));
    ES_TRY(es_table_append(&sim->animals.table, young));
    for (const es_claim *birth = queue->items; birth < queue->items + queue->count; birth++) {
        for (int32_t i = 0; i < birth->target; i++)
            ES_TRY(bear(sim, birth->row, child++));
        ES_TRY(es_end_pregnancy(sim, birth->row));
    }
    ES_TRY(es_update_roster(sim));
    ES_TRY(es_measure(sim, species, es_newest_of(sim, species, (int32_t)young), false));
    for (const es_claim *birth = queue->items; birth < queue->items + queue->count; first += birth++->target)
        nurse(&sim->animals, birth->row, (es_range){first, first + birth->target});
    return ES_OK;
}

es_status es_bear_litters(es_sim *sim) {
    for (int s = 0; s < sim->config.species_count; s++) {
        es_way_of_life *way = &sim->wildlife.ways[s];
        es_row_span mothers;
        if (way->habits.litter == NULL || es_now(sim) < way->next_birth)
            continue;
        ES_TRY(es_choose(sim, es_animals_of(sim, s), is_due, &mothers));
        if (mothers.count) /* the next step then looks again, since births come in runs */
            ES_TRY(bear_litters(sim, s, mothers));
        else
            way->next_birth = next_birth(sim, es_animals_of(sim, s));
    }
    return ES_OK;
}
