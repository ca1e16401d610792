#include "sim/thesis/checks.h"

#include "sim/lives.h"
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
    ES_TRY(es_check_life_edit(sim, e));
    ES_TRY(check_edited_memory(sim, e, "water_memory", sim->thesis.water_slots, a->water_memory));
    return check_edited_memory(sim, e, "food_memory", sim->thesis.food_slots, a->food_memory);
}

static es_status check_animals(const es_sim *sim) {
    const es_animals *a = &sim->animals;
    for (int32_t row = 0; row < a->table.count; row++)
        if (!es_terrain_contains(sim->terrain, (es_vec){a->goal_x[row], a->goal_y[row]}))
            return es_fail(ES_ERROR_VALUE, "animals: row %d has an impossible goal", row);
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
