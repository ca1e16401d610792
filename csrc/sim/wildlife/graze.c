#include "sim/wildlife/graze.h"

#include "sim/events.h"
#include "sim/formulas/queries.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/choices.h"
#include "sim/wildlife/grow.h"

#include <string.h>

/* Appends what each animal asks of each of its forages, in joules. Together that fits in its room. */
static es_status ask(es_sim *sim, int species) {
    es_wildlife *w = &sim->wildlife;
    const es_habits *habits = &w->ways[species].habits;
    es_some animals = es_animals_of(sim, species);
    ES_TRY(es_compute_amounts(sim, habits->grazing, animals));
    if (!ES_RESERVE(w->asks, w->asks.count + (size_t)animals.count * habits->forage_count))
        return es_out_of_memory(sim);
    for (int32_t i = 0; i < animals.count; i++) {
        int32_t row = animals.rows[i];
        double rate = 0, room = es_room(sim, row);
        for (int k = 0; k < habits->forage_count; k++)
            rate += es_selected_values(sim, k)[i];
        double seconds = rate * sim->config.dt > room ? room / rate : sim->config.dt;
        for (int k = 0; k < habits->forage_count; k++) {
            es_ask one = {
                es_selected_values(sim, k)[i] * seconds, row,
                es_patch_at(sim, &w->patchworks[habits->forages[k]], es_place_of(&sim->animals, row))};
            sim->forage.asked[one.patch] += one.energy;
            w->asks.items[w->asks.count++] = one;
        }
    }
    return ES_OK;
}

/* Takes from each patch what it can give, and turns what was asked of it into the share that is granted. */
static void ration(const es_sim *sim) {
    const es_forage f = sim->forage;
    for (int32_t row = 0; row < f.table.count; row++) {
        double spare =
            (f.amount[row] - sim->config.forages[f.kind[row]].residue * f.capacity[row]) * f.area[row];
        double given = spare < f.asked[row] ? spare : f.asked[row];
        f.amount[row] -= given > 0 ? given / f.area[row] : 0;
        f.asked[row] = given > 0 ? given / f.asked[row] : 0;
    }
}

static void serve(const es_sim *sim) {
    const es_animals a = sim->animals;
    const es_wildlife *w = &sim->wildlife;
    for (const es_ask *one = w->asks.items; one < w->asks.items + w->asks.count; one++) {
        double energy = one->energy * sim->forage.asked[one->patch];
        es_set_reserve(&a, one->row, a.reserve[one->row] + energy);
        es_log_feeding(sim, sim->workers, one->row, ES_FOOD_FORAGE, ES_FIRST_PATCH_ID + one->patch,
                       (float)energy);
    }
}

es_status es_graze(es_sim *sim) {
    if (sim->forage.table.count == 0)
        return ES_OK;
    sim->wildlife.asks.count = 0;
    memset(sim->forage.asked, 0, sim->forage.table.count * sizeof *sim->forage.asked);
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(sim->wildlife.ways[s].habits.grazing ? ask(sim, s) : ES_OK);
    if (sim->wildlife.asks.count) {
        ration(sim);
        serve(sim);
    }
    return ES_OK;
}
