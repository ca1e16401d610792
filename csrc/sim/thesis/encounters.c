/* One animal looks for another only as its predator, its prey or its partner (see senses.c). So each such
 * pair has a hunter in it, or is two suitors of one species and opposite sexes. Hunters and suitors leave a
 * sign in their square of a coarse map, and each animal reads the nine squares round it.
 *
 * No pair is missed. A square is wider than any animal's vision, so the two stand in the same square or in
 * adjoining ones. Each suitor then reads the other's sign, and both hunter and prey read the hunter's. */
#include "sim/thesis/encounters.h"

#include "core/buffer.h"
#include "sim/thesis/actor.h"

#include <string.h>

/* The other six bits of a sign are for the two sexes of three species. Further species share them. */
enum { HUNTER = 0x40, FEMALES = 0x15, MALES = 0x2a };

/* Squares an animal. With fewer, nearly all are in an encounter; more would cost too much memory. */
#define FEWEST_SQUARES 1.5f
#define MOST_SQUARES 4.5f

typedef struct {
    const es_sim *sim;
    uint32_t hunters; /* a bit a species; those from 32 on share them */
    float vision;     /* the most that the squares allow for */
    float squares_per_metre;
    int32_t columns, rows; /* with a border of one square; 0 for no map */
    atomic_bool outseen;   /* some animal has more vision than that */
    atomic_int involved;
} survey;

typedef struct {
    int32_t first, count;
    int32_t square[ES_BLOCK];
    uint32_t around[ES_BLOCK]; /* the signs to the west, in line and to the east, a byte each */
    int32_t found;
} batch;

ES_INLINE void find_drives(const es_sim *sim, const batch *b) {
    const es_animals a = sim->animals;
    uint8_t *drive = sim->thesis.encounters.drive;
    ES_INDEPENDENT
    for (int32_t row = b->first, end = row + b->count; row < end; row++)
        drive[row] = es_drive(&a, row);
}
ES_KERNEL(find_drives, (const es_sim *sim, const batch *b), (sim, b))

ES_INLINE void find_squares(const survey *s, batch *restrict b) {
    const float *x = s->sim->animals.x + b->first, *y = s->sim->animals.y + b->first;
    const float scale = s->squares_per_metre, east = (float)(s->columns - 3), north = (float)(s->rows - 3);
    for (int i = 0, count = b->count; i < count; i++)
        b->square[i] = ((int32_t)es_clamp(y[i] * scale, 0, north) + 1) * s->columns +
                       (int32_t)es_clamp(x[i] * scale, 0, east) + 1;
}
ES_KERNEL(find_squares, (const survey *s, batch *b), (s, b))

/* A suitor may look for a partner in this step, or be seen as one. This counts those who see too far. */
ES_INLINE void find_signs(const survey *s, batch *restrict b) {
    const es_animals a = s->sim->animals;
    const es_encounters e = s->sim->thesis.encounters;
    const uint32_t hunters = s->hunters;
    const float vision = s->vision;
    int32_t found = 0;
    ES_INDEPENDENT
    for (int32_t row = b->first, end = row + b->count; row < end; row++) {
        uint8_t suitor = (e.drive[row] == ES_LOOKING_FOR_MATE) | ((a.tag[row] & 3) != 0);
        uint8_t species = a.species[row], place = species % 3 * 2 + a.sex[row];
        e.involved[row] = (uint8_t)((uint32_t)suitor << place | (hunters >> (species & 31) & 1) * HUNTER);
        found += a.vision[row] > vision;
    }
    b->found = found;
}
ES_KERNEL(find_signs, (const survey *s, batch *b), (s, b))

static void leave_signs(const es_sim *sim, const batch *b, bool alone) {
    const uint8_t *sign = sim->thesis.encounters.involved + b->first;
    uint8_t *map = sim->thesis.encounters.map;
    if (alone) {
        for (int i = 0, count = b->count; i < count; i++)
            map[b->square[i]] |= sign[i];
        return;
    }
    es_subset rows = {.count = 0};
    for (int i = 0; i < b->count; i++)
        es_subset_add_if(&rows, i, sign[i]);
    for (int k = 0; k < rows.count; k++)
        __atomic_fetch_or(map + b->square[rows.index[k]], sign[rows.index[k]], __ATOMIC_RELAXED);
}

ES_INLINE uint32_t signs_from(const uint8_t *square) {
    uint32_t signs;
    memcpy(&signs, square, sizeof signs);
    return signs;
}

