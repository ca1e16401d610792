/* The state of a simulation, which every model shares. */
#ifndef ES_STATE_H
#define ES_STATE_H

#include "sim/config.h"
#include "sim/formulas/formulas.h"
#include "sim/model.h"
#include "sim/wildlife/workspace.h"
#include "sim/worker.h"

/* Part of the key of every random number, so never renumber them. */
typedef enum {
    ES_FOR_PLACE,
    ES_FOR_BODY,
    ES_FOR_GENES,
    ES_FOR_WANDER,
    ES_FOR_GRAZING,
    ES_FOR_PRIORITY,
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
    ES_FOR_FORMULA,
    ES_FOR_MOVE = 32,
    ES_FOR_HUNT,
    ES_FOR_MORTALITY,
    ES_FOR_CONCEPTION,
    ES_FOR_MATE,
    ES_FOR_LEAVING,
    ES_FOR_JOINING,
    ES_FOR_SETTLING,
    ES_FOR_IMMIGRATION,
} es_purpose;

typedef struct es_genomes es_genomes;
typedef struct es_recorder es_recorder;
enum { ES_MAX_MODELS = 6 };

struct es_sim {
    es_config config;
    es_counters counters;
    es_execution execution;
    const es_terrain *terrain;
    const es_model *models[ES_MAX_MODELS + 1]; /* those in use, in the order of their steps, and then NULL */

    ES_TABLE_ROWS(ES_TABLE_MEMBER)
    es_table *tables[ES_TABLES];
    const es_table_rules *rules[ES_TABLES]; /* NULL for a table that no model uses */

    es_formulas formulas;
    es_genomes *genomes; /* NULL if no species has one */

    /* From the config. */
    int gene_columns[ES_MAX_GENES];
    float dt;

    /* Scratch. */
    es_thesis thesis;
    es_apiary apiary;
    es_wildlife wildlife;
    uint64_t step_key;
    es_worker *workers;
    int parts; /* workers in this step */
    es_rows dead;
    es_status broken; /* the failure that stopped a change half-way */

    es_recorder *recorder;
    uint32_t logged_events;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `model` is declared here. */
#define ES_EACH_MODEL(model, sim)                                                                            \
    for (const es_model *const *each = (sim)->models, *model; (model = *each); each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Small questions ---- */

/* The number of the step being taken, from 1; between steps, of the last one. */
static inline int32_t es_now(const es_sim *sim) {
    return (int32_t)sim->counters.steps;
}

/* A division, so that 3 steps of 0.1 s make 0.3 s and not 0.30000000000000004. Days are exact as they are. */
static inline double es_seconds(const es_sim *sim, int64_t steps) {
    return sim->config.dt > 10 ? (double)steps * sim->config.dt : (double)steps / (1 / sim->config.dt);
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

/* The place of the i-th arrival, which gets that id. */
static inline es_vec es_place_of_arrival(const es_sim *sim, const es_arrivals *arrivals, int32_t i,
                                         int64_t id) {
    es_random random = es_random_for(sim, id, ES_FOR_PLACE);
    return arrivals->x ? (es_vec){arrivals->x[i], arrivals->y[i]}
                       : es_terrain_random_place(sim->terrain, &random);
}

/* Whether a row may be at a place. */
static inline bool es_can_stand(const es_sim *sim, int32_t table, int32_t row, es_vec at) {
    const es_table_rules *rules = sim->rules[table];
    return rules && rules->can_stand ? rules->can_stand(sim, row, at) : es_terrain_walkable(sim->terrain, at);
}

/* How many ids a table has given out. Patches of grass, which are numbered by place, have no counter. */
static inline int64_t es_ids_made(const es_sim *sim, const es_table_info *table) {
    return table->made_offset ? *(const int64_t *)((const char *)&sim->counters + table->made_offset) : 0;
}

/* ---- Changes ---- */

/* Readies the simulation for a change: it refuses if broken, and leaves held views their buffers. */
es_status es_begin_change(es_sim *sim);
/* Marks the simulation as unfit to go on if a change failed half-way. */
static inline es_status es_end_change(es_sim *sim, es_status status) {
    sim->broken = sim->broken ? sim->broken : status;
    return status;
}
es_status es_check_walkable(const es_sim *sim, int64_t count, const float *x, const float *y);
es_status es_rebuild_caches(es_sim *sim);
/* Follows a new config or a new ground. */
es_status es_refit(es_sim *sim);

#endif
