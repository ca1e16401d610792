#include "sim/thesis/move.h"

typedef struct {
    float x[ES_BLOCK], y[ES_BLOCK];
} places;

ES_INLINE void walk(const es_sim *sim, int32_t first, int count, const float *strides,
                    places *restrict before) {
    const es_animals a = sim->animals;
    const float dt = sim->dt, blur = sim->terrain->blur;
    ES_INDEPENDENT
    for (int i = 0; i < count; i++) {
        int32_t row = first + i;
        float x = before->x[i] = a.x[row], y = before->y[i] = a.y[row];
        float east = a.goal_x[row] - x, north = a.goal_y[row] - y,
              distance = sqrtf(east * east + north * north);
        bool arrives = (distance <= strides[i]) & (strides[i] > 0),
             turns = (strides[i] > 0) & (distance > 1e-9f);
        float length = es_select(arrives, distance, es_select(turns, strides[i], 0));
        float scale = es_select(turns, 1 / distance, 0);
        a.x[row] = es_select(arrives, a.goal_x[row], x + east * scale * length);
        a.y[row] = es_select(arrives, a.goal_y[row], y + north * scale * length);
        a.heading_x[row] = es_select(turns, east * scale, a.heading_x[row]);
        a.heading_y[row] = es_select(turns, north * scale, a.heading_y[row]);
        float pace = a.pace[row] = es_select(strides[i] == ES_MOVED, a.pace[row], length * (1 / dt));
        float spent = es_select(pace > 0, pace * dt * 1.0001f + blur, 0);
        a.clearance[row] -= spent;
        a.shore_clearance[row] -= spent;
    }
}
ES_KERNEL(walk, (const es_sim *sim, int32_t first, int count, const float *strides, places *before),
          (sim, first, count, strides, before))

/* Every line was tested before it was taken, but rounding can still clip the corner of a cell.
 * Half the move then clears the corner in the next step. */
static void step_back(const es_sim *sim, int32_t row, es_vec before) {
    const es_animals *a = &sim->animals;
    es_vec half = es_scale(es_add(before, es_place_of(a, row)), 0.5f);
    bool moves = es_terrain_walkable(sim->terrain, half);
    a->x[row] = moves ? half.x : before.x;
    a->y[row] = moves ? half.y : before.y;
    a->pace[row] *= moves ? 0.5f : 0;
    a->clearance[row] = a->shore_clearance[row] = -1;
    if (!moves && a->aim[row] != ES_AIM_THREAT)
        es_stand(a, row, ES_AIM_NONE);
}

void es_move_rows(const es_sim *sim, int32_t first, int count, const float *strides) {
    const es_animals *a = &sim->animals;
    places before;
    walk_on(sim->execution.vector, sim, first, count, strides, &before);
    es_subset unsure;
    es_subset_negative(&unsure, a->clearance + first, count, sim->execution.vector);
    es_soundings gaps;
    es_begin_soundings(sim->terrain, a->x + first, a->y + first, &unsure, sim->terrain->obstacle_gap, &gaps,
                       sim->execution.vector);
    for (int k = 0; k < unsure.count; k++) {
        int32_t i = unsure.index[k], row = first + i;
        a->clearance[row] = es_sounding(sim->terrain, &gaps, k);
        if (isinf(a->clearance[row]))
            step_back(sim, row, (es_vec){before.x[i], before.y[i]});
    }
}
