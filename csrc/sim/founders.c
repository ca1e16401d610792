/* Animals that enter the world. */
#include "sim/sim.h"

static void clear_memory(float *column, int32_t slots, int32_t row) {
    for (int32_t i = 0; i < 2 * slots; i++)
        column[(size_t)row * 2 * slots + i] = NAN;
}

void es_start_life(es_sim *sim, int32_t row, int species, es_vec at) {
    const es_animals *a = &sim->animals;
    a->id[row] = sim->counters.animals_made++;
    es_random random = es_random_for(sim, a->id[row], ES_FOR_BODY);
    es_vec heading = es_random_direction(&random);
    a->species[row] = (uint8_t)species;
    a->sex[row] = (uint8_t)(es_random_bits(&random) >> 63);
    a->x[row] = at.x;
    a->y[row] = at.y;
    a->heading_x[row] = heading.x;
    a->heading_y[row] = heading.y;
    a->stamina[row] = sim->config.rules.start_stamina;
    a->state[row] = ES_IDLE;
    a->born[row] = es_now(sim);
    a->until[row] = es_later(sim, es_now(sim) + 1, sim->config.rules.idle_time);
    a->sire[row] = -1;
    a->tag[row] = ES_TAG(species, 0);
    a->leeway[row] = a->shore_leeway[row] = -1;
    es_stand(a, row, ES_AIM_NONE);
    clear_memory(a->water_memory, sim->water_slots, row);
    clear_memory(a->food_memory, sim->food_slots, row);
    sim->counters.species[species].alive++;
}

es_status es_check_walkable(const es_sim *sim, int64_t count, const float *x, const float *y) {
    if (count < 0 || (x == NULL) != (y == NULL))
        return es_fail(ES_ERROR_VALUE, "give a count, and both x and y or neither");
    for (int64_t i = 0; x && i < count; i++)
        if (!es_terrain_walkable(sim->terrain, (es_vec){x[i], y[i]}))
            return es_fail(ES_ERROR_VALUE, "(%g, %g) is not walkable ground", x[i], y[i]);
    return ES_OK;
}

static es_status check_spawn(const es_sim *sim, int32_t species, int64_t count, const float *x,
                             const float *y) {
    if (species < 0 || species >= sim->config.species_count)
        return es_fail(ES_ERROR_VALUE, "there is no species %d", species);
    if (count > sim->config.max_animals - sim->animals.table.count)
        return es_fail(ES_ERROR_LIMIT, "%lld more animals would pass max_animals = %lld", (long long)count,
                       (long long)sim->config.max_animals);
    return es_check_walkable(sim, count, x, y);
}

es_status es_sim_spawn(es_sim *sim, int32_t species, int64_t count, const float *x, const float *y) {
    ES_TRY(check_spawn(sim, species, count, x, y));
    ES_TRY(es_begin_change(sim));
    int32_t first = sim->animals.table.count;
    ES_TRY(es_table_append(&sim->animals.table, count));
    for (int32_t i = 0; i < count; i++) {
        es_random random = es_random_for(sim, sim->counters.animals_made, ES_FOR_PLACE);
        es_start_life(sim, first + i, species,
                      x ? (es_vec){x[i], y[i]} : es_terrain_random_place(sim->terrain, &random));
        es_draw_founder_genes(sim, first + i);
    }
    sim->counters.species[species].added += count;
    for (int32_t i = 0; i < count; i++)
        ES_TRY(es_record_origin(sim, first + i, -1, -1));
    return ES_OK;
}

es_status es_sim_populate(es_sim *sim) {
    int64_t founders = 0;
    for (int s = 0; s < sim->config.species_count; s++)
        founders += sim->config.species[s].count;
    ES_TRY(es_begin_change(sim));
    ES_TRY(es_table_reserve(&sim->animals.table, founders));
    for (int s = 0; s < sim->config.species_count; s++)
        ES_TRY(es_sim_spawn(sim, s, sim->config.species[s].count, NULL, NULL));
    ES_TRY(es_plant_food(sim));
    ES_TRY(es_sort_rows(sim, true));
    return es_refit_bees(sim);
}
