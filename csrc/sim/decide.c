/* The state table. Each of its lines is a function that acts and returns true if the line applies. */
#include "sim/actor.h"

static inline es_state state_of(const es_actor *self) {
    return self->animals->state[self->row];
}

static inline bool timer_running(const es_actor *self) {
    return es_now(self->sim) < self->animals->until[self->row];
}

static inline void start_timer(const es_actor *self, float seconds) {
    self->animals->until[self->row] = es_later(self->sim, es_now(self->sim), seconds);
}

/* True if the state is new. */
static inline bool enter(const es_actor *self, es_state state) {
    if (state_of(self) == state)
        return false;
    self->animals->state[self->row] = state;
    self->animals->until[self->row] = ES_NEVER;
    return true;
}

static bool take_flight(es_actor *self) {
    es_hit predator = es_see_predator(self);
    if (predator.row >= 0) {
        enter(self, ES_FLEEING);
        self->animals->until[self->row] =
            es_later(self->sim, es_now(self->sim) + 1, self->sim->config.rules.alarm_time);
    } else if (state_of(self) != ES_FLEEING || !timer_running(self))
        return false;
    es_aim_at(self, ES_AIM_THREAT, predator.row >= 0 ? predator.at : es_goal(self));
    es_sprint(self);
    return true;
}

static bool pause_after_attack(const es_actor *self) {
    return state_of(self) == ES_ATTACKING && timer_running(self);
}

static bool keep_eating(es_actor *self) {
    if (!es_keep_eating(self->sim, self->worker, self->row))
        return false;
    self->stride = 0;
    return true;
}

static bool finish_meal(es_actor *self) {
    if (state_of(self) == ES_DRINKING)
        return self->animals->aim[self->row] == ES_AIM_SHORE;
    return state_of(self) == ES_EATING && keep_eating(self);
}

static bool go_to_water(const es_actor *self) {
    if (!es_head_for_water(self))
        return false;
    enter(self, ES_GOING_TO_WATER);
    return true;
}

static bool go_to_food(const es_actor *self) {
    es_food food;
    es_hit target = es_see_food(self, &food);
    if (target.row < 0)
        return false;
    enter(self, ES_GOING_TO_FOOD);
    es_aim_at(self, ES_AIM_TARGET, target.at);
    ES_NOTE(self->worker, meals, (es_claim){.row = self->row, .target = target.row, .food = food});
    return true;
}

static bool chase(es_actor *self) {
    const es_animals *a = self->animals;
    if (a->hunts_from && es_now(self->sim) < a->hunts_from[self->row])
        return false;
    es_hit prey = es_see_prey(self);
    if (prey.row < 0)
        return false;
    if (enter(self, ES_CHASING_PREY))
        start_timer(self, es_gene_or(a->chase_time, self->row, self->species->chase_time));
    es_aim_at(self, ES_AIM_TARGET, prey.at);
    es_sprint(self);
    ES_NOTE(self->worker, attacks, (es_claim){.row = self->row, .target = prey.row});
    return true;
}

static bool keep_chasing(es_actor *self) {
    const es_animals *a = self->animals;
    int32_t row = self->row;
    if (a->hunts_from && !timer_running(self))
        a->hunts_from[row] = es_later(self->sim, es_now(self->sim), self->species->chase_rest);
    else if (!(a->thirst[row] > a->thirst_threshold[row] && a->thirst[row] > a->hunger[row]))
        return chase(self);
    return false;
}

static bool keep_target(es_actor *self) {
    switch (state_of(self)) {
    case ES_GOING_TO_WATER:
        /* The nearest shore stays the nearest to one who walks straight at it. */
        return self->animals->aim[self->row] == ES_AIM_SHORE || go_to_water(self);
    case ES_GOING_TO_FOOD:
        return go_to_food(self);
    case ES_CHASING_PREY:
        return keep_chasing(self);
    default:
        return false;
    }
}

static bool stands_on_grass(const es_actor *self) {
    const es_sim *sim = self->sim;
    return sim->terrain->rasters.ground[es_terrain_cell(sim->terrain, self->at)] == ES_GROUND_GRASS &&
           (sim->grass.table.count == 0 || sim->grass.amount[es_grass_patch(sim, self->at)] > 0);
}

static float draw_between(const es_actor *self, es_purpose purpose, const float bounds[2]) {
    es_random random = es_random_for(self->sim, self->animals->id[self->row], purpose);
    return es_between(&random, bounds[0], bounds[1]);
}

static bool graze(es_actor *self) {
    if (timer_running(self) || !stands_on_grass(self))
        return false;
    enter(self, ES_EATING);
    es_stand(self->animals, self->row, ES_AIM_GRASS);
    self->animals->bout[self->row] = draw_between(self, ES_FOR_BOUT, self->sim->config.grass.bout);
    return keep_eating(self);
}

static void seek_food(es_actor *self) {
    if (go_to_food(self) || chase(self))
        return;
    if (enter(self, ES_LOOKING_FOR_FOOD) && self->species->eats_grass)
        start_timer(self, draw_between(self, ES_FOR_GRAZING, self->sim->config.grass.walk));
    if (!(self->species->eats_grass && graze(self)) && !es_head_for_remembered_food(self))
        es_wander(self);
}

static void seek_water(const es_actor *self) {
    if (go_to_water(self))
        return;
    enter(self, ES_LOOKING_FOR_WATER);
    es_wander(self);
}

static void seek_mate(es_actor *self) {
    enter(self, ES_LOOKING_FOR_MATE);
    es_hit partner = es_see_partner(self);
    if (partner.row < 0) {
        es_wander(self);
        return;
    }
    es_aim_at(self, ES_AIM_TARGET, partner.at);
    self->stride = es_min(self->stride, sqrtf(partner.distance2) / 2);
    if (self->animals->sex[self->row] == ES_FEMALE)
        ES_NOTE(self->worker, matings, (es_claim){.row = self->row, .target = partner.row});
}

static void idle(const es_actor *self) {
    if (enter(self, ES_IDLE))
        start_timer(self, self->sim->config.rules.idle_time);
    if (timer_running(self))
        es_stand(self->animals, self->row, ES_AIM_NONE);
    else
        es_wander(self);
}

static void follow_drive(es_actor *self) {
    if (self->drive == ES_LOOKING_FOR_WATER)
        seek_water(self);
    else if (self->drive == ES_LOOKING_FOR_FOOD)
        seek_food(self);
    else if (self->drive == ES_LOOKING_FOR_MATE)
        seek_mate(self);
    else
        idle(self);
}

static void end_sprint(const es_actor *self) {
    self->animals->sprinting[self->row] &=
        (state_of(self) == ES_FLEEING) | (state_of(self) == ES_CHASING_PREY);
}

void es_decide(es_actor *self) {
    if (!(take_flight(self) || pause_after_attack(self) || finish_meal(self) || keep_target(self)))
        follow_drive(self);
    end_sprint(self);
}

void es_carry_on(es_actor *self) {
    es_aim aim = self->animals->aim[self->row];
    bool lost = state_of(self) == ES_EATING ? !keep_eating(self)
                                            : aim >= ES_AIM_WATER_MEMORY && aim < ES_AIM_FOOD_MEMORY &&
                                                  !es_head_for_remembered_water(self);
    if (lost)
        es_stand(self->animals, self->row, ES_AIM_NONE);
    else if (state_of(self) == ES_FLEEING)
        es_sprint(self);
    else if (aim == ES_AIM_WANDER)
        es_wander(self);
    end_sprint(self);
}
