#include "sim/wildlife/graze.h"

#include "sim/events.h"
#include "sim/formulas/queries.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/choices.h"

#include <string.h>

/* Appends what each animal asks of one of its forages, in joules. Its room bounds the sum over all of them.
 */
static void ask_for(es_sim *sim, const es_habits *habits, es_some animals, int k) {
    es_wildlife *w = &sim->wildlife;
    const es_animals a = sim->animals;
    const es_range rows = w->patchworks[habits->forages[k]].rows;
    const double *rates = es_selected_values(sim, 0),
                 *patches = es_selected_values(sim, habits->forage_count + k);
    const double dt = sim->config.dt, last = rows.end - rows.begin - 1;
    es_ask *restrict asks = w->asks.items + w->asks.count;
    double *restrict asked = sim->forage.asked;
    for (int32_t i = 0, kinds = habits->forage_count; i < animals.count; i++) {
        double all = rates[i], room = es_room(&a, animals.rows[i], dt);
        for (int other = 1; other < kinds; other++)
            all += rates[(size_t)other * animals.count + i];
        double seconds = room / all < dt ? room / all : dt;
        asks[i] = (es_ask){rates[(size_t)k * animals.count + i] * seconds, animals.rows[i],
                           rows.begin + (int32_t)(patches[i] < last ? patches[i] : last)};
        asked[asks[i].patch] += asks[i].energy;
    }
    w->asks.count += animals.count;
}

static es_status ask(es_sim *sim, int species) {
    es_wildlife *w = &sim->wildlife;
    const es_habits *habits = &w->ways[species].habits;
    es_some animals = es_animals_of(sim, species);
    ES_TRY(es_compute_amounts(sim, habits->grazing, animals));
    if (!ES_RESERVE(w->asks, w->asks.count + (size_t)animals.count * habits->forage_count))
        return es_out_of_memory(sim);
    for (int k = 0; animals.count && k < habits->forage_count; k++)
        ask_for(sim, habits, animals, k);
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
    const double *shares = sim->forage.asked;
    const bool logged = sim->logged_events >> ES_EVENT_FEEDING & 1;
    for (const es_ask *one = sim->wildlife.asks.items, *end = one + sim->wildlife.asks.count; one < end;
         one++) {
        double energy = one->energy * shares[one->patch];
        es_set_reserve(&a, one->row, a.reserve[one->row] + energy);
        if (logged)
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
