#include "sim/lives.h"

void es_enter_life(es_sim *sim, int32_t row, int species, es_vec at) {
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
    a->born[row] = es_now(sim);
    sim->counters.species[species].alive++;
}

es_status es_check_spawn(const es_sim *sim, const es_arrivals *arrivals) {
    if (arrivals->kind < 0 || arrivals->kind >= sim->config.species_count)
        return es_fail(ES_ERROR_VALUE, "there is no species %d", arrivals->kind);
    if (arrivals->count > sim->config.max_animals - sim->animals.table.count)
        return es_fail(ES_ERROR_LIMIT, "%lld more animals would pass max_animals = %lld",
                       (long long)arrivals->count, (long long)sim->config.max_animals);
    return ES_OK;
}

es_status es_check_life_edit(const es_sim *sim, const es_edit *e) {
    const es_animals *a = &sim->animals;
    const float *age = es_edited(e, "age"), *east = es_edited(e, "heading_x"),
                *north = es_edited(e, "heading_y");
    const uint8_t *sex = es_edited(e, "sex");
    for (int32_t row = 0; row < a->table.count; row++) {
        if (age[row] != a->age[row] && age[row] / sim->config.dt > ES_MAX_STEPS)
            return es_fail(ES_ERROR_VALUE, "animals.age: %g s is more than %d steps", age[row], ES_MAX_STEPS);
        if (fabsf(es_length2((es_vec){east[row], north[row]}) - 1) > 0.01f)
            return es_fail(ES_ERROR_VALUE, "animals.heading_x and heading_y: row %d is no unit vector", row);
        if (a->pregnant[row] && sex[row] != ES_FEMALE)
            return es_fail(ES_ERROR_VALUE, "animals.sex: row %d is pregnant", row);
    }
    return ES_OK;
}
