/* What a bee makes of its trip: it unloads, and then dances, goes on quietly, or gives up its patch. */
#include "sim/bees/dance.h"

#include "sim/bees/colony.h"
#include "sim/bees/forage.h"
#include "sim/bees/samples.h"

enum { MOST_FOLLOWERS = 100000 };

static double efficiency_of(const es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    const es_bee_rules *rules = &sim->config.bees;
    double pollen = b->pollen[row] / rules->pollen_load * rules->pollen_worth;
    double cost = fmax(b->cost[row], 1e-9);
    return (b->sugar[row] + pollen - cost) / cost;
}

static bool gives_up(const es_sim *sim, int32_t row, double efficiency, es_random *random) {
    double half = sim->config.bees.giving_up;
    bool needless = sim->bees.task[row] == ES_POLLEN && es_pollen_need(sim, es_home_of(sim, row)) == 0;
    return needless || efficiency <= 0 ||
           es_chance(random, half * half / (half * half + efficiency * efficiency));
}

/* The events of a process of rate 1 that fall within `mean`. */
static int32_t poisson(es_random *random, double mean) {
    int32_t count = 0;
    while (count < MOST_FOLLOWERS && (mean += es_log(1.0 - es_uniform(random))) > 0)
        count++;
    return count;
}

static void unload(const es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    int32_t hive = es_home_of(sim, row);
    sim->hives.honey[hive] += b->sugar[row] / sim->config.bees.honey_energy;
    sim->hives.pollen[hive] += b->pollen[row] / 1000.0;
    sim->hives.trips[hive]++;
    es_spend(sim, hive, b->cost[row]);
    b->sugar[row] = b->cost[row] = b->nectar[row] = b->pollen[row] = b->dusting[row] = 0;
    b->visits[row] = 0;
}

es_status es_finish_trip(es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    const es_bee_rules *rules = &sim->config.bees;
    es_random random = es_random_for(sim, b->id[row], ES_FOR_ERRAND);
    double efficiency = efficiency_of(sim, row);
    bool quits = gives_up(sim, row, efficiency, &random);
    float circuits =
        quits || !rules->dancing ? 0 : (float)fmin(rules->circuits * efficiency, rules->most_circuits);
    b->followers[row] = circuits > 0 ? poisson(&random, circuits * rules->followers) : 0;
    ES_TRY(es_record_trip(sim, row, efficiency, circuits));
    unload(sim, row);
    if (quits)
        es_forget_patch(b, row);
    es_rest(sim, row, &random);
    if (circuits > 0) {
        b->state[row] = ES_DANCING;
        b->until[row] = es_bee_timer(sim, circuits * rules->circuit_time, &random);
        sim->hives.dances[es_home_of(sim, row)]++;
    }
    return ES_OK;
}

/* One that does not find the patch searches like a scout. */
static void follow(const es_sim *sim, int32_t row, int32_t dancer) {
    const es_bees *b = &sim->bees;
    es_random random = es_random_for(sim, b->id[row], ES_FOR_RECRUIT);
    b->task[row] = b->task[dancer];
    if (es_chance(&random, sim->config.bees.recruit_success)) {
        b->patch_x[row] = b->patch_x[dancer];
        b->patch_y[row] = b->patch_y[dancer];
        b->plant[row] = b->plant[dancer];
    }
    es_set_out(sim, row, &random);
}

/* A hive's part of the dance floor: the dancers fill it from the front, and the idle from the back. */
typedef struct {
    int32_t *rows;
    int32_t size, dancers, idle;
} floor_part;

/* Takes a random one of the first `count` rows out of them. */
static int32_t draw(int32_t *rows, int32_t *count, es_random *random) {
    int32_t *drawn = &rows[es_below(random, *count)], row = *drawn;
    *drawn = rows[--*count];
    return row;
}

/* Followers come evenly over a dance, so that where idle bees are few, a longer dance still gets more. */
static int32_t followers_within(const es_sim *sim, int32_t dancer, int32_t steps, es_random *random) {
    double share = steps / (fmax(sim->bees.until[dancer] - es_now(sim), 0) + steps);
    int32_t *left = &sim->bees.followers[dancer];
    int32_t now = es_min_int((int32_t)es_round_randomly(random, *left * share), *left);
    *left -= now;
    return now;
}

static void hold_dances(const es_sim *sim, int32_t hive, floor_part part, int32_t steps) {
    es_random random = es_random_for(sim, sim->hives.id[hive], ES_FOR_RECRUIT);
    int32_t *idle = part.rows + part.size - part.idle;
    while (part.dancers) {
        int32_t dancer = draw(part.rows, &part.dancers, &random);
        for (int32_t left = followers_within(sim, dancer, steps, &random); left && part.idle; left--) {
            follow(sim, draw(idle, &part.idle, &random), dancer);
            sim->hives.recruits[hive]++;
        }
    }
}

es_status es_recruit(es_sim *sim) {
    int32_t steps = es_slow_steps(sim);
    if (steps == 0)
        return ES_OK;
    const es_bees b = sim->bees;
    floor_part *parts = calloc(sim->hives.table.count + 1, sizeof *parts);
    int32_t *rows = malloc((b.table.count + 1) * sizeof *rows);
    bool fits = parts && rows;
    for (int32_t hive = 0, first = 0; fits && hive < sim->hives.table.count; first += parts[hive++].size)
        parts[hive] = (floor_part){.rows = rows + first, .size = sim->hives.bees[hive]};
    for (int32_t row = 0; fits && row < b.table.count; row++) {
        bool idle = b.state[row] == ES_RESTING && !es_knows_patch(&b, row) && !b.piloted[row];
        if (idle || b.followers[row]) {
            floor_part *part = &parts[es_home_of(sim, row)];
            part->rows[b.followers[row] ? part->dancers++ : part->size - ++part->idle] = row;
        }
    }
    for (int32_t hive = 0; fits && hive < sim->hives.table.count; hive++)
        hold_dances(sim, hive, parts[hive], steps);
    free(parts);
    free(rows);
    return fits ? ES_OK : es_fail(ES_ERROR_MEMORY, "out of memory for the dances of %d bees", b.table.count);
}
