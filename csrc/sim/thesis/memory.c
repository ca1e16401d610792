#include "sim/thesis/memory.h"

#include <string.h>

#define LOOK_AHEAD 5.0f /* m past its vision: a wider look buys more steps without one */
#define NEAR 1.0f       /* m past its vision: with less to spare, the raster's bound is not worth having */

/* Points as x, y pairs, newest first; empty slots hold NaN. */
typedef struct {
    float *points;
    int slots;
} memory;

static inline memory memory_in(float *column, int32_t row_slots, int32_t row, int slots) {
    static float unused[2]; /* where no species has such a memory, there is no column */
    return column ? (memory){column + (size_t)row * 2 * row_slots, slots} : (memory){unused, 0};
}

static memory water_memory(const es_sim *sim, int32_t row) {
    return memory_in(sim->animals.water_memory, sim->thesis.water_slots, row,
                     es_species_of(sim, row)->water_memory);
}

static memory food_memory(const es_sim *sim, int32_t row) {
    return memory_in(sim->animals.food_memory, sim->thesis.food_slots, row,
                     es_species_of(sim, row)->food_memory);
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

/* -1 if it remembers nothing. */
static inline int nearest_slot(memory m, es_vec to) {
    float least = INFINITY;
    int nearest = -1;
    for (int slot = 0; slot < m.slots; slot++) {
        float distance2 = es_distance2(recall(m, slot), to);
        nearest += (slot - nearest) & -(distance2 < least);
        least = es_min(distance2, least);
    }
    return nearest;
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

static inline void allow_clearance(const es_sim *sim, int32_t row, float metres) {
    sim->animals.shore_clearance[row] = es_max(0.9999f * metres - 4 * sim->terrain->blur, 0);
}

static void recall_shore(const es_sim *sim, int32_t row, es_survey *survey) {
    memory m = water_memory(sim, row);
    int slot = nearest_slot(m, survey->at);
    survey->known = slot < 0 ? (es_vec){NAN, NAN} : recall(m, slot);
    survey->known_radius = 0.9999f * sim->config.rules.memory_spacing;
}

/* Stores the nearest shore in view if it is news, and returns whether there is one in view. */
static bool notice_shore(const es_sim *sim, int32_t row, const es_survey *survey) {
    memory m = water_memory(sim, row);
    float vision = sim->animals.vision[row], spacing = sim->config.rules.memory_spacing, news2;
    es_hit shore = es_shore_nearest(sim->terrain, survey, &news2, sim->execution.vector);
    bool in_view = (shore.row >= 0) & (shore.distance2 <= vision * vision);
    bool unknown = in_view && news2 <= shore.distance2 && least_distance2(m, shore.at) > spacing * spacing;
    if (unknown && m.slots && es_terrain_clear(sim->terrain, survey->at, shore.at))
        store(m, shore.at);
    /* Nothing is stored while what is news stays out of view, or farther than another shore. */
    float nearest = shore.row < 0 ? survey->radius : sqrtf(shore.distance2),
          news = es_min(sqrtf(news2), survey->radius);
    float calm = m.slots ? es_max(news - vision, (news - nearest) / 2) : INFINITY;
    allow_clearance(sim, row, es_select(es_is_after_water(sim->animals.state[row]), nearest - vision, calm));
    return in_view;
}

/* One who walks straight at a shore has it in mind already. */
void es_pick_shore_lookers(const es_sim *sim, const es_block *b, es_shore_lookers *lookers) {
    const es_animals *a = &sim->animals;
    es_subset due, rows = {.count = 0};
    es_subset_negative(&due, a->shore_clearance + b->first, b->count, sim->execution.vector);
    for (int k = 0; k < due.count; k++)
        es_subset_add_if(&rows, due.index[k],
                         b->senses[due.index[k]] & (a->aim[b->first + due.index[k]] != ES_AIM_SHORE));
    lookers->rows = rows;
    es_begin_soundings(sim->terrain, a->x + b->first, a->y + b->first, &rows, sim->terrain->water_gap,
                       &lookers->water, sim->execution.vector);
}

void es_plan_surveys(const es_sim *sim, const es_block *b, es_shore_lookers *lookers) {
    const es_animals *a = &sim->animals;
    es_subset near = {.count = 0};
    for (int k = 0; k < lookers->rows.count; k++) {
        int32_t i = lookers->rows.index[k], row = b->first + i;
        float unseen =
            es_sounding(sim->terrain, &lookers->water, k) - 2 * sim->terrain->inset - a->vision[row];
        allow_clearance(sim, row, unseen);
        es_subset_add_if(&near, i, (unseen < NEAR) | !sim->execution.shortcuts);
    }
    lookers->rows = near;
    for (int k = 0; k < near.count; k++) {
        int32_t row = b->first + near.index[k];
        lookers->surveys[k] = (es_survey){.at = es_place_of(a, row), .radius = a->vision[row] + LOOK_AHEAD};
        memory m = water_memory(sim, row);
        for (int slot = 0; slot < m.slots; slot += 4)
            es_prefetch(m.points + 2 * slot);
    }
    es_shore_prefetch(sim->terrain, lookers->surveys, near.count);
}

void es_notice_shores(const es_sim *sim, es_block *b, es_shore_lookers *lookers) {
    for (int k = 0; k < lookers->rows.count; k++)
        recall_shore(sim, b->first + lookers->rows.index[k], &lookers->surveys[k]);
    for (int k = 0; k < lookers->rows.count; k++) {
        int32_t i = lookers->rows.index[k], row = b->first + i;
        b->must_decide[i] |=
            notice_shore(sim, row, &lookers->surveys[k]) & es_is_after_water(sim->animals.state[row]);
    }
}

static bool is_on_route(const es_actor *self, int first_aim) {
    int aim = self->animals->aim[self->row];
    return aim >= first_aim && aim < first_aim + ES_MAX_MEMORY;
}

/* The thirsty make no detour round water: they walk on until they see its shore. */
static bool find_waypoint(const es_actor *self, es_vec place, bool thirsty, es_vec *waypoint) {
    const es_terrain *terrain = self->sim->terrain;
    bool will_see_it = self->vision > terrain->rasters.cell_size / 4;
    return (thirsty && will_see_it && es_route_to_bank(terrain, self->at, place, waypoint)) ||
           es_route_next(&self->worker->router, terrain, self->at, place, waypoint);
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
            find_waypoint(self, place, first_aim == ES_AIM_WATER_MEMORY, &waypoint)) {
            es_aim_at(self, first_aim + slot, waypoint);
            return true;
        }
        forget(m, slot);
        self->animals->shore_clearance[self->row] = -1;
    }
    return false;
}

bool es_head_for_remembered_water(const es_actor *self) {
    return follow_memory(self, water_memory(self->sim, self->row), ES_AIM_WATER_MEMORY);
}

/* The clearance of one who is after water ends where a shore could come in view. */
static es_hit see_shore(const es_actor *self) {
    const es_sim *sim = self->sim;
    if (sim->execution.shortcuts && (self->animals->shore_clearance[self->row] > 0 ||
                                     es_shore_bound(sim->terrain, self->at) > self->vision))
        return ES_NO_HIT;
    float news2;
    es_survey survey = {.at = self->at, .radius = self->vision};
    es_hit shore = es_shore_nearest(sim->terrain, &survey, &news2, sim->execution.vector);
    if (shore.row >= 0 && !es_way_clear(self, shore.at))
        return es_shore_nearest_clear(sim->terrain, self->at, self->vision);
    return shore;
}

bool es_head_for_water(const es_actor *self) {
    /* Its clearance may have counted on shores being old news, which to the thirsty they are not. */
    if (!es_is_after_water(self->animals->state[self->row]))
        self->animals->shore_clearance[self->row] = -1;
    es_hit shore = see_shore(self);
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
