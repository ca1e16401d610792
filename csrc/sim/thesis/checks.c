#include "sim/thesis/checks.h"

#include "sim/thesis/food.h"

static es_status check_memory(const es_sim *sim, const char *name, const float *points, int32_t slots) {
    for (size_t i = 0; i < (size_t)sim->animals.table.count * slots; i++) {
        es_vec at = {points[2 * i], points[2 * i + 1]};
        if (!(isnan(at.x) && isnan(at.y)) && !es_terrain_contains(sim->terrain, at))
            return es_fail(ES_ERROR_VALUE, "animals.%s: (%g, %g) is outside the world", name, at.x, at.y);
    }
    return ES_OK;
}

static es_status check_edited_memory(const es_sim *sim, const es_edit *e, const char *name, int32_t slots,
                                     const float *now) {
    const float *points = es_edited(e, name);
    return points == now ? ES_OK : check_memory(sim, name, points, slots);
}

es_status es_check_animal_edit(const es_sim *sim, const es_edit *e) {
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
    ES_TRY(check_edited_memory(sim, e, "water_memory", sim->thesis.water_slots, a->water_memory));
    return check_edited_memory(sim, e, "food_memory", sim->thesis.food_slots, a->food_memory);
}

static es_status check_sire(const es_sim *sim, int32_t row) {
    const float *genes = sim->animals.sire_genes + (size_t)row * sim->config.gene_count;
    for (int g = 0; g < sim->config.gene_count; g++)
        ES_TRY(es_table_check(&sim->animals.table, sim->gene_columns[g], &genes[g], 1));
    return ES_OK;
}

static es_status check_animals(const es_sim *sim) {
    const es_animals *a = &sim->animals;
    int64_t alive[ES_MAX_SPECIES] = {0};
    for (int32_t row = 0; row < a->table.count; row++) {
        if (a->species[row] >= sim->config.species_count || a->born[row] > es_now(sim) ||
            !es_terrain_contains(sim->terrain, (es_vec){a->goal_x[row], a->goal_y[row]}))
            return es_fail(ES_ERROR_VALUE, "animals: row %d has an impossible species, birth or goal", row);
        ES_TRY(a->pregnant[row] ? check_sire(sim, row) : ES_OK);
        alive[a->species[row]]++;
    }
    for (int s = 0; s < ES_MAX_SPECIES; s++)
        if (alive[s] != sim->counters.species[s].alive)
            return es_fail(ES_ERROR_VALUE, "the count of species %d differs from its rows", s);
    ES_TRY(check_memory(sim, "water_memory", a->water_memory, sim->thesis.water_slots));
    return check_memory(sim, "food_memory", a->food_memory, sim->thesis.food_slots);
}

static es_status check_food(const es_sim *sim) {
    for (int32_t row = 0; row < sim->carcasses.table.count; row++)
        if (sim->carcasses.species[row] >= sim->config.species_count)
            return es_fail(ES_ERROR_VALUE, "carcasses: row %d has an unknown species", row);
    if (sim->grass.table.count != es_grass_patches(sim))
        return es_fail(ES_ERROR_VALUE, "the patches of grass do not cover the world");
    return ES_OK;
}

es_status es_check_thesis_state(const es_sim *sim) {
    ES_TRY(check_animals(sim));
    return check_food(sim);
}
