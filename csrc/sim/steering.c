#include "sim/actor.h"

#define ROOT_HALF 0.70710678f

static inline es_vec heading_of(const es_actor *self) {
    return (es_vec){self->animals->heading_x[self->row], self->animals->heading_y[self->row]};
}

void es_wander(const es_actor *self) {
    if (self->animals->aim[self->row] == ES_AIM_WANDER && !es_arrived(self))
        return;
    es_random random = es_random_for(self->sim, self->animals->id[self->row], ES_FOR_WANDER);
    float spread = self->sim->config.rules.wander_spread * ES_DEGREE, side = (float)(random.counter & 2) - 1;
    const es_vec turns[] = {{1, 0}, {0, side}, {0, -side}, {-1, 0}};
    for (int i = 0; i < 4; i++) {
        es_vec way = es_rotate(es_rotate(heading_of(self), turns[i]),
                               es_direction(es_between(&random, -spread, spread)));
        es_vec goal = es_add(self->at, es_scale(way, self->vision));
        if (es_way_clear(self, goal)) {
            es_aim_at(self, ES_AIM_WANDER, goal);
            return;
        }
    }
    es_stand(self->animals, self->row, ES_AIM_WANDER);
}

void es_sprint(es_actor *self) {
    const es_rules *rules = &self->sim->config.rules;
    uint8_t *sprinting = &self->animals->sprinting[self->row];
    float *stamina = &self->animals->stamina[self->row];
    *sprinting = *stamina > (float)!*sprinting * rules->sprint_threshold;
    float effort = (float)*sprinting;
    *stamina = es_max(*stamina - effort * rules->sprint_cost * self->stride / self->species->endurance, 0);
    self->stride *= effort * rules->sprint_factor + (1 - effort);
}

/* A unit vector, or zero if it is cornered. */
static es_vec escape_way(const es_actor *self, es_vec threat) {
    es_vec away = es_sub(self->at, threat), heading = heading_of(self);
    float distance = sqrtf(es_length2(away));
    away = distance > 1e-6f ? es_scale(away, 1 / distance) : heading;
    float ahead = es_max(self->sim->config.rules.flee_lookahead, self->stride);
    if (es_way_clear(self, es_add(self->at, es_scale(away, ahead))))
        return away;
    float side = away.x * heading.y >= away.y * heading.x ? 1 : -1, r = ROOT_HALF;
    const es_vec turns[] = {{r, side * r},  {r, -side * r},  {0, side}, {0, -side},
                            {-r, side * r}, {-r, -side * r}, {-1, 0}};
    for (int i = 0; i < 7; i++) {
        es_vec way = es_rotate(away, turns[i]);
        if (es_way_clear(self, es_add(self->at, es_scale(way, ahead))))
            return way;
    }
    return (es_vec){0, 0};
}

static void run(es_actor *self, es_vec move) {
    const es_animals *a = self->animals;
    int32_t row = self->row;
    float length = sqrtf(es_length2(move));
    if (length > 1e-9f) {
        a->heading_x[row] = move.x / length;
        a->heading_y[row] = move.y / length;
    }
    a->x[row] += move.x;
    a->y[row] += move.y;
    a->pace[row] = length / self->sim->dt;
    self->stride = ES_MOVED;
}

/* It moves here and not with the others, since it has inertia and its goal is what it runs from. */
void es_flee(es_actor *self, es_vec threat) {
    float dt = self->sim->dt;
    es_aim_at(self, ES_AIM_THREAT, threat);
    es_sprint(self);
    es_vec wanted = es_scale(escape_way(self, threat), self->stride);
    es_vec last = es_scale(heading_of(self), self->animals->pace[self->row] * dt),
           change = es_sub(wanted, last);
    float share = es_min(self->species->agility * dt * dt / sqrtf(es_length2(change)), 1);
    es_vec move = es_add(last, es_scale(change, share));
    if (!es_way_clear(self, es_add(self->at, move)))
        move = es_way_clear(self, es_add(self->at, wanted)) ? wanted : (es_vec){0, 0};
    run(self, move);
}
