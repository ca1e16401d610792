/* Wanderers whom one of the user's rules gives a direction. */
#ifndef ES_THESIS_STEERING_H
#define ES_THESIS_STEERING_H

#include "sim/thesis/actor.h"

/* Those that the rule no longer chooses, or gives no direction, are free again. */
void es_steer_animals(es_sim *sim, const es_steering *steering);

/* Sets the goal of a leg of that length in its rule's direction. False if it has none, or the way is blocked.
 */
static inline bool es_follow_steering(const es_sim *sim, int32_t row, float length) {
    const es_animals *a = &sim->animals;
    if (a->steered_by == NULL || a->steered_by[row] == 0)
        return false;
    es_vec goal =
        es_add(es_place_of(a, row), es_scale((es_vec){a->steered_x[row], a->steered_y[row]}, length));
    if (!es_can_walk_to(sim, row, goal))
        return false;
    a->aim[row] = ES_AIM_WANDER;
    a->goal_x[row] = goal.x;
    a->goal_y[row] = goal.y;
    return true;
}

#endif
