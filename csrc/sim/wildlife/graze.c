#include "sim/wildlife/graze.h"

#include "sim/events.h"
#include "sim/formulas/queries.h"
#include "sim/wildlife/blocks.h"
#include "sim/wildlife/bodies.h"
#include "sim/wildlife/choices.h"

#include <string.h>

/* What one species asks of its patches: for each of its forages in turn, an entry an animal. */
typedef struct {
    es_sim *sim;
    const es_habits *habits;
    es_row_span animals;
    double *energies;
    int32_t *patches;
} asking;

/* In joules. An animal's room bounds the sum over all of its forages. */
static void ask_for(const asking *j, const es_block *block, int k) {
    const es_animals a = j->sim->animals;
    const es_range rows = j->sim->wildlife.patchworks[j->habits->forages[k]].rows;
    const int kinds = j->habits->forage_count;
    const double dt = j->sim->config.dt, last = rows.end - rows.begin - 1, *under = block->outputs[kinds + k];
    const size_t first = (size_t)k * j->animals.count + block->first;
    double *restrict energies = j->energies + first;
    int32_t *restrict patches = j->patches + first;
    for (int32_t i = 0; i < block->animals.count; i++)
        energies[i] = es_room(&a, block->animals.rows[i], dt);
    for (int32_t i = 0; i < block->animals.count; i++) {
        double all = block->outputs[0][i];
        for (int other = 1; other < kinds; other++)
            all += block->outputs[other][i];
        energies[i] = block->outputs[k][i] * (energies[i] / all < dt ? energies[i] / all : dt);
        patches[i] = rows.begin + (int32_t)(under[i] < last ? under[i] : last);
    }
}

static void ask(void *context, const es_block *block) {
    const asking *j = context;
    for (int k = 0; k < j->habits->forage_count; k++)
        ask_for(j, block, k);
}

/* On one thread, since the order of a sum decides its last bits. */
static void add_up_asks(const es_sim *sim, size_t count) {
    const es_wildlife *w = &sim->wildlife;
    memset(sim->forage.asked, 0, sim->forage.table.count * sizeof *sim->forage.asked);
    for (size_t i = 0; i < count; i++)
        sim->forage.asked[w->asked_patches.items[i]] += w->asked_energies.items[i];
}

/* Takes from each patch what it can give, and turns what was asked of it into the share that is granted. */
static void ration(void *context, int part, es_range rows) {
    (void)part;
    const es_sim *sim = context;
    const es_forage f = sim->forage;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        double spare =
            (f.amount[row] - sim->config.forages[f.kind[row]].residue * f.capacity[row]) * f.area[row];
        double given = spare < f.asked[row] ? spare : f.asked[row];
        f.amount[row] -= given > 0 ? given / f.area[row] : 0;
        f.asked[row] = given > 0 ? given / f.asked[row] : 0;
    }
}

static bool logs_feeding(const es_sim *sim) {
    return sim->logged_events >> ES_EVENT_FEEDING & 1;
}

static void serve(void *context, int part, es_range stretch) {
    const asking j = *(asking *)context;
    const es_animals a = j.sim->animals;
    const double *shares = j.sim->forage.asked;
    const bool logged = logs_feeding(j.sim);
    for (int k = 0; k < j.habits->forage_count; k++)
        for (int32_t i = stretch.begin; i < stretch.end; i++) {
            size_t entry = (size_t)k * j.animals.count + i;
            int32_t row = j.animals.rows[i], patch = j.patches[entry];
            double energy = j.energies[entry] * shares[patch];
            es_set_reserve(&a, row, a.reserve[row] + energy);
            if (logged)
                es_log_feeding(j.sim, j.sim->workers + part, row, ES_FOOD_FORAGE, ES_FIRST_PATCH_ID + patch,
                               (float)energy);
        }
}

static size_t entries_of(const es_sim *sim, int species) {
    return (size_t)sim->counters.species[species].alive * sim->wildlife.ways[species].habits.forage_count;
}

es_status es_graze(es_sim *sim) {
    es_wildlife *w = &sim->wildlife;
    asking grazers[ES_MAX_SPECIES], *end = grazers;
    size_t count = 0;
    for (int s = 0; s < sim->config.species_count; s++)
        count += entries_of(sim, s);
    if (count == 0)
        return ES_OK;
    if (!ES_RESERVE(w->asked_energies, count) || !ES_RESERVE(w->asked_patches, count))
        return es_out_of_memory(sim);
    size_t first = 0;
    for (int s = 0; s < sim->config.species_count; first += entries_of(sim, s++))
        if (entries_of(sim, s))
            *end++ = (asking){sim, &w->ways[s].habits, es_animals_of(sim, s), w->asked_energies.items + first,
                              w->asked_patches.items + first};
    for (asking *j = grazers; j < end; j++)
        ES_TRY(es_use_amounts(sim, j->habits->grazing, j->animals, ask, j));
    add_up_asks(sim, count);
    es_run_in_stretches(sim, sim->forage.table.count, ration, sim);
    for (asking *j = grazers; j < end; j++)
        if (logs_feeding(sim)) /* one thread keeps an animal's meals in their order */
            serve(j, 0, (es_range){0, j->animals.count});
        else
            es_run_in_stretches(sim, j->animals.count, serve, j);
    return ES_OK;
}
