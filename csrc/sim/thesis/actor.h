/* One animal making up its mind. It writes only its own row, and sees others only through the grids,
 * which hold the state that the last step left. */
#ifndef ES_THESIS_ACTOR_H
#define ES_THESIS_ACTOR_H

#include "core/subset.h"
#include "sim/thesis/bodies.h"

#define ES_MOVED (-1.0f)
enum { ES_ALL_FOODS = 0xff };

typedef struct {
    const es_sim *sim;
    const es_animals *animals;
    es_worker *worker;
    const es_species *species;
    const es_watchlist *watchlist;
    int32_t row;
    es_vec at;
    float vision;
    es_state drive;
    /* What a scan has left possible, so that most searches can be skipped. */
    uint32_t tags;
    uint8_t foods; /* a bit an es_food */
    float stride;  /* how far it will walk towards its goal in this step */
} es_actor;

/* Lines 5 to 7 of the state table, as the state in which it would wander but for a mating cooldown. */
ES_INLINE uint8_t es_drive(const es_animals *a, int32_t row) {
    bool hungry = a->hunger[row] > a->hunger_threshold[row],
         thirsty = a->thirst[row] > a->thirst_threshold[row];
    bool water = thirsty & (!hungry | (a->thirst[row] > a->hunger[row]));
    bool mate = (a->age[row] >= a->maturity[row]) & !a->pregnant[row];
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
    float clearance = sim->animals.clearance[row];
    return es_distance2(at, to) < clearance * fabsf(clearance) || es_terrain_clear(sim->terrain, at, to);
}

static inline bool es_way_clear(const es_actor *self, es_vec to) {
    return es_can_walk_to(self->sim, self->row, to);
}

/* Up to ES_BLOCK consecutive rows, and what cheap passes over them have found. */
typedef struct {
    int32_t first;
    int count;
    uint8_t senses[ES_BLOCK], drive[ES_BLOCK], foods[ES_BLOCK];
    uint8_t must_decide[ES_BLOCK]; /* 0 only where it is proven that deciding would change nothing */
    uint32_t tags[ES_BLOCK];
    float stride[ES_BLOCK];
} es_block;

#endif
