#include "sim/bees/pilot.h"

#include "terrain/rays.h"

static bool is_landing(const es_bees *b, int32_t row) {
    return b->state[row] == ES_RETURNING || (b->state[row] == ES_FORAGING && b->until[row] == ES_NEVER);
}

static bool is_airborne(const es_bees *b, int32_t row) {
    return es_is_airborne(b->state[row], b->until[row]);
}

static bool can_leave_flower(const es_sim *sim, int32_t row) {
    return sim->bees.state[row] == ES_FORAGING && es_now(sim) >= sim->bees.until[row];
}

/* Hovering costs as much as flying. True if it has reached the height. */
static bool move_to(const es_sim *sim, int32_t row, es_vec at, float height) {
    const es_bees *b = &sim->bees;
    float stride = sim->config.bees.speed * sim->dt, before = b->altitude[row];
    b->x[row] = at.x;
    b->y[row] = at.y;
    b->altitude[row] = es_clamp(height, before - stride, before + stride);
    b->z[row] = (float)es_surface_at(&sim->terrain->rasters, at.x, at.y) + b->altitude[row];
    b->cost[row] += stride * sim->config.bees.flight_cost;
    return b->altitude[row] == height;
}

static void cruise(const es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    float length = es_min(b->pilot_speed[row], sim->config.bees.speed) * sim->dt;
    es_vec way = es_scale((es_vec){b->heading_x[row], b->heading_y[row]}, length);
    float height = es_min(es_max(b->pilot_height[row], ES_PERCH),
                          b->altitude[row] + ES_GLIDE * sim->config.bees.speed * sim->dt);
    b->state[row] = ES_SEARCHING;
    move_to(sim, row, es_within_world(sim, es_add(es_bee_place(b, row), way)), height);
}

/* Straight to its goal, and down in a glide. True on arrival. */
static bool approach(const es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    es_vec goal = {b->goal_x[row], b->goal_y[row]}, way = es_sub(goal, es_bee_place(b, row));
    float distance = sqrtf(es_length2(way)), left = es_max(distance - sim->config.bees.speed * sim->dt, 0);
    if (distance > 1e-3f) {
        way = es_scale(way, 1 / distance);
        b->heading_x[row] = way.x;
        b->heading_y[row] = way.y;
    }
    float height = es_min(es_max(b->pilot_height[row], ES_PERCH), ES_PERCH + ES_GLIDE * left);
    return move_to(sim, row, es_within_world(sim, es_sub(goal, es_scale(way, left))), height) && left == 0;
}

bool es_fly_piloted(const es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    bool resting = b->state[row] == ES_RESTING, wants_to_fly = b->pilot_speed[row] > 0;
    if (is_landing(b, row))
        return approach(sim, row);
    if (resting && wants_to_fly)
        b->left[row] = es_now(sim);
    if (is_airborne(b, row) || (wants_to_fly && (resting || can_leave_flower(sim, row))))
        cruise(sim, row);
    return b->state[row] >= ES_UNLOADING && es_now(sim) >= b->until[row];
}

/* The row of the plant with that id if the bee can see it, or else -1. */
static int32_t plant_in_sight(const es_sim *sim, int32_t row, int64_t id) {
    bool is_plant = id >= ES_FIRST_FLOWER_ID && id - ES_FIRST_FLOWER_ID < sim->counters.flowers_made;
    int32_t plant = is_plant ? es_flower_row(sim, (int32_t)(id - ES_FIRST_FLOWER_ID)) : -1;
    if (plant < 0)
        return -1;
    es_vec place = {sim->flowers.x[plant], sim->flowers.y[plant]};
    return sqrtf(es_distance2(place, es_bee_place(&sim->bees, row))) <= sim->config.bees.sight ? plant : -1;
}

static bool can_land(const es_sim *sim, int32_t row, int64_t id) {
    return (is_airborne(&sim->bees, row) || can_leave_flower(sim, row)) &&
           (id == sim->bees.hive[row] || plant_in_sight(sim, row, id) >= 0);
}

/* It stays where it lands, until it is given a speed again. */
static void begin_landing(const es_sim *sim, int32_t row, int64_t id) {
    const es_bees *b = &sim->bees;
    int32_t plant = plant_in_sight(sim, row, id);
    b->pilot_speed[row] = 0;
    if (plant < 0)
        es_head_for(sim, row, ES_RETURNING, es_hive_place(sim, es_home_of(sim, row)));
    else
        es_head_for_plant(sim, row, plant);
}

static void steer(const es_sim *sim, int32_t row, const es_flight *flight) {
    const es_bees *b = &sim->bees;
    if (is_airborne(b, row) && (!b->piloted[row] || !isnan(flight->heading) || !isnan(flight->speed)))
        b->state[row] = ES_SEARCHING;
    if (!b->piloted[row])
        b->pilot_height[row] = sim->config.bees.flight_height;
    b->piloted[row] = 1;
    if (!isnan(flight->heading)) {
        es_vec opposite = es_direction((flight->heading - 180) * ES_DEGREE); /* north, then east */
        b->heading_x[row] = -opposite.y;
        b->heading_y[row] = -opposite.x;
    }
    b->pilot_speed[row] = isnan(flight->speed) ? b->pilot_speed[row] : flight->speed;
    b->pilot_height[row] = isnan(flight->height) ? b->pilot_height[row] : flight->height;
    b->task[row] = flight->task < 0 ? b->task[row] : (uint8_t)flight->task;
}

/* In the air, it looks round at once, as a bee does between two plants. */
static void release(const es_sim *sim, int32_t row) {
    const es_bees *b = &sim->bees;
    if (b->piloted[row] && b->state[row] == ES_SEARCHING) {
        es_head_for(sim, row, ES_SEARCHING, es_bee_place(b, row));
        b->until[row] = es_later(sim, es_now(sim), sim->config.bees.patience);
    }
    b->piloted[row] = 0;
    b->pilot_speed[row] = b->pilot_height[row] = 0;
}

static bool is_unset_or_within(float value, float high) {
    return !(value < 0 || value > high);
}

es_status es_sim_fly(es_sim *sim, int32_t row, const es_flight *flight, bool *obeyed) {
    if (row < 0 || row >= sim->bees.table.count || flight->task > ES_POLLEN ||
        !is_unset_or_within(flight->heading, 360) || !is_unset_or_within(flight->speed, 1e9f) ||
        !is_unset_or_within(flight->height, 1e9f))
        return es_fail(ES_ERROR_VALUE, "that is no flight for row %d of the bees", row);
    *obeyed = flight->land < 0 || can_land(sim, row, flight->land);
    if (!*obeyed)
        return ES_OK;
    ES_TRY(es_begin_change(sim));
    if (flight->release)
        release(sim, row);
    else
        steer(sim, row, flight);
    if (flight->land >= 0)
        begin_landing(sim, row, flight->land);
    return ES_OK;
}
