#include "sim/bees/forage.h"

#include "sim/bees/pilot.h"
#include "terrain/rays.h"

#include <string.h>

enum { BEES_A_WORKER = 4000 };
enum { AVOIDED = 3 }; /* of its last plants */
#define ASIDE 0.15f   /* of its sight */
#define NEARBY                                                                                               \
    0.4f /* of its sight: between plants it looks this near first, which is cheap in a dense patch */

typedef struct {
    float stride, cost, height;
} flight;

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

typedef struct {
    const es_sim *sim;
    const es_bees *bees;
    const es_bee_rules *rules;
    es_errand_list *list;
    int32_t row;
} forager;

static void leave_errand(const forager *self, es_errand_kind kind) {
    self->list->failed |= !ES_PUSH(self->list->errands, (es_errand){.row = self->row, .kind = kind});
}

/* Straight towards its goal, and never past it. True on arrival. */
ES_INLINE bool fly(const es_bees *b, int32_t row, bool flying, const flight *f) {
    es_vec at = es_bee_place(b, row), goal = {b->goal_x[row], b->goal_y[row]}, way = es_sub(goal, at);
    float distance = sqrtf(es_length2(way)), length = flying ? es_min(f->stride, distance) : 0;
    bool arrives = flying & (distance <= f->stride), turns = length > 1e-6f;
    es_vec heading = {b->heading_x[row], b->heading_y[row]};
    way = es_scale(way, 1 / es_max(distance, 1e-6f));
    at = es_add(at, es_scale(way, length));
    b->heading_x[row] = turns ? way.x : heading.x;
    b->heading_y[row] = turns ? way.y : heading.y;
    b->x[row] = arrives ? goal.x : es_max(at.x, 0);
    b->y[row] = arrives ? goal.y : es_max(at.y, 0);
    b->cost[row] += length * f->cost;
    float descent = b->state[row] == ES_SEARCHING ? INFINITY : ES_PERCH + ES_GLIDE * (distance - length);
    float before = b->altitude[row], climb = es_min(es_min(before + ES_GLIDE * length, f->height), descent);
    b->altitude[row] = flying ? climb : before;
    return arrives;
}

/* Moves a block of bees, and marks those that flew and those that have something to decide. */
ES_INLINE void fly_block(const es_sim *sim, es_range rows, uint8_t *restrict flew, uint8_t *restrict due) {
    const es_bees b = sim->bees;
    const es_bee_rules *rules = &sim->config.bees;
    const flight f = {rules->speed * sim->dt, rules->flight_cost, rules->flight_height};
    const int32_t now = es_now(sim), first = rows.begin, count = rows.end - rows.begin;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        int32_t state = b.state[first + i], until = b.until[first + i];
        bool piloted = b.piloted[first + i], flying = es_is_airborne(state, until) & !piloted;
        bool arrives = fly(&b, first + i, flying, &f);
        flew[i] = flying;
        due[i] = arrives | piloted | (!flying & (now >= until));
    }
}
ES_KERNEL(fly_block, (const es_sim *sim, es_range rows, uint8_t *flew, uint8_t *due), (sim, rows, flew, due))

static void go_home(const forager *self) {
    es_head_for(self->sim, self->row, ES_RETURNING,
                es_hive_place(self->sim, es_home_of(self->sim, self->row)));
}

static uint64_t wanted_species(const forager *self) {
    const es_config *config = &self->sim->config;
    uint64_t rewarding = 0;
    for (int s = 0; s < config->plant_count; s++) {
        const es_plant *plant = &config->plants[s];
        rewarding |= (uint64_t)((self->bees->task[self->row] ? plant->pollen : plant->nectar) > 0) << s;
    }
    int own = self->bees->plant[self->row];
    return self->bees->constant[self->row] && own < config->plant_count ? rewarding & UINT64_C(1) << own
                                                                        : rewarding;
}

/* The row of the nearest wanted plant but those that it has just visited, or -1. */
static int32_t nearest_plant(const forager *self, es_vec at, float radius, uint64_t species) {
    const es_grid *grid = &self->sim->apiary.grid;
    const int32_t *donors = self->bees->donors + (size_t)self->row * ES_DONORS;
    int32_t avoided[AVOIDED];
    for (int i = 0; i < AVOIDED; i++)
        avoided[i] = i < self->bees->visits[self->row] ? es_flower_row(self->sim, donors[i]) : -1;
    /* Squared distances order as their bits do, so one comparison picks the nearest, and settles ties. */
    uint64_t best = ((uint64_t)bits_of(radius * radius) << 32) + UINT32_MAX;
    es_window window = es_grid_window(grid, at, radius);
    for (int32_t cell = window.first; cell <= window.last; cell += grid->columns)
        for (int32_t entry = grid->start[cell], end = grid->start[cell + window.span]; entry < end; entry++) {
            int32_t row = grid->row[entry];
            uint64_t counts = species >> (grid->tag[entry] >> 2) & (row != avoided[0]) & (row != avoided[1]) &
                              (row != avoided[2]);
            uint64_t key = (uint64_t)bits_of(es_distance2((es_vec){grid->x[entry], grid->y[entry]}, at))
                           << 32;
            key |= (uint32_t)row | (counts - 1);
            best = key < best ? key : best;
        }
    return (uint32_t)best == UINT32_MAX ? -1 : (int32_t)(uint32_t)best;
}

