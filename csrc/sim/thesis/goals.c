/* Goals that are set from outside. */
#include "sim/state.h"

/* The goal or, if something is in the way, a point just short of that. */
static es_vec as_far_as_clear(const es_terrain *terrain, es_vec from, es_vec goal) {
    if (es_terrain_clear(terrain, from, goal))
        return goal;
    es_vec reached = from;
    for (int i = 0; i < 64 && es_distance2(reached, goal) > 0.01f; i++) {
        es_vec middle = es_scale(es_add(reached, goal), 0.5f);
        *(es_terrain_clear(terrain, from, middle) ? &reached : &goal) = middle;
    }
    return reached;
}

es_status es_sim_set_goals(es_sim *sim, const int32_t *rows, const es_places *goals, bool *sent) {
    const es_animals *a = &sim->animals;
    if (sim->config.model != ES_THESIS_MODEL)
        return es_fail(ES_ERROR_VALUE, "wild animals take no goals; use `selection`, or edit their x and y");
    for (int32_t i = 0; i < goals->count; i++)
        if (rows[i] < 0 || rows[i] >= a->table.count || !(fabsf(goals->x[i]) + fabsf(goals->y[i]) < 1e12f))
            return es_fail(ES_ERROR_VALUE, "(%g, %g) is no goal for row %d", goals->x[i], goals->y[i],
                           rows[i]);
    ES_TRY(es_begin_change(sim));
    for (int32_t i = 0; i < goals->count; i++) {
        int32_t row = rows[i];
        sent[i] = a->state[row] <= ES_LOOKING_FOR_WATER && a->aim[row] <= ES_AIM_WANDER;
        if (!sent[i])
            continue;
        es_vec goal = as_far_as_clear(sim->terrain, es_place_of(a, row), (es_vec){goals->x[i], goals->y[i]});
        a->aim[row] = ES_AIM_WANDER;
        a->goal_x[row] = goal.x;
        a->goal_y[row] = goal.y;
        if (a->state[row] == ES_IDLE)
            a->until[row] = 0;
    }
    return ES_OK;
}
