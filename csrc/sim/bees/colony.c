#include "sim/bees/colony.h"

#include "core/calendar.h"
#include "sim/bees/forage.h"
#include "terrain/rays.h"

#include <string.h>

static es_status add_bees(es_sim *sim, int32_t hive, int32_t count) {
    es_bees *b = &sim->bees;
    es_vec at = es_hive_place(sim, hive);
    int32_t row = b->table.count;
    ES_TRY(es_table_append(&b->table, count));
    for (; row < b->table.count; row++) {
        b->id[row] = ES_FIRST_BEE_ID + sim->counters.bees_made++;
        b->hive[row] = sim->hives.id[hive];
        b->x[row] = b->goal_x[row] = at.x;
        b->y[row] = b->goal_y[row] = at.y;
        b->altitude[row] = ES_PERCH;
        b->z[row] = (float)es_surface_at(&sim->terrain->rasters, at.x, at.y) + ES_PERCH;
        b->heading_x[row] = 1;
        es_random random = es_random_for(sim, b->id[row], ES_FOR_BODY);
        es_rest(sim, row, &random);
    }
    sim->hives.bees[hive] += count;
    return ES_OK;
}

es_status es_add_hive(es_sim *sim, int kind, es_vec at) {
    es_hives *h = &sim->hives;
    const es_hive_kind *start = &sim->config.hives[kind];
    int32_t row = h->table.count;
    ES_TRY(es_table_append(&h->table, 1));
    h->id[row] = ES_FIRST_HIVE_ID + sim->counters.hives_made++;
    h->x[row] = at.x;
    h->y[row] = at.y;
    h->kind[row] = (uint8_t)kind;
    h->honey[row] = start->honey;
    h->pollen[row] = start->pollen;
    return add_bees(sim, row, start->bees);
}

double es_spend(const es_sim *sim, int32_t hive, double joules) {
    double energy = sim->config.bees.honey_energy, wanted = joules / energy, had = sim->hives.honey[hive];
    sim->hives.honey[hive] = had > wanted ? had - wanted : 0;
    sim->hives.spent[hive] += fmin(had, wanted) * energy;
    return had >= wanted ? 1 : had / wanted;
}

void es_count_bee_death(const es_sim *sim, int32_t row) {
    int32_t hive = es_home_of(sim, row);
    es_spend(sim, hive, sim->bees.cost[row]); /* its fuel came from the store */
    sim->hives.lost[hive] += sim->bees.sugar[row];
    sim->hives.bees[hive]--;
    sim->hives.deaths[hive]++;
}

/* The oldest larvae are fed first, and those for whom nothing is left die. */
static void feed_larvae(const es_sim *sim, int32_t hive, int32_t *brood) {
    const es_bee_rules *rules = &sim->config.bees;
    const es_hives *h = &sim->hives;
    int32_t first = rules->brood_days[0], days = rules->brood_days[1];
    double honey = rules->worker_honey / 1000.0 / days, pollen = rules->worker_pollen / 1000.0 / days;
    for (int32_t age = first + days - 1; age >= first; age--) {
        brood[age] = (int32_t)fmin(brood[age], fmin(h->honey[hive] / honey, h->pollen[hive] / pollen));
        es_spend(sim, hive, brood[age] * honey * rules->honey_energy);
        h->pollen[hive] = fmax(h->pollen[hive] - brood[age] * pollen, 0);
    }
}

static int32_t sum(const int32_t *counts, int32_t days) {
    int32_t total = 0;
    for (int32_t day = 0; day < days; day++)
        total += counts[day];
    return total;
}

/* As many as the adults can nurse and the hive has room for, unless honey is short. */
static int32_t lay_eggs(const es_sim *sim, int32_t hive, int32_t brood) {
    const es_bee_rules *rules = &sim->config.bees;
    const es_hives *h = &sim->hives;
    double adults = h->bees[hive], room = sim->config.hives[h->kind[hive]].room - adults - brood;
    if (h->honey[hive] < adults * rules->upkeep / 1000.0 * rules->honey_reserve)
        return 0;
    es_random random = es_random_for(sim, h->id[hive], ES_FOR_GROWTH);
    return (int32_t)es_round_randomly(&random,
                                      fmax(fmin(fmin(rules->laying * adults, rules->most_eggs), room), 0));
}

static es_status pass_day(es_sim *sim, int32_t hive) {
    const es_hives *h = &sim->hives;
    const int32_t *stages = sim->config.bees.brood_days, days = stages[0] + stages[1] + stages[2];
    int32_t *brood = h->brood + (size_t)hive * ES_MAX_BROOD_DAYS;
    if (h->bees[hive] == 0)
        memset(brood, 0, days * sizeof *brood);
    feed_larvae(sim, hive, brood);
    int32_t emerging = brood[days - 1];
    memmove(brood + 1, brood, (days - 1) * sizeof *brood);
    h->births[hive] += emerging;
    ES_TRY(add_bees(sim, hive, emerging));
    brood[0] = lay_eggs(sim, hive, sum(brood + 1, days - 1));
    h->eggs[hive] = sum(brood, stages[0]);
    h->larvae[hive] = sum(brood + stages[0], stages[1]);
    h->pupae[hive] = sum(brood + stages[0] + stages[1], stages[2]);
    return ES_OK;
}

static void starve(es_sim *sim, double seconds) {
    for (int32_t row = sim->bees.table.count - 1; row >= 0; row--) {
        es_random random = es_random_for(sim, sim->bees.id[row], ES_FOR_CAUSE);
        if (es_chance(&random,
                      sim->hives.unfed[es_home_of(sim, row)] * seconds / sim->config.bees.starving_time)) {
            es_count_bee_death(sim, row);
            es_table_remove(&sim->bees.table, row);
        }
    }
}

es_status es_tend_colonies(es_sim *sim) {
    double seconds = es_slow_seconds(sim);
    if (seconds == 0)
        return ES_OK;
    const es_bee_rules *rules = &sim->config.bees;
    const es_hives *h = &sim->hives;
    double days = seconds / ES_DAY, ration = days * rules->upkeep / 1000.0 * rules->honey_energy;
    bool hunger = false;
    for (int32_t hive = 0; hive < h->table.count; hive++) {
        h->unfed[hive] = (float)(1 - es_spend(sim, hive, ration * h->bees[hive]));
        hunger |= h->unfed[hive] > 0;
        h->day[hive] += days;
        while (h->day[hive] >= 1) {
            h->day[hive]--;
            ES_TRY(pass_day(sim, hive));
        }
    }
    if (hunger)
        starve(sim, seconds);
    return ES_OK;
}