/* It looks from a point a little to one side, or all bees would tour the same few plants. */
static bool pick_plant(const forager *self, es_random *random) {
    float sight = self->rules->sight, aside = ASIDE * sight;
    es_vec at = es_bee_place(self->bees, self->row);
    at.x += es_between(random, -aside, aside);
    at.y += es_between(random, -aside, aside);
    uint64_t species = wanted_species(self);
    bool hopping = self->bees->state[self->row] == ES_FORAGING;
    int32_t plant = hopping ? nearest_plant(self, at, NEARBY * sight, species) : -1;
    if (plant < 0 && (plant = nearest_plant(self, at, sight, species)) < 0)
        return false;
    es_head_for_plant(self->sim, self->row, plant);
    return true;
}

/* A leg is as long as it sees far, and it looks round after each. At the world's edge it turns at random. */
static void zigzag(const es_sim *sim, int32_t row, es_random *random) {
    const es_bees *b = &sim->bees;
    float angle = sim->config.bees.zigzag * ES_DEGREE * es_between(random, 0.75f, 1.25f);
    es_vec way = es_rotate((es_vec){b->heading_x[row], b->heading_y[row]},
                           es_direction((b->zig[row] ^= 1) ? angle : -angle));
    es_vec goal = es_add(es_bee_place(b, row), es_scale(way, sim->config.bees.sight));
    if (!es_terrain_contains(sim->terrain, goal))
        goal = es_add(es_bee_place(b, row), es_scale(es_random_direction(random), sim->config.bees.sight));
    es_head_for(sim, row, ES_SEARCHING, goal);
}

static void search_for(const es_sim *sim, int32_t row, float seconds, es_random *random) {
    sim->bees.until[row] = es_later(sim, es_now(sim), seconds);
    zigzag(sim, row, random);
}

void es_forget_patch(const es_bees *bees, int32_t row) {
    bees->patch_x[row] = bees->patch_y[row] = NAN;
    bees->plant[row] = ES_NO_PLANT;
}

void es_set_out(const es_sim *sim, int32_t row, es_random *random) {
    const es_bees *b = &sim->bees;
    es_vec way = es_random_direction(random);
    b->left[row] = es_now(sim);
    b->constant[row] = (uint8_t)es_chance(random, sim->config.bees.constancy);
    b->heading_x[row] = way.x;
    b->heading_y[row] = way.y;
    if (es_knows_patch(b, row))
        es_head_for(sim, row, ES_OUTBOUND, (es_vec){b->patch_x[row], b->patch_y[row]});
    else
        search_for(sim, row, sim->config.bees.search_time, random);
}

void es_rest(const es_sim *sim, int32_t row, es_random *random) {
    sim->bees.state[row] = ES_RESTING;
    sim->bees.until[row] = es_bee_timer(sim, 2 * sim->config.bees.rest * es_uniform(random), random);
}

/* A pause lasts at least a step, so on average it stands for this many of the length that the rules give. */
static double pauses_in_one(const es_sim *sim) {
    double wanted = es_bee_steps(sim, sim->config.bees.rest);
    return (wanted > 0.5 ? wanted + 0.25 / wanted : 1) / fmax(wanted, 1e-9);
}

static void wake(const forager *self, es_random *random) {
    if (!es_knows_patch(self->bees, self->row)) {
        if (!es_chance_within(random, self->rules->scouting, pauses_in_one(self->sim))) {
            es_rest(self->sim, self->row, random);
            return;
        }
        float need = es_pollen_need(self->sim, es_home_of(self->sim, self->row));
        self->bees->task[self->row] = (uint8_t)es_chance(random, self->rules->pollen_scouts * need);
    }
    es_set_out(self->sim, self->row, random);
}

static bool has_enough(const forager *self) {
    const es_bees *b = self->bees;
    return b->visits[self->row] >= self->rules->most_visits ||
           (b->task[self->row] ? b->pollen[self->row] >= self->rules->pollen_load
                               : b->nectar[self->row] >= self->rules->nectar_load);
}

