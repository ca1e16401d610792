/* Shores in view, and the places that an animal remembers. */
#include "sim/actor.h"

#include <string.h>

#define LOOK_AHEAD 6.0f /* m past its vision: a wider look buys more steps without one */

/* Points as x, y pairs, newest first; empty slots hold NaN. */
typedef struct {
    float *points;
    int slots;
} memory;

static memory water_memory(const es_sim *sim, int32_t row) {
    int slots = es_species_of(sim, row)->water_memory;
    return (memory){slots ? sim->animals.water_memory + (size_t)row * 2 * sim->water_slots : NULL, slots};
}

static memory food_memory(const es_sim *sim, int32_t row) {
    int slots = es_species_of(sim, row)->food_memory;
    return (memory){slots ? sim->animals.food_memory + (size_t)row * 2 * sim->food_slots : NULL, slots};
}

static inline es_vec recall(memory m, int slot) {
    return (es_vec){m.points[2 * slot], m.points[2 * slot + 1]};
}

static inline float least_distance2(memory m, es_vec to) {
    float least = INFINITY;
    for (int slot = 0; slot < m.slots; slot++)
        least = es_min(es_distance2(recall(m, slot), to), least);
    return least;
}

static int nearest_slot(memory m, es_vec to) {
    float least = least_distance2(m, to);
    for (int slot = 0; slot < m.slots; slot++)
        if (es_distance2(recall(m, slot), to) == least)
            return slot;
    return -1;
}

static void store(memory m, es_vec point) {
    memmove(m.points + 2, m.points, 2 * sizeof *m.points * (m.slots - 1));
    m.points[0] = point.x;
    m.points[1] = point.y;
}

static void forget(memory m, int slot) {
    memmove(m.points + 2 * slot, m.points + 2 * slot + 2, 2 * sizeof *m.points * (m.slots - 1 - slot));
    m.points[2 * m.slots - 2] = m.points[2 * m.slots - 1] = NAN;
}

/* The nearest shore in view. `distance` gets a lower bound on the way to any shore. */
static es_hit look_for_shore(const es_actor *self, float *distance) {
    const es_terrain *terrain = self->sim->terrain;
    bool vector = self->sim->execution.vector;
    *distance = es_shore_bound(terrain, self->at);
    if (*distance > self->vision + terrain->blur && self->sim->execution.shortcuts)
        return ES_NO_HIT;
    /* Water is at most this near, and its edge is usually a shore. */
    float radius = self->vision + LOOK_AHEAD,
          likely = 1.42f * (*distance + terrain->rasters.cell_size) + 0.1f;
    es_hit shore = es_shore_nearest(terrain, self->at, es_min(likely, radius), vector);
    if (shore.row < 0 && likely < radius)
        shore = es_shore_nearest(terrain, self->at, radius, vector);
    *distance = shore.row < 0 ? radius : sqrtf(shore.distance2);
    return shore.distance2 <= self->vision * self->vision ? shore : ES_NO_HIT;
}

static void allow_leeway(const es_actor *self, float metres) {
    self->animals->shore_leeway[self->row] = es_max(0.9999f * metres - 4 * self->sim->terrain->blur, 0);
}

static bool is_after_water(const es_actor *self) {
    es_state state = self->animals->state[self->row];
    return state == ES_LOOKING_FOR_WATER || state == ES_GOING_TO_WATER;
}

static bool is_on_route(const es_actor *self, int first_aim) {
    int aim = self->animals->aim[self->row];
    return aim >= first_aim && aim < first_aim + ES_MAX_MEMORY;
}

void es_notice_shore(const es_actor *self) {
    if (self->animals->shore_leeway[self->row] >= 0 || self->animals->aim[self->row] == ES_AIM_SHORE)
        return;
    memory m = water_memory(self->sim, self->row);
    float spacing = self->sim->config.rules.memory_spacing, distance;
    es_hit shore = look_for_shore(self, &distance);
    if (shore.row >= 0 && m.slots && least_distance2(m, shore.at) > spacing * spacing &&
        es_way_clear(self, shore.at))
        store(m, shore.at);
    /* Nothing is stored while no shore is in view, or while any that can be the nearest is close to a memory.
     */
    float unseen = distance - self->vision,
          to_spare = m.slots ? spacing - sqrtf(least_distance2(m, self->at)) : INFINITY;
    float known = es_max(to_spare - self->vision, shore.row >= 0 ? (to_spare - distance) / 2 : 0);
    allow_leeway(self, is_after_water(self) ? unseen : es_max(unseen, known));
}

/* Makes for the nearest place in a memory, and keeps to that one until it is there. A place that it has
 * reached in vain, or cannot reach, is forgotten. */
static bool follow_memory(const es_actor *self, memory m, int first_aim) {
    int slot = is_on_route(self, first_aim) ? self->animals->aim[self->row] - first_aim : -1;
    if (slot >= 0 && !es_arrived(self))
        return true;
    if (slot < 0 || slot >= m.slots || isnan(recall(m, slot).x))
        slot = nearest_slot(m, self->at);
    for (; slot >= 0; slot = nearest_slot(m, self->at)) {
        es_vec place = recall(m, slot), waypoint = place;
        if (es_distance2(place, self->at) > 0 &&
            es_route_next(&self->worker->router, self->sim->terrain, self->at, place, &waypoint)) {
            es_aim_at(self, first_aim + slot, waypoint);
            return true;
        }
        forget(m, slot);
        self->animals->shore_leeway[self->row] = -1;
    }
    return false;
}

bool es_head_for_remembered_water(const es_actor *self) {
    return follow_memory(self, water_memory(self->sim, self->row), ES_AIM_WATER_MEMORY);
}

bool es_head_for_water(const es_actor *self) {
    float distance;
    es_hit shore = look_for_shore(self, &distance);
    if (shore.row >= 0 && !es_way_clear(self, shore.at))
        shore = es_shore_nearest_clear(self->sim->terrain, self->at, self->vision);
    if (self->animals->shore_leeway[self->row] >= 0)
        allow_leeway(self, distance - self->vision);
    if (shore.row < 0)
        return es_head_for_remembered_water(self);
    es_aim_at(self, ES_AIM_SHORE, shore.at);
    return true;
}

void es_remember_food(const es_sim *sim, int32_t row, es_vec at) {
    memory m = food_memory(sim, row);
    if (m.slots && least_distance2(m, at) > 0)
        store(m, at);
}

/* It has found no food in view, so what it remembers within view is bare. */
bool es_head_for_remembered_food(const es_actor *self) {
    memory m = food_memory(self->sim, self->row);
    for (int slot = m.slots - 1; slot >= 0; slot--)
        if (es_distance2(recall(m, slot), self->at) <= self->vision * self->vision &&
            es_way_clear(self, recall(m, slot))) {
            forget(m, slot);
            es_stand(self->animals, self->row, ES_AIM_NONE);
        }
    return m.slots && follow_memory(self, m, ES_AIM_FOOD_MEMORY);
}
