/* Walks each animal straight towards its goal, and never past it. */
#include "sim/actor.h"

typedef struct {
    float x[ES_GLANCES], y[ES_GLANCES];
} places;

ES_INLINE void walk(const es_sim *sim, int32_t first, int count, const float *strides,
                    places *restrict before) {
    const es_animals a = sim->animals;
    const float dt = sim->dt, blur = sim->terrain->blur;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        int32_t row = first + i;
        es_vec at = {a.x[row], a.y[row]}, goal = {a.goal_x[row], a.goal_y[row]}, way = es_sub(goal, at);
        es_vec heading = {a.heading_x[row], a.heading_y[row]};
        float distance = sqrtf(es_length2(way)), stride = es_max(strides[i], 0),
              length = es_min(stride, distance);
        float pace = a.pace[row], new_pace = length * (1 / dt);
        way = es_scale(way, 1 / es_max(distance, 1e-9f));
        es_vec next = es_add(at, es_scale(way, length));
        bool arrives = (distance <= stride) & (stride > 0), turns = (length > 0) & (distance > 1e-9f);
        before->x[i] = at.x;
        before->y[i] = at.y;
        a.x[row] = arrives ? goal.x : next.x;
        a.y[row] = arrives ? goal.y : next.y;
        a.heading_x[row] = turns ? way.x : heading.x;
        a.heading_y[row] = turns ? way.y : heading.y;
        a.pace[row] = pace = strides[i] == ES_MOVED ? pace : new_pace;
        float spent = pace > 0 ? pace * dt * 1.0001f + blur : 0;
        a.leeway[row] -= spent;
        a.shore_leeway[row] -= spent;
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
    a->leeway[row] = a->shore_leeway[row] = -1;
    if (!moves && a->aim[row] != ES_AIM_THREAT)
        es_stand(a, row, ES_AIM_NONE);
}

void es_move_rows(const es_sim *sim, int32_t first, int count, const float *strides) {
    const es_animals *a = &sim->animals;
    places before;
    walk_on(sim->execution.vector, sim, first, count, strides, &before);
    uint8_t unsure[ES_GLANCES + 1];
    int unsure_count = 0;
    for (int i = 0; i < count; i++) {
        unsure[unsure_count] = (uint8_t)i;
        unsure_count += a->leeway[first + i] < 0;
    }
    for (int k = 0; k < unsure_count; k++) {
        int32_t i = unsure[k], row = first + i;
        a->leeway[row] = es_terrain_leeway(sim->terrain, es_place_of(a, row));
        if (isinf(a->leeway[row]))
            step_back(sim, row, (es_vec){before.x[i], before.y[i]});
    }
}
