/* The state of a simulation, and the stages of its step. */
#ifndef ES_SIM_H
#define ES_SIM_H

#include "sim/bees/tables.h"
#include "sim/worker.h"

/* Part of the key of every random number, so never renumber them. */
typedef enum {
    ES_FOR_PLACE,
    ES_FOR_BODY,
    ES_FOR_GENES,
    ES_FOR_WANDER,
    ES_FOR_GRAZING,
    ES_FOR_LOT,
    ES_FOR_ATTACK,
    ES_FOR_CAUSE,
    ES_FOR_LITTER,
    ES_FOR_GROWTH,
    ES_FOR_LIFESPAN,
    ES_FOR_BOUT,
    ES_FOR_USER,
    ES_FOR_BEE,
    ES_FOR_RISK,
    ES_FOR_ERRAND,
    ES_FOR_RECRUIT,
} es_purpose;

/* What follows from a species' numbers. */
typedef struct {
    uint64_t predators;                              /* a bit a species */
    uint32_t predator_tags, prey_tags, carrion_tags; /* as es_grid_glance reports them */
    uint32_t interest[4][2];                         /* tags that need a decision, by drive and sex */
    float far_sight;                                 /* the vision that its keenest can be expected to have */
} es_traits;

typedef struct {
    es_grid grid;
    bool fresh;
} es_index;

typedef struct es_recorder es_recorder;
enum { ES_TABLES = 8 };

struct es_sim {
    es_config config;
    es_counters counters;
    es_execution execution;
    const es_terrain *terrain;

    es_animals animals;
    es_bushes bushes;
    es_carrots carrots;
    es_carcasses carcasses;
    es_grass grass;
    es_bees bees;
    es_hives hives;
    es_flowers flowers;
    es_table *tables[ES_TABLES];

    /* From the config. */
    es_traits traits[ES_MAX_SPECIES];
    int gene_columns[ES_MAX_GENES];
    int32_t water_slots, food_slots; /* points in a row of each memory column */
    int32_t patch_cells, patch_columns;
    bool all_sense_always, some_age;
    float dt;

    /* Scratch. */
    uint64_t step_key;
    es_index animal_index, bush_index, carrot_index, carcass_index;
    es_apiary apiary;
    es_worker *workers;
    int parts; /* workers in this step */
    es_rows dead;
    bool broken; /* by a step that ran out of memory half-way */

    es_recorder *recorder;
    uint32_t logged_events;
};

/* ---- Small questions ---- */

/* The number of the step being taken, from 1; between steps, of the last one. */
static inline int32_t es_now(const es_sim *sim) {
    return (int32_t)sim->counters.steps;
}

/* A division, so that 3 steps of 0.1 s make 0.3 s and not 0.30000000000000004. */
static inline double es_seconds(const es_sim *sim, int64_t steps) {
    return (double)steps / (1 / sim->config.dt);
}

static inline double es_time(const es_sim *sim) {
    return es_seconds(sim, sim->counters.steps);
}

/* The step that comes `seconds` after `step`. */
static inline int32_t es_later(const es_sim *sim, int32_t step, float seconds) {
    double later = step + seconds / sim->config.dt + 0.5;
    return later < ES_NEVER ? (int32_t)later : ES_NEVER;
}

static inline es_random es_random_for(const es_sim *sim, int64_t id, es_purpose purpose) {
    return (es_random){es_key(sim->step_key, (uint64_t)id * 64 + purpose)};
}

static inline es_vec es_place_of(const es_animals *animals, int32_t row) {
    return (es_vec){animals->x[row], animals->y[row]};
}

static inline const es_species *es_species_of(const es_sim *sim, int32_t row) {
    return &sim->config.species[sim->animals.species[row]];
}

static inline float *es_gene_column(const es_sim *sim, int gene) {
    return (float *)sim->animals.table.columns[sim->gene_columns[gene]].data;
}

/* An animal's value of a gene that it may lack, or else its species' number. */
static inline float es_gene_or(const float *column, int32_t row, float otherwise) {
    return column && !isnan(column[row]) ? column[row] : otherwise;
}

/* Partners show their sex as the tag's variant; all others show 0. */
ES_INLINE uint8_t es_animal_tag(uint8_t species, uint8_t sex, uint8_t state, uint8_t pregnant) {
    return ES_TAG(species, ((state == ES_LOOKING_FOR_MATE) & !pregnant) ? 1 + sex : 0);
}

ES_INLINE int es_partner_variant(int sex) {
    return 2 - sex;
}

static inline void es_stand(const es_animals *animals, int32_t row, es_aim aim) {
    animals->aim[row] = aim;
    animals->goal_x[row] = animals->x[row];
    animals->goal_y[row] = animals->y[row];
}

/* ---- The stages of a step, in order ---- */

