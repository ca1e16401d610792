/* Fleeing. Those who flee move here and not with the others, since they have inertia and their goal is what
 * they run from. The arithmetic is a long chain of roots and divisions, so it is done for many at once. */
#include "sim/thesis/flight.h"

#define ROOT_HALF 0.70710678f

typedef struct {
    float x[ES_BLOCK], y[ES_BLOCK];
} vectors;

typedef struct {
    int count;
    vectors way;  /* away from the threat; then the move that it wants */
    vectors move; /* in the last step; then in this one */
    vectors heading;
    float grip[ES_BLOCK]; /* the most that its move can change */
    float length[ES_BLOCK];
} runners;

static inline es_vec get(const vectors *v, int k) {
    return (es_vec){v->x[k], v->y[k]};
}

static inline void put(vectors *v, int k, es_vec value) {
    v->x[k] = value.x;
    v->y[k] = value.y;
}

ES_INLINE void face_away(runners *r) {
    for (int k = 0; k < r->count; k++) {
        float distance = sqrtf(r->way.x[k] * r->way.x[k] + r->way.y[k] * r->way.y[k]);
        r->way.x[k] = es_select(distance > 1e-6f, r->way.x[k] * (1 / distance), r->heading.x[k]);
        r->way.y[k] = es_select(distance > 1e-6f, r->way.y[k] * (1 / distance), r->heading.y[k]);
    }
}
ES_KERNEL(face_away, (runners * r), (r))

static inline bool can_go(const es_sim *sim, int32_t row, es_vec move) {
    return es_can_walk_to(sim, row, es_add(es_place_of(&sim->animals, row), move));
}

/* A unit vector, or zero if it is cornered. */
static es_vec escape_way(const es_sim *sim, int32_t row, es_vec away, es_vec heading, float ahead) {
    if (can_go(sim, row, es_scale(away, ahead)))
        return away;
    float side = away.x * heading.y >= away.y * heading.x ? 1 : -1, r = ROOT_HALF;
    const es_vec turns[] = {{r, side * r},  {r, -side * r},  {0, side}, {0, -side},
                            {-r, side * r}, {-r, -side * r}, {-1, 0}};
    for (int i = 0; i < 7; i++)
        if (can_go(sim, row, es_scale(es_rotate(away, turns[i]), ahead)))
            return es_rotate(away, turns[i]);
    return (es_vec){0, 0};
}

ES_INLINE void accelerate(runners *r) {
    for (int k = 0; k < r->count; k++) {
        float east = r->way.x[k] - r->move.x[k], north = r->way.y[k] - r->move.y[k];
        float share = r->grip[k] / sqrtf(east * east + north * north);
        share = es_select(share < 1, share, 1);
        r->move.x[k] += east * share;
        r->move.y[k] += north * share;
    }
}
ES_KERNEL(accelerate, (runners * r), (r))

ES_INLINE void turn(runners *r) {
    for (int k = 0; k < r->count; k++) {
        float length = r->length[k] = sqrtf(r->move.x[k] * r->move.x[k] + r->move.y[k] * r->move.y[k]);
        r->heading.x[k] = es_select(length > 1e-9f, r->move.x[k] / length, r->heading.x[k]);
        r->heading.y[k] = es_select(length > 1e-9f, r->move.y[k] / length, r->heading.y[k]);
    }
}
ES_KERNEL(turn, (runners * r), (r))

static void line_up(const es_sim *sim, int32_t first, const es_subset *rows, runners *r) {
    const es_animals *a = &sim->animals;
    r->count = rows->count;
    for (int k = 0; k < rows->count; k++) {
        int32_t row = first + rows->index[k];
        es_vec heading = {a->heading_x[row], a->heading_y[row]};
        put(&r->way, k, es_sub(es_place_of(a, row), (es_vec){a->goal_x[row], a->goal_y[row]}));
        put(&r->heading, k, heading);
        put(&r->move, k, es_scale(heading, a->pace[row] * sim->dt));
        r->grip[k] = es_species_of(sim, row)->agility * sim->dt * sim->dt;
    }
}

void es_flee(const es_sim *sim, int32_t first, int count, float *strides) {
    const es_animals *a = &sim->animals;
    bool vector = sim->execution.vector;
    es_subset rows;
    es_subset_equal(&rows, a->state + first, ES_FLEEING, count, vector);
    runners r;
    line_up(sim, first, &rows, &r);
    face_away_on(vector, &r);
    for (int k = 0; k < rows.count; k++) {
        float stride = strides[rows.index[k]], ahead = es_max(sim->config.rules.flee_lookahead, stride);
        put(&r.way, k,
            es_scale(escape_way(sim, first + rows.index[k], get(&r.way, k), get(&r.heading, k), ahead),
                     stride));
    }
    accelerate_on(vector, &r);
    for (int k = 0; k < rows.count; k++) /* inertia never carries it off walkable ground */
        if (!can_go(sim, first + rows.index[k], get(&r.move, k)))
            put(&r.move, k,
                can_go(sim, first + rows.index[k], get(&r.way, k)) ? get(&r.way, k) : (es_vec){0, 0});
    turn_on(vector, &r);
    for (int k = 0; k < rows.count; k++) {
        int32_t row = first + rows.index[k];
        a->x[row] += r.move.x[k];
        a->y[row] += r.move.y[k];
        a->heading_x[row] = r.heading.x[k];
        a->heading_y[row] = r.heading.y[k];
        a->pace[row] = r.length[k] / sim->dt;
        strides[rows.index[k]] = ES_MOVED;
    }
}
