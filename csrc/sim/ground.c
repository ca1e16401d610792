/* A change of the ground under a running simulation. */
#include "sim/sim.h"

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

static void rescue_animals(es_sim *sim) {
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

static es_status bury(es_sim *sim, es_table *table) {
    for (int32_t row = table->count - 1; row >= 0; row--)
        if (!es_terrain_walkable(sim->terrain, (es_vec){es_xs(table)[row], es_ys(table)[row]}))
            ES_TRY(es_remove_row(sim, table, row));
    return ES_OK;
}

es_status es_sim_set_terrain(es_sim *sim, const es_terrain *terrain) {
    const es_rasters *old = &sim->terrain->rasters;
    if (terrain == NULL || terrain->rasters.columns != old->columns || terrain->rasters.rows != old->rows ||
        terrain->rasters.cell_size != old->cell_size)
        return es_fail(ES_ERROR_VALUE, "the new terrain must have the size of the old");
    ES_TRY(es_begin_change(sim));
    sim->terrain = terrain;
    rescue_animals(sim);
    es_table *rooted[] = {&sim->bushes.table,  &sim->carrots.table, &sim->carcasses.table,
                          &sim->flowers.table, &sim->hives.table,   NULL};
    for (es_table **table = rooted; *table; table++)
        ES_TRY(es_end_change(sim, bury(sim, *table)));
    es_forget_caches(sim);
    ES_TRY(es_end_change(sim, es_refit_bees(sim)));
    return es_end_change(sim, es_refit_food(sim));
}
