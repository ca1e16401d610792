/* Each line of the state table is a rule: a function that acts, and returns true if the line applies.
 *
 * Beside a rule stands its shortcut, which proves cheaply for most animals that the rule would change
 * nothing. A rule needs none: every animal that gets as far as such a rule takes the full decision. */
#include "sim/thesis/decide.h"

#include "sim/thesis/food.h"
#include "sim/thesis/gaits.h"
#include "sim/thesis/meals.h"
#include "sim/thesis/memory.h"
#include "sim/thesis/senses.h"

/* What a shortcut may read. Shortcuts run in a vector loop, so they use & and | in place of branches. */
typedef struct {
    const es_animals *animals;
    int32_t row, now;
    uint8_t state, aim, drive;
    bool walking;
} outlook;

/* What a rule would do if nothing of interest were in view. With neither, it has to be run. */
typedef struct {
    bool passes; /* it would not apply, and would change nothing */
    bool holds;  /* it would apply, and would change nothing */
} forecast;

/* Whose tags of interest are asked for. */
typedef struct {
    const es_watchlist *watchlist;
    int species, drive, sex;
} watcher;

#define NO_SHORTCUT(outlook) ((forecast){false, false})
#define NO_TAGS(watcher) 0u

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

ES_INLINE forecast forecast_flight(const outlook *o) {
    return (forecast){.passes = o->state != ES_FLEEING};
}

static uint32_t predator_tags(const watcher *w) {
    return w->watchlist->predator_tags;
}

static bool pause_after_attack(const es_actor *self) {
    return state_of(self) == ES_ATTACKING && timer_running(self);
}

ES_INLINE forecast forecast_pause(const outlook *o) {
    return (forecast){.passes = o->state != ES_ATTACKING};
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

/* For an eater, this holds once es_bid_for_meals has made its bid. */
ES_INLINE forecast forecast_meal(const outlook *o) {
    bool drinking = o->state == ES_DRINKING, eating = o->state == ES_EATING;
    return (forecast){.passes = !(drinking | eating),
                      .holds = (drinking & (o->aim == ES_AIM_SHORE)) |
                               (eating & ((o->aim == ES_AIM_BUSH) | (o->aim == ES_AIM_GRASS)))};
}

/* One food after the other, so that the processor can foresee which it is, here and when they are served. */
void es_bid_for_meals(const es_sim *sim, es_worker *worker, es_block *b) {
    for (int aim = ES_AIM_BUSH; aim <= ES_AIM_GRASS; aim++) {
        es_subset rows;
        es_subset_equal(&rows, sim->animals.aim + b->first, aim, b->count, sim->execution.vector);
        for (int k = 0; k < rows.count; k++) {
            int i = rows.index[k];
            if (b->must_decide[i] || sim->animals.state[b->first + i] != ES_EATING)
                continue;
            b->must_decide[i] = !es_keep_eating(sim, worker, b->first + i);
            b->stride[i] *= b->must_decide[i];
        }
    }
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

/* es_notice_shores voids this for one on its way to remembered water that comes in view of a shore. */
ES_INLINE forecast forecast_target(const outlook *o) {
    bool to_water = o->state == ES_GOING_TO_WATER;
    bool on_route = (o->aim >= ES_AIM_WATER_MEMORY) & (o->aim < ES_AIM_FOOD_MEMORY) & o->walking;
    return (forecast){.passes = !(to_water | (o->state == ES_GOING_TO_FOOD) | (o->state == ES_CHASING_PREY)),
                      .holds = to_water & ((o->aim == ES_AIM_SHORE) | on_route)};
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
    if (enter(self, ES_LOOKING_FOR_FOOD) && self->species->diet.eats_grass)
        start_timer(self, draw_between(self, ES_FOR_GRAZING, self->sim->config.grass.walk));
    if (!(self->species->diet.eats_grass && graze(self)) && !es_head_for_remembered_food(self))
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

static bool follow_drive(es_actor *self) {
    if (self->drive == ES_LOOKING_FOR_WATER)
        seek_water(self);
    else if (self->drive == ES_LOOKING_FOR_FOOD)
        seek_food(self);
    else if (self->drive == ES_LOOKING_FOR_MATE)
        seek_mate(self);
    else
        idle(self);
    return true;
}

/* es_scan_foods and es_notice_shores void this for one that sees what it is after. */
ES_INLINE forecast forecast_drive(const outlook *o) {
    bool waiting = o->now < o->animals->until[o->row], is_idle = o->state == ES_IDLE;
    bool wandering = (o->aim == ES_AIM_WANDER) & o->walking & (waiting ^ is_idle);
    bool resting = (o->aim == ES_AIM_NONE) & is_idle & waiting;
    return (forecast){.holds = (o->state == o->drive) & (wandering | resting)};
}

static uint32_t wanted_tags(const watcher *w) {
    return w->drive == ES_LOOKING_FOR_FOOD   ? w->watchlist->prey_tags
           : w->drive == ES_LOOKING_FOR_MATE ? ES_TAG_BIT(ES_TAG(w->species, es_partner_variant(w->sex)))
                                             : 0;
}

/* The first rule that applies decides. A row is a rule, its shortcut, and the tags whose sight voids that. */
/* clang-format off */
#define RULES(X) \
    X(take_flight, forecast_flight, predator_tags) \
    X(pause_after_attack, forecast_pause, NO_TAGS) \
    X(finish_meal, forecast_meal, NO_TAGS) \
    X(keep_target, forecast_target, NO_TAGS)
/* The last line always applies, so no rule could follow it. */
#define ALL_RULES(X) RULES(X) X(follow_drive, forecast_drive, wanted_tags)
/* clang-format on */

static void end_sprint(const es_actor *self) {
    self->animals->sprinting[self->row] &=
        (state_of(self) == ES_FLEEING) | (state_of(self) == ES_CHASING_PREY);
}

void es_decide(es_actor *self) {
#define APPLIES(rule, shortcut, tags) rule(self) ||
    (void)(ALL_RULES(APPLIES) false);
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

ES_INLINE bool would_go_on(const outlook *o) {
    bool reached = true, held = false;
    forecast f;
#define FORECAST(rule, shortcut, tags) f = shortcut(o), held |= reached & f.holds, reached &= f.passes;
    ALL_RULES(FORECAST)
    return (held | reached) & !o->animals->sprinting[o->row]; /* see end_sprint */
}

ES_INLINE void forecast_block(const es_sim *sim, es_block *restrict b) {
    const es_animals a = sim->animals;
    const int32_t first = b->first, count = b->count, now = es_now(sim);
    const float dt = sim->dt;
    ES_INDEPENDENT
    for (int i = 0; i < count; i++) {
        int32_t row = first + i;
        uint8_t drive = b->drive[i];
        bool walking = (a.x[row] != a.goal_x[row]) | (a.y[row] != a.goal_y[row]);
        b->must_decide[i] = !would_go_on(&(outlook){&a, row, now, a.state[row], a.aim[row], drive, walking});
        b->stride[i] = a.speed[row] * dt;
    }
}
ES_KERNEL(forecast_block, (const es_sim *sim, es_block *b), (sim, b))

void es_forecast_decisions(const es_sim *sim, es_block *b) {
    forecast_block_on(sim->execution.vector, sim, b);
}

uint32_t es_tags_of_interest(const es_watchlist *watchlist, int species, int drive, int sex) {
    const watcher w = {watchlist, species, drive, sex};
    uint32_t all = 0;
#define ADD_TAGS(rule, shortcut, tags) all |= tags(&w);
    ALL_RULES(ADD_TAGS)
    return all;
}