/* Replaces each animal's own sign by whether it has read one that concerns it, and counts those. */
ES_INLINE void read_signs(const survey *s, batch *restrict b) {
    const uint8_t *west = s->sim->thesis.encounters.map - 1, *south = west - s->columns,
                  *north = west + s->columns;
    uint8_t *involved = s->sim->thesis.encounters.involved + b->first;
    const int count = b->count;
    for (int i = 0; i < count; i++)
        b->around[i] = signs_from(south + b->square[i]) | signs_from(west + b->square[i]) |
                       signs_from(north + b->square[i]);
    int32_t found = 0;
    for (int i = 0; i < count; i++) {
        uint8_t signs = (uint8_t)(b->around[i] | b->around[i] >> 8 | b->around[i] >> 16);
        uint8_t wanted = HUNTER | (involved[i] & FEMALES) << 1 | (involved[i] & MALES) >> 1;
        found += involved[i] = (signs & wanted) != 0;
    }
    b->found = found;
}
ES_KERNEL(read_signs, (const survey *s, batch *b), (s, b))

static void clear_part(void *context, int part, int parts) {
    const survey *s = context;
    es_range squares = es_share(s->columns * s->rows, part, parts);
    memset(s->sim->thesis.encounters.map + squares.begin, 0, squares.end - squares.begin);
}

static void sign_part(void *context, int part, int parts) {
    survey *s = context;
    const bool vector = s->sim->execution.vector;
    es_range rows = es_share(s->sim->animals.table.count, part, parts);
    batch b;
    for (b.first = rows.begin; b.first < rows.end; b.first += ES_BLOCK) {
        b.count = es_min_int(ES_BLOCK, rows.end - b.first);
        find_drives_on(vector, s->sim, &b);
        if (s->rows == 0)
            continue;
        find_signs_on(vector, s, &b);
        if (b.found)
            s->outseen = true;
        find_squares_on(vector, s, &b);
        leave_signs(s->sim, &b, parts == 1);
    }
}

static void read_part(void *context, int part, int parts) {
    survey *s = context;
    es_range rows = es_share(s->sim->animals.table.count, part, parts);
    int32_t involved = 0;
    batch b;
    for (b.first = rows.begin; b.first < rows.end; b.first += ES_BLOCK) {
        b.count = es_min_int(ES_BLOCK, rows.end - b.first);
        find_squares_on(s->sim->execution.vector, s, &b);
        read_signs_on(s->sim->execution.vector, s, &b);
        involved += b.found;
    }
    s->involved += involved;
}

static void plan_map(survey *s) {
    const es_sim *sim = s->sim;
    const es_terrain *terrain = sim->terrain;
    for (int species = 0; species < sim->config.species_count; species++) {
        if (sim->config.species[species].diet.hunts)
            s->hunters |= 1u << (species & 31);
        if (sim->counters.species[species].alive)
            s->vision = es_max(s->vision, sim->thesis.watchlists[species].far_sight);
    }
    float room = terrain->width * terrain->height / (float)es_min_int(sim->animals.table.count + 1, 1 << 27);
    if (!sim->execution.shortcuts || room < FEWEST_SQUARES * s->vision * s->vision)
        return;
    s->vision = es_max(s->vision, sqrtf(room / MOST_SQUARES));
    /* The margins cover the rounding of a distance, and of a place as it is scaled. */
    s->squares_per_metre = 1 / (1.001f * s->vision + terrain->blur);
    s->columns = (int32_t)(terrain->width * s->squares_per_metre) + 3;
    s->rows = (int32_t)(terrain->height * s->squares_per_metre) + 3;
}

static es_status reserve(es_encounters *e, size_t animals, size_t squares) {
    size_t bytes = 2 * animals + squares + sizeof(uint32_t); /* the last read runs past the map */
    if (bytes > e->capacity) {
        es_free_encounters(e);
        if (!(e->drive = es_buffer_create(2 * bytes)))
            return es_fail(ES_ERROR_MEMORY, "out of memory for the encounters of %zu animals", animals);
        e->capacity = 2 * bytes;
    }
    e->involved = e->drive + animals;
    e->map = e->involved + animals;
    return ES_OK;
}

es_status es_find_encounters(es_sim *sim) {
    es_encounters *e = &sim->thesis.encounters;
    survey s = {.sim = sim};
    plan_map(&s);
    ES_TRY(reserve(e, sim->animals.table.count, (size_t)s.columns * s.rows));
    if (s.rows)
        es_parallel(sim->parts, clear_part, &s);
    es_parallel(sim->parts, sign_part, &s);
    if (s.rows && !s.outseen) {
        es_parallel(sim->parts, read_part, &s);
        e->count = s.involved;
    } else {
        e->count = sim->animals.table.count;
        memset(e->involved, true, e->count);
    }
    return ES_OK;
}

void es_free_encounters(es_encounters *encounters) {
    es_buffer_release(encounters->drive);
    *encounters = (es_encounters){0};
}
