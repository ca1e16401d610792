#include "sim/thesis/gaits.h"

#include "sim/thesis/steering.h"

static inline es_vec heading_of(const es_actor *self) {
    return (es_vec){self->animals->heading_x[self->row], self->animals->heading_y[self->row]};
}

/* Ahead, then to either side, then back. False if all four are blocked. */
static inline bool start_leg(const es_actor *self, float length, es_random *random) {
    float spread = self->sim->config.rules.wander_spread * ES_DEGREE, side = (float)(random->counter & 2) - 1;
    const es_vec turns[] = {{1, 0}, {0, side}, {0, -side}, {-1, 0}};
    for (int i = 0; i < 4; i++) {
        es_vec way = es_rotate(es_rotate(heading_of(self), turns[i]),
                               es_direction(es_between(random, -spread, spread)));
        es_vec goal = es_add(self->at, es_scale(way, length));
        if (es_way_clear(self, goal)) {
            es_aim_at(self, ES_AIM_WANDER, goal);
            return true;
        }
    }
    return false;
}

void es_wander(const es_actor *self) {
    if (self->animals->aim[self->row] == ES_AIM_WANDER && !es_arrived(self))
        return;
    if (es_follow_steering(self->sim, self->row, self->vision))
        return;
    es_random random = es_random_for(self->sim, self->animals->id[self->row], ES_FOR_WANDER);
    float length = self->vision, shortest = self->sim->config.rules.shortest_leg;
    while (!start_leg(self, length, &random)) {
        if (length <= shortest) {
            es_stand(self->animals, self->row, ES_AIM_WANDER);
            return;
        }
        length = es_max(length / 2, shortest);
    }
}

void es_sprint(es_actor *self) {
    const es_rules *rules = &self->sim->config.rules;
    uint8_t *sprinting = &self->animals->sprinting[self->row];
    float *stamina = &self->animals->stamina[self->row];
    *sprinting = *stamina > es_select(*sprinting, 0, rules->sprint_threshold);
    float effort = es_select(*sprinting, 1, 0);
    *stamina = es_max(*stamina - effort * rules->sprint_cost * self->stride / self->species->endurance, 0);
    self->stride *= effort * rules->sprint_factor + (1 - effort);
}