es_status es_index_world(es_sim *sim);
void es_behave(es_sim *sim);
void es_find_touches(es_sim *sim);
es_status es_settle_kills(es_sim *sim);
void es_settle_matings(es_sim *sim);
void es_settle_meals(es_sim *sim);
void es_raise_needs(es_sim *sim);
es_status es_tend_food(es_sim *sim);
es_status es_settle_deaths(es_sim *sim);
es_status es_settle_births(es_sim *sim);
void es_remove_dead(es_sim *sim);
es_status es_step_bees(es_sim *sim);
es_status es_keep_order(es_sim *sim);
es_status es_record_events(es_sim *sim);

/* ---- Shared between systems ---- */

es_status es_configure(es_sim *sim, const es_config *config);
/* Readies the simulation for a change: it refuses if broken, and leaves held views their buffers. */
es_status es_begin_change(es_sim *sim);
/* Drops all that was cached about the animals, the food and the ground. */
void es_forget_caches(es_sim *sim);
/* Marks the simulation as unfit to go on if a change failed half-way. */
static inline es_status es_end_change(es_sim *sim, es_status status) {
    sim->broken |= status != ES_OK;
    return status;
}
es_status es_check_walkable(const es_sim *sim, int64_t count, const float *x, const float *y);
/* Checks a column of remembered points. */
es_status es_check_memory(const es_sim *sim, const char *name, const float *points, int32_t slots);
/* Puts each table's rows in the order of its grid, so that neighbours in space are neighbours in memory. */
es_status es_sort_rows(es_sim *sim, bool from_scratch);

/* Gathers every worker's claims of one sort in the first worker's list, in the order of their lots. */
es_claims *es_draw_lots(es_sim *sim, size_t list_offset);
uint64_t es_lot(const es_sim *sim, int32_t row);

/* Gives an appended row its id, body and place. Its genes and needs are the caller's to set. */
void es_start_life(es_sim *sim, int32_t row, int species, es_vec at);
void es_draw_founder_genes(es_sim *sim, int32_t row);
void es_inherit_genes(es_sim *sim, int32_t child, int32_t mother);
void es_set_metabolism(es_sim *sim, int32_t row);
/* Marks the animal dead and appends its carcass. The killer is an id, or -1. */
es_status es_die(es_sim *sim, int32_t row, int cause, int64_t killer);
/* Of any table but the animals. */
es_status es_remove_row(es_sim *sim, es_table *table, int32_t row);
/* Takes what the eater wants and can get of a stock, and returns that amount. */
float es_devour(es_sim *sim, int32_t row, double *stock);
void es_remember_food(const es_sim *sim, int32_t row, es_vec at);

es_status es_plant_food(es_sim *sim);
/* Fits the food to the present ground and capacities. */
es_status es_refit_food(es_sim *sim);
int32_t es_grass_patches(const es_sim *sim);
/* The row of the patch of finite grass at a point. */
int32_t es_grass_patch(const es_sim *sim, es_vec at);

/* ---- What the rest needs of the bees ---- */

/* The share of its full regrowth that a bush yields. */
float es_berry_yield(const es_sim *sim, int32_t bush);
/* Follows any change from outside to the bushes, flowers, hives, bees or their numbers. */
es_status es_refit_bees(es_sim *sim);
es_status es_place_for_bees(es_sim *sim, const es_table *table, int32_t species, int64_t count,
                            const float *x, const float *y);
/* Books the deaths of bees that are about to be removed. */
void es_mourn_bees(const es_sim *sim, int64_t count, const int32_t *rows);
/* Takes a last count of its visits first. */
es_status es_remove_flower(es_sim *sim, int32_t row);
es_status es_check_bee_config(const es_config *config);
es_status es_check_bee_state(const es_sim *sim);
void es_apiary_free(es_apiary *apiary);

static inline void es_log_event(const es_sim *sim, es_worker *worker, es_event event) {
    if (sim->logged_events >> event.kind & 1)
        ES_NOTE(worker, events, event);
}

static inline es_event es_animal_event(const es_sim *sim, es_event_kind kind, int32_t row, int64_t other) {
    const es_animals *a = &sim->animals;
    return (es_event){.kind = kind,
                      .id = a->id[row],
                      .other = other,
                      .species = a->species[row],
                      .at = es_place_of(a, row)};
}

static inline void es_log_feeding(const es_sim *sim, es_worker *worker, int32_t row, es_food food, int64_t id,
                                  float amount) {
    if (sim->logged_events >> ES_EVENT_FEEDING & 1 && amount > 0) {
        es_event event = es_animal_event(sim, ES_EVENT_FEEDING, row, id);
        event.food = food;
        event.amount = amount;
        es_log_event(sim, worker, event);
    }
}

es_status es_record_origin(es_sim *sim, int32_t row, int64_t mother, int64_t father);
es_status es_record_fate(es_sim *sim, int32_t row, int cause);

#endif
