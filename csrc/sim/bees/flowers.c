#include "sim/bees/flowers.h"

#include <string.h>

es_status es_add_flower(es_sim *sim, int species, es_vec at, int64_t bush) {
    es_flowers *f = &sim->flowers;
    const es_plant *plant = &sim->config.plants[species];
    int32_t row = f->table.count;
    if (sim->counters.flowers_made >= ES_MAX_ROWS)
        return es_fail(ES_ERROR_LIMIT, "there can be %d flowers in all", ES_MAX_ROWS);
    ES_TRY(es_table_append(&f->table, 1));
    f->id[row] = ES_FIRST_FLOWER_ID + sim->counters.flowers_made++;
    f->x[row] = at.x;
    f->y[row] = at.y;
    f->species[row] = (uint8_t)species;
    f->bush[row] = bush;
    f->nectar[row] = plant->blossoms * plant->nectar;
    f->pollen[row] = plant->blossoms * plant->pollen;
    return ES_OK;
}

/* The plant k visits back left a share 1 - q of the dusting, of which q^(k - 1) is still there. */
static float foreign_pollen(const es_sim *sim, int32_t row, int32_t number, int species) {
    const int32_t *donors = sim->bees.donors + (size_t)row * ES_DONORS;
    const uint8_t *kinds = sim->bees.donor_species + (size_t)row * ES_DONORS;
    float q = sim->config.bees.carry_over, weight = 1 - q, sum = 0;
    for (int k = 0; k < es_min_int(sim->bees.visits[row], ES_DONORS); k++) {
        sum += kinds[k] == species && donors[k] != number ? weight : 0;
        weight *= q;
    }
    return es_min(sum, 1);
}

static void pollinate(const es_sim *sim, int32_t row, int32_t flower, float share_probed) {
    const es_bees *b = &sim->bees;
    const es_flowers *f = &sim->flowers;
    float brought = foreign_pollen(sim, row, b->target[row], f->species[flower]),
          q = sim->config.bees.carry_over;
    bool dusty = sim->config.plants[f->species[flower]].pollen > 0;
    f->received[flower] += brought;
    f->pollinated[flower] =
        es_min(f->pollinated[flower] + (1 - f->pollinated[flower]) * share_probed * brought, 1);
    int32_t *donors = b->donors + (size_t)row * ES_DONORS;
    uint8_t *kinds = b->donor_species + (size_t)row * ES_DONORS;
    memmove(donors + 1, donors, (ES_DONORS - 1) * sizeof *donors);
    memmove(kinds + 1, kinds, ES_DONORS - 1);
    donors[0] = b->target[row];
    kinds[0] = dusty ? f->species[flower] : ES_NO_PLANT;
    b->dusting[row] = es_min(q * b->dusting[row] + (dusty ? 1 - q : 0), 1);
}

/* Empties up to `probes` blossoms, or as many as fill the bee, and returns how many. */
static float collect(const es_sim *sim, int32_t row, int32_t flower) {
    const es_bees *b = &sim->bees;
    const es_bee_rules *rules = &sim->config.bees;
    const es_plant *plant = &sim->config.plants[sim->flowers.species[flower]];
    bool pollen = b->task[row] == ES_POLLEN;
    float *stock = &(pollen ? sim->flowers.pollen : sim->flowers.nectar)[flower];
    float *load = &(pollen ? b->pollen : b->nectar)[row],
          full = pollen ? rules->pollen_load : rules->nectar_load;
    float probes = es_min(plant->probes, plant->blossoms), room = es_max(full - *load, 0);
    float offered = es_min(*stock / plant->blossoms * probes, *stock), taken = es_min(offered, room);
    *load = taken < room ? *load + taken : es_max(full, *load);
    *stock -= plant->refill > 0 ? taken : 0;
    double sugar = pollen ? 0 : (double)taken * plant->concentration * rules->sugar_energy;
    b->sugar[row] += sugar;
    sim->flowers.taken[flower] += sugar;
    return taken < offered ? probes * taken / offered : probes;
}

void es_visit(es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    const es_bee_rules *rules = &sim->config.bees;
    int32_t flower = es_flower_row(sim, b->target[row]);
    b->until[row] = es_now(sim);
    if (flower < 0)
        return; /* it was removed while the bee was on its way */
    const es_plant *plant = &sim->config.plants[sim->flowers.species[flower]];
    float probed = collect(sim, row, flower), seconds = probed * plant->handling;
    pollinate(sim, row, flower, probed / plant->blossoms);
    if (b->visits[row]++ == 0) {
        b->patch_x[row] = sim->flowers.x[flower];
        b->patch_y[row] = sim->flowers.y[flower];
        b->plant[row] = sim->flowers.species[flower];
    }
    sim->flowers.visits[flower]++;
    /* By the bees' own seconds, so that time_scale leaves a patch's efficiency as it is. */
    b->cost[row] += (double)seconds * rules->flower_power * rules->speed * rules->flight_cost;
    es_random random = es_random_for(sim, b->id[row], ES_FOR_ERRAND);
    b->until[row] = es_bee_timer(sim, seconds, &random);
}

es_status es_tend_flowers(es_sim *sim) {
    double seconds = es_slow_seconds(sim);
    if (seconds == 0)
        return ES_OK;
    const es_flowers f = sim->flowers;
    float nectar[ES_MAX_PLANTS], pollen[ES_MAX_PLANTS], gain[ES_MAX_PLANTS], kept[ES_MAX_PLANTS];
    for (int s = 0; s < sim->config.plant_count; s++) {
        const es_plant *plant = &sim->config.plants[s];
        nectar[s] = plant->blossoms * plant->nectar;
        pollen[s] = plant->blossoms * plant->pollen;
        gain[s] = es_min((float)seconds / plant->refill, 1);
        kept[s] = es_max(1 - (float)seconds / plant->blossom_life, 0);
    }
    for (int32_t row = 0; row < f.table.count; row++) {
        int s = f.species[row];
        f.nectar[row] = es_min(f.nectar[row] + gain[s] * nectar[s], nectar[s]);
        f.pollen[row] = es_min(f.pollen[row] + gain[s] * pollen[s], pollen[s]);
        f.pollinated[row] =
            f.pollinated[row] > 1e-20f ? f.pollinated[row] * kept[s] : 0; /* no slow subnormals */
    }
    return ES_OK;
}

float es_berry_yield(const es_sim *sim, int32_t bush) {
    float dependence = sim->config.bushes.pollinator_dependence, share = 0;
    if (dependence > 0 && sim->config.hive_count)
        share = sim->flowers.pollinated[sim->apiary.blossom_rows[sim->bushes.id[bush] - ES_FIRST_BUSH_ID]];
    return 1 - dependence + dependence * share;
}