static void move_on(const forager *self, es_random *random) {
    if (has_enough(self))
        go_home(self);
    else if (!pick_plant(self, random))
        search_for(self->sim, self->row, self->rules->patience, random);
}

static void look_round(const forager *self, es_random *random) {
    if (pick_plant(self, random))
        return;
    if (es_now(self->sim) < self->bees->until[self->row])
        zigzag(self->sim, self->row, random);
    else
        go_home(self);
}

static void start_unloading(const forager *self, es_random *random) {
    const es_bees *b = self->bees;
    float seconds = b->task[self->row] ? self->rules->unload_pollen : self->rules->unload_nectar;
    b->state[self->row] = ES_UNLOADING;
    b->until[self->row] = es_bee_timer(self->sim, b->visits[self->row] ? seconds : 0, random);
}

/* It has arrived, or its timer has run out. */
static void decide(const forager *self) {
    const es_bees *b = self->bees;
    es_random random = es_random_for(self->sim, b->id[self->row], ES_FOR_BEE);
    switch (b->state[self->row]) {
    case ES_RESTING:
        wake(self, &random);
        break;
    case ES_SEARCHING:
        look_round(self, &random);
        break;
    case ES_FORAGING:
        if (b->until[self->row] == ES_NEVER) {
            leave_errand(self, ES_BEE_LANDS);
            break;
        }
        /* fall through */
    case ES_OUTBOUND:
        move_on(self, &random);
        break;
    case ES_RETURNING:
        start_unloading(self, &random);
        break;
    case ES_UNLOADING:
        leave_errand(self, ES_BEE_UNLOADED);
        break;
    default:
        if (b->followers[self->row] == 0)
            es_rest(self->sim, self->row, &random);
    }
}

/* As es_surface_at, in floats, and without its care for edges and water where there are none. */
ES_INLINE float surface_under(const es_rasters *r, float cells_a_metre, es_vec at) {
    float u = at.x * cells_a_metre - 0.5f, v = at.y * cells_a_metre - 0.5f;
    int32_t column = (int32_t)u, row = (int32_t)v;
    if (u >= 0 && v >= 0 && column < r->columns - 1 && row < r->rows - 1) {
        const float *south = r->height + (size_t)row * r->columns + column, *north = south + r->columns;
        if (!(es_min(es_min(south[0], south[1]), es_min(north[0], north[1])) < r->water_level)) {
            float east = u - (float)column, below = south[0] + (south[1] - south[0]) * east;
            return below + (north[0] + (north[1] - north[0]) * east - below) * (v - (float)row);
        }
    }
    return (float)es_surface_at(r, at.x, at.y);
}

static int list_marked(const uint8_t *marks, es_range rows, int32_t *listed) {
    int count = 0;
    for (int32_t row = rows.begin; row < rows.end; row++) {
        listed[count] = row;
        count += marks[row - rows.begin];
    }
    return count;
}

static void fly_part(void *context, int part, int parts) {
    const es_sim *sim = context;
    const es_bees b = sim->bees;
    const es_rasters rasters = sim->terrain->rasters;
    forager self = {sim, &b, &sim->config.bees, &sim->apiary.lists[part], 0};
    es_range share = es_share(b.table.count, part, parts);
    self.list->errands.count = 0;
    for (int32_t first = share.begin; first < share.end; first += ES_BLOCK) {
        es_range rows = {first, es_min_int(first + ES_BLOCK, share.end)};
        uint8_t flew[ES_BLOCK], due[ES_BLOCK];
        int32_t listed[ES_BLOCK] = {0};
        fly_block_on(sim->execution.vector, sim, rows, flew, due);
        for (int i = 0, count = list_marked(flew, rows, listed); i < count; i++)
            b.z[listed[i]] = surface_under(&rasters, 1 / rasters.cell_size, es_bee_place(&b, listed[i])) +
                             b.altitude[listed[i]];
        for (int i = 0, count = list_marked(due, rows, listed); i < count; i++) {
            self.row = listed[i];
            if (!b.piloted[self.row] || es_fly_piloted(sim, self.row))
                decide(&self);
        }
    }
}

es_status es_fly_bees(es_sim *sim) {
    int parts = sim->apiary.parts =
        es_usable_threads(es_min_int(sim->execution.threads, sim->bees.table.count / BEES_A_WORKER));
    sim->counters.bee_steps += sim->bees.table.count;
    es_parallel(parts, fly_part, sim);
    for (int part = 0; part < parts; part++)
        if (sim->apiary.lists[part].failed)
            return es_fail(ES_ERROR_MEMORY, "out of memory within a step, at %d bees", sim->bees.table.count);
    return ES_OK;
}
