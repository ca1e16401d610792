#include "sim/thesis/ground.h"

#include "sim/thesis/bodies.h"

static bool goal_holds(const es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    const es_terrain *terrain = sim->terrain;
    es_vec goal = {a->goal_x[row], a->goal_y[row]};
    float reach = es_species_of(sim, row)->reach + 2 * terrain->inset;
    if (a->aim[row] == ES_AIM_SHORE && es_shore_nearest_clear(terrain, goal, reach).row < 0)
        return false;
    if (a->aim[row] == ES_AIM_GRASS)
        return terrain->rasters.ground[es_terrain_cell(terrain, goal)] == ES_GROUND_GRASS;
    return a->aim[row] == ES_AIM_THREAT || es_terrain_clear(terrain, es_place_of(a, row), goal);
}

void es_rescue_animals(es_sim *sim) {
    const es_animals *a = &sim->animals;
    for (int32_t row = 0; row < a->table.count; row++) {
        bool stranded = !es_terrain_walkable(sim->terrain, es_place_of(a, row));
        if (stranded) {
            es_vec land = es_terrain_nearest_land(sim->terrain, es_place_of(a, row));
            a->x[row] = land.x;
            a->y[row] = land.y;
        }
        if (a->aim[row] != ES_AIM_THREAT && (stranded || !goal_holds(sim, row)))
            es_stand(a, row, ES_AIM_NONE);
    }
}
