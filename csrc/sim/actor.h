/* One animal making up its mind. It writes only its own row, and sees others only through the grids,
 * which hold the state that the last step left. */
#ifndef ES_ACTOR_H
#define ES_ACTOR_H

#include "core/subset.h"
#include "sim/sim.h"

#define ES_MOVED (-1.0f)

/* The tags of bushes in their grid. */
enum { ES_STOCKED = ES_TAG(0, 0), ES_EMPTY = ES_TAG(1, 0) };

typedef struct {
    const es_sim *sim;
    const es_animals *animals;
    es_worker *worker;
    const es_species *species;
    const es_traits *traits;
    int32_t row;
    es_vec at;
    float vision;
    es_state drive;
    /* What a glance has left possible, so that most searches can be skipped. */
    uint32_t tags;
    uint8_t foods; /* a bit an es_food */
    float stride;  /* how far it will walk towards its goal in this step */
} es_actor;

/* Lines 5 to 7 of the state table, as the state in which it would wander. */
ES_INLINE uint8_t es_drive(const es_animals *a, int32_t row, bool may_mate) {
    bool hungry = a->hunger[row] > a->hunger_threshold[row],
         thirsty = a->thirst[row] > a->thirst_threshold[row];
    bool water = thirsty & (!hungry | (a->thirst[row] > a->hunger[row]));
    bool mate = may_mate & (a->age[row] >= a->maturity[row]) & !a->pregnant[row];
    return water ? ES_LOOKING_FOR_WATER : hungry ? ES_LOOKING_FOR_FOOD : mate ? ES_LOOKING_FOR_MATE : ES_IDLE;
}

ES_INLINE bool es_is_after_water(uint8_t state) {
    return (state == ES_LOOKING_FOR_WATER) | (state == ES_GOING_TO_WATER);
}

static inline es_vec es_goal(const es_actor *self) {
    return (es_vec){self->animals->goal_x[self->row], self->animals->goal_y[self->row]};
}

static inline bool es_arrived(const es_actor *self) {
    return es_goal(self).x == self->at.x && es_goal(self).y == self->at.y;
}

static inline void es_aim_at(const es_actor *self, int aim, es_vec goal) {
    self->animals->aim[self->row] = (uint8_t)aim;
    self->animals->goal_x[self->row] = goal.x;
    self->animals->goal_y[self->row] = goal.y;
}

static inline bool es_can_walk_to(const es_sim *sim, int32_t row, es_vec to) {
    es_vec at = es_place_of(&sim->animals, row);
    float leeway = sim->animals.leeway[row];
    return es_distance2(at, to) < leeway * fabsf(leeway) || es_terrain_clear(sim->terrain, at, to);
}

static inline bool es_way_clear(const es_actor *self, es_vec to) {
    return es_can_walk_to(self->sim, self->row, to);
}

/* decide.c */
void es_decide(es_actor *self);
/* For a step in which it does not sense. */
void es_carry_on(es_actor *self);

/* senses.c: each finds the nearest in view; all but the predator must be reachable in a straight line. */
es_hit es_see_predator(const es_actor *self);
es_hit es_see_prey(const es_actor *self);
es_hit es_see_partner(const es_actor *self);
es_hit es_see_food(const es_actor *self, es_food *food);

/* memory.c */
/* Some rows look for a shore to remember. Those that see one and want water are marked restless. */
void es_notice_shores(const es_sim *sim, int32_t first, const es_subset *rows, uint8_t *restless);
/* Each sets the goal, or returns false if it knows of none. */
bool es_head_for_water(const es_actor *self);
bool es_head_for_remembered_water(const es_actor *self);
bool es_head_for_remembered_food(const es_actor *self);

/* steering.c */
void es_wander(const es_actor *self);
void es_sprint(es_actor *self);

/* flight.c: moves those of a block that flee, and sets their strides to ES_MOVED. */
void es_flee(const es_sim *sim, int32_t first, int count, float *strides);
/* move.c */
void es_move_rows(const es_sim *sim, int32_t first, int count, const float *strides);
/* contacts.c: food keeps still and lies at the goal, so these claims need not wait for others to move. */
void es_keep_touching_food(const es_sim *sim, es_claims *claims, size_t first);
/* feeding.c */
/* Sets aside a worker's bids for food that is not its own to serve. */
void es_hand_over_meals(const es_sim *sim, int part, int parts);
/* Bids for the next mouthful of a meal under way. False if the meal is over. */
bool es_keep_eating(const es_sim *sim, es_worker *worker, int32_t row);
void es_drink(const es_sim *sim, int32_t row);

#endif
