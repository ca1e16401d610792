#include "sim/thesis/ground.h"

#include "sim/thesis/bodies.h"

typedef struct {
    es_vec at;
    float distance2;
} refuge;

static void consider_cell(const es_terrain *terrain, es_vec from, int32_t column, int32_t row, refuge *best) {
    float size = terrain->rasters.cell_size;
    es_vec centre = {((float)column + 0.5f) * size, ((float)row + 0.5f) * size};
    if (es_distance2(centre, from) < best->distance2 && es_terrain_walkable(terrain, centre))
        *best = (refuge){centre, es_distance2(centre, from)};
}

/* The centre of the nearest walkable cell, by ever wider square rings. Every terrain has one. */
static es_vec nearest_land(const es_terrain *terrain, es_vec from) {
    int32_t column = es_terrain_column(terrain, from.x), row = es_terrain_row(terrain, from.y);
    int32_t rings = es_max_int(terrain->rasters.columns, terrain->rasters.rows);
    refuge best = {from, INFINITY};
    for (int32_t ring = 1; ring <= rings; ring++) {
        float nearest = ((float)ring - 0.5f) * terrain->rasters.cell_size;
        if (nearest * nearest > best.distance2)
            break;
        for (int32_t along = -ring; along < ring; along++) {
            consider_cell(terrain, from, column + along, row - ring, &best);
            consider_cell(terrain, from, column + ring, row + along, &best);
            consider_cell(terrain, from, column - along, row + ring, &best);
            consider_cell(terrain, from, column - ring, row - along, &best);
        }
    }
    return best.at;
}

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
            es_vec land = nearest_land(sim->terrain, es_place_of(a, row));
            a->x[row] = land.x;
            a->y[row] = land.y;
        }
        if (a->aim[row] != ES_AIM_THREAT && (stranded || !goal_holds(sim, row)))
            es_stand(a, row, ES_AIM_NONE);
    }
}
