/* Tables, terrain and simulations, on which libecosim's other exports build. Python reads the headers of this
 * folder through CFFI with their preprocessor lines dropped, so they hold plain declarations only. It reads
 * this one first, and the rest by the alphabet. All are internal and may change. */
#ifndef ECOSIM_H
#define ECOSIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/* ---- Errors: a function that can fail returns one of these and leaves a message ---- */

typedef enum {
    ES_OK = 0,
    ES_ERROR_VALUE = -1,
    ES_ERROR_MEMORY = -2,
    ES_ERROR_LIMIT = -3,
    ES_ERROR_RENDER = -4,
} es_status;

/* The message of the calling thread's last failure. */
const char *es_error_message(void);

/* ---- The machine ---- */

/* Whether this processor has the vector path (AVX2). */
bool es_vector_available(void);
/* How many of the threads asked for can be used: one, in a forked child. */
int32_t es_usable_threads(int32_t wanted);

/* ---- Tables of columns ---- */

typedef struct es_table es_table;
typedef struct es_config es_config;
typedef enum { ES_U8, ES_I32, ES_I64, ES_F32, ES_F64, ES_BOOL } es_type;

/* A scenario's `model`. A declaration whose `only` is the other one does not exist for it. */
typedef enum { ES_ANY_MODEL, ES_THESIS_MODEL, ES_WILDLIFE_MODEL } es_model_kind;

typedef struct {
    const char *name, *unit, *meaning;
    const char *labels; /* of its codes, between commas; "*species" and the like stand for the scenario's */
    es_type type;
    es_model_kind only;
    int32_t width;    /* values a row */
    double low, high; /* the valid values; a `high` of 0 sets no upper bound */
    double initial;   /* of a new row */
    /* A column with either of these is there only if the scenario needs it. */
    bool (*when)(const es_config *);
    int32_t (*width_in)(const es_config *);
    bool optional; /* there only if it is asked for by name, as a gene is */
    bool own;      /* declared by the scenario */
    bool nullable; /* NaN means "none" */
    bool gene;
    bool internal; /* left out of the tables and records that users get by default */
    bool editable;
    bool framed;  /* in every frame of a run */
    bool scratch; /* a cache that changes no result: not shown, hashed or saved */
} es_column_info;

const char *es_table_name(const es_table *table);
int64_t es_table_rows(const es_table *table);
int32_t es_table_columns(const es_table *table);
const es_column_info *es_table_column(const es_table *table, int32_t column);
/* The column's values, which stay valid and unchanged until es_view_release. */
void *es_table_view(const es_table *table, int32_t column);
void es_view_release(void *view);

/* ---- Neighbours: distances are on the map, in floats ---- */

typedef struct {
    int32_t count;
    const float *x, *y;
} es_places;

/* Every pair of a query and a place within its radius, as two numbers, ordered by both. Free `pairs` with
 * es_view_release. */
es_status es_places_within(const es_places *places, const es_places *queries, const float *radii,
                           int64_t **pairs, int64_t *count);
/* For each query the nearest place but `skip` (which may be NULL), or -1. The lowest id wins a tie. */
es_status es_places_nearest(const es_places *places, const int64_t *ids, const es_places *queries,
                            const int32_t *skip, float limit, int64_t *rows, float *distances);

/* ---- Terrain ---- */

typedef enum { ES_GROUND_GRASS, ES_GROUND_BARE, ES_GROUND_WATER, ES_GROUND_BLOCKED } es_ground;
typedef enum { ES_COVER_NONE, ES_COVER_TREE, ES_COVER_BOULDER, ES_COVER_NODATA } es_cover;

/* Row-major rasters that the caller owns. Row 0 is the south edge; heights lie at cell centres. */
typedef struct {
    int32_t columns, rows;
    float cell_size;
    float water_level; /* NaN where the water lies on the heights themselves */
    float *height;
    uint8_t *ground; /* es_ground */
    uint8_t *cover;  /* es_cover */
} es_rasters;

typedef struct {
    uint64_t seed;
    float water, rivers; /* share of the area; share of that water */
    float lake_size, hill_size, relief, beach;
    float trees, boulders; /* a hectare */
    bool boulders_block;
} es_landscape;

typedef struct es_terrain es_terrain;

/* Fills in heights, water and beaches. */
es_status es_rasters_generate(const es_rasters *rasters, const es_landscape *landscape, int32_t threads);
/* Adds boulders, which may block their cell, and trees, which do not. */
es_status es_rasters_scatter(const es_rasters *rasters, const es_landscape *landscape, int32_t threads);
es_status es_rasters_block_slopes(const es_rasters *rasters, float degrees);

/* Indexes the ground for walking. The rasters must outlive the terrain, unchanged. */
es_status es_terrain_create(const es_rasters *rasters, es_terrain **terrain);
void es_terrain_destroy(es_terrain *terrain);
/* From how many of the places no straight way of its length is free. */
int32_t es_terrain_count_hemmed_in(const es_terrain *terrain, const es_places *places, const float *lengths);
/* How many of the places have no shore within the radius. */
int32_t es_terrain_count_far_from_water(const es_terrain *terrain, const es_places *places, float radius);

/* ---- A scenario's numbers ---- */

enum { ES_MAX_SPECIES = 64, ES_MAX_GENES = 48, ES_MAX_GENE_VALUES = 64, ES_MAX_MEMORY = 16 };
enum { ES_MAX_ROWS = 1000000000, ES_MAX_STEPS = 1000000000, ES_MAX_THREADS = 256, ES_NAME_BYTES = 64 };
enum { ES_MAX_PLANTS = 32, ES_MAX_HIVE_KINDS = 32, ES_MAX_HAZARDS = 16, ES_MAX_BROOD_DAYS = 32 };
enum { ES_PERCH_CENTIMETRES = 42 }; /* a bee's height on a flower, or at the hive's door */
enum { ES_MAX_CAUSES = 255, ES_MAX_PARAMETER = 1000000000 };

/* A span is a low and a high value; an area is a west, south, east and north edge. */
typedef enum { ES_FORM_PLAIN, ES_FORM_SPAN, ES_FORM_AREA } es_form;

/* What it means if a scenario leaves a key out. */
typedef enum {
    ES_UNSET_INITIAL,
    ES_UNSET_REFUSED,
    ES_UNSET_NO_LIMIT,  /* C gets infinity */
    ES_UNSET_INHERITED, /* Python finds the value elsewhere in the scenario */
} es_unset;

typedef struct {
    const char *name, *unit, *meaning;
    const char *labels;     /* of a choice, between commas; its value is the number of one of them */
    const char *start_only; /* NULL if a running simulation can take a new value; else what to do, or "" */
    es_type type;
    es_form form;
    es_unset unset;
    int32_t width;    /* values, up to 4 */
    double low, high; /* the valid values; a `high` of 0 stands for ES_MAX_PARAMETER */
    double initial[4];
    size_t offset; /* in its struct */
} es_parameter_info;

/* A table of a scenario, such as "food.bushes", or a kind of table that it has several of, as "species". */
typedef struct {
    const char *name;
    const es_parameter_info *parameters; /* the last has no name */
    int32_t most;                        /* entries; 0 if there is always just one */
    bool can_grow;                       /* whether a running simulation can gain and lose entries */
    es_model_kind only;
    size_t offset, entry_bytes, count_offset;
} es_section_info;

typedef struct {
    uint64_t hunts, scavenges; /* a bit a species */
    bool eats_berries, eats_carrots, eats_grass;
} es_diet;

typedef enum { ES_MUTATE_UNIFORM, ES_MUTATE_GAUSSIAN, ES_MUTATE_VALUES } es_mutation;

typedef struct {
    float low, high;
    int32_t count; /* of founders' values; 0 where the species lacks the gene */
    float values[ES_MAX_GENE_VALUES];
    bool own; /* a user's column: the next three replace the species' */
    es_mutation mutation;
    float mutation_rate, mutation_sd;
    uint64_t name_key; /* of a user's column, whose random numbers go by its name and not its place */
} es_gene;

/* NULL past the last. */
const es_section_info *es_declared_section(int32_t index);

/* Makes one with every default, and no species. */
es_status es_config_create(es_model_kind model, es_config **config);
void es_config_destroy(es_config *config);
/* Takes every value of every parameter of a section, in their order. Entries are added in their order too. */
es_status es_config_set(es_config *config, int32_t section, int32_t entry, int32_t count,
                        const double *values);
es_status es_config_set_diet(es_config *config, int32_t species, const es_diet *diet);
/* Gives animals the columns that a rule needs to steer them. */
void es_config_allow_steering(es_config *config);
/* The thesis model's eight come first. `genes` is [species][gene], and must outlive the config. */
es_status es_config_set_genes(es_config *config, int32_t count, const char *const *names,
                              const es_gene *genes);

/* ---- What simulations are made of ---- */

typedef struct {
    const char *name;
    const es_column_info *columns; /* every one that it can have; the last has no name */
    const char *kind_column; /* says which of the scenario's species, plants or hives a row is; or NULL */
    es_model_kind only;
    int64_t first_id;
    size_t made_offset; /* of the counter of its ids, in es_counters */
    int32_t
        kill_order; /* of tables that lose rows at once, the lowest goes first; 0 if no id can be killed */
    bool framed;    /* recorded in frames */
    bool chosen_frames; /* a recording lists its columns */
    bool rooted;        /* a row is lost when its ground can no longer be walked on */
    bool flies;         /* a row can be above any ground */
} es_table_info;

/* NULL past the last. A simulation's tables have the same numbers. */
const es_table_info *es_declared_table(int32_t index);
/* Whether a user's column cannot have this name. */
bool es_is_reserved(es_model_kind model, int32_t table, const char *column);
/* The names of the built-in causes of death and of the kinds of event, by code and between commas. */
const char *es_cause_labels(void);
const char *es_event_labels(void);

/* ---- Simulation ---- */

typedef struct es_sim es_sim;

typedef struct {
    int64_t alive, added, births, matings, deaths[ES_MAX_CAUSES];
} es_tally;

/* The state that is in no table. */
typedef struct {
    uint64_t seed;
    int64_t steps;
    int64_t animals_made, bushes_made, carrots_made;
    int64_t bees_made, hives_made, flowers_made;
    int64_t groups_made;
    int64_t animal_steps, bee_steps;
    int64_t visits_to_removed[ES_MAX_PLANTS]; /* plants that are gone, by species */
    es_tally species[ES_MAX_SPECIES];
} es_counters;

/* How the steps are computed. None of it changes a result. */
typedef struct {
    int32_t threads;
    bool vector;    /* use AVX2 where the processor has it */
    bool shortcuts; /* off, every animal takes the full decision in every step */
} es_execution;

/* The model_version: it rises whenever a change to the rules changes results. */
int32_t es_model_version(void);

/* Makes a world with no animals and no food. The terrain must outlive it. */
es_status es_sim_create(const es_config *config, const es_terrain *terrain, uint64_t seed, es_sim **sim);
void es_sim_destroy(es_sim *sim);
/* Adds a column of the user's, or describes a marker gene as one. Its texts must outlive the simulation. */
es_status es_sim_add_column(es_sim *sim, int32_t table, const es_column_info *info);
/* Places the scenario's founders and food. */
es_status es_sim_populate(es_sim *sim);
es_status es_sim_set_execution(es_sim *sim, const es_execution *execution);
/* Takes at least one of `steps`, and returns early after `time_limit` seconds or with full logs. */
es_status es_sim_step(es_sim *sim, int64_t steps, double time_limit);

const es_counters *es_sim_counters(const es_sim *sim);
/* NULL past the last table. */
const es_table *es_sim_table(const es_sim *sim, int32_t index);
/* Whether one of its models has any use for a table. The others stay empty. */
bool es_sim_uses_table(const es_sim *sim, int32_t table);
/* The id that the next new row of a table will get. */
int64_t es_sim_next_id(const es_sim *sim, int32_t table);
/* Fails if a step or a change stopped half-way. */
es_status es_sim_sound(const es_sim *sim);
uint64_t es_sim_digest(const es_sim *sim);
/* The threads that the next step will use. */
int32_t es_sim_workers(const es_sim *sim);

/* ---- Changes from outside. Each is checked in full first, and a refused one changes nothing. ---- */

/* Adds rows of a species, plant or kind of hive, or of -1 where a table has no kinds. With NULL for x and y,
 * the places are random, and with NULL for `males` so are the sexes of animals. */
es_status es_sim_add(es_sim *sim, int32_t table, int32_t kind, int64_t count, const float *x, const float *y,
                     const bool *males);
/* The rows must rise. The cause and the carcass apply to animals. */
es_status es_sim_kill(es_sim *sim, int32_t table, int64_t count, const int32_t *rows, int32_t cause,
                      bool carcass);
/* Takes new numbers for the same species and genes. Those that only matter at the start must be the same. */
es_status es_sim_reconfigure(es_sim *sim, const es_config *config);
/* Takes a terrain of the same size, which must outlive the simulation. */
es_status es_sim_set_terrain(es_sim *sim, const es_terrain *terrain);
/* Sends those of the animals that are wandering or resting towards goals, and marks them in `sent`. */
es_status es_sim_set_goals(es_sim *sim, const int32_t *rows, const es_places *goals, bool *sent);
/* An order to a bee. What is NaN or -1 stays as it was. */
typedef struct {
    float heading, speed, height; /* degrees clockwise from north, m/s, and m above the ground */
    int32_t task;
    int64_t land; /* the id of a plant in sight, or of its hive */
    bool release; /* back to its own rules */
} es_flight;
/* Takes over a bee. If it cannot land as it is told, nothing changes and `obeyed` is false. */
es_status es_sim_fly(es_sim *sim, int32_t row, const es_flight *flight, bool *obeyed);
/* A number in [0, 1) for each id, which depends on the seed, the step, the purpose and that id alone. */
void es_sim_random(const es_sim *sim, uint64_t purpose, int64_t count, const int64_t *ids, double *numbers);
/* Replaces whole columns of one table. */
es_status es_sim_write(es_sim *sim, int32_t table, int32_t count, const int32_t *columns,
                       const void *const *values);

/* ---- Restoring a state into a new simulation, which must be dropped if any of these fails ---- */

/* Switches on a column that only an earlier config needed. */
es_status es_restore_column(es_sim *sim, int32_t table, const char *name);
/* `values` has an entry for each column. NULL leaves a column at its initial value. */
es_status es_restore_table(es_sim *sim, int32_t table, int64_t rows, const void *const *values);
/* Checks that the tables and the counters make up a state that the steps could have reached. */
es_status es_restore_finish(es_sim *sim, const es_counters *counters);

/* ---- Recording: the steps append to logs, which the caller reads as tables and then clears ---- */

typedef struct {
    int64_t counts, frames, genes; /* steps between two samples or, below 0, calendar years; 0 is off */
    int64_t layers;                /* likewise, but with 0 they are still sampled at the two ends */
    uint32_t events;               /* a bit for each of es_event_labels */
    bool pedigree, trips;
    int64_t sampled;     /* the step that an earlier recording sampled in every log, or -1 */
    const char *columns; /* of the animals, for frames: each between commas, as ",id,x,y," */
    int64_t genotypes;   /* as for the layers */
} es_recording;

es_status es_record_start(es_sim *sim, const es_recording *recording);
/* Samples the present step in every log that has not done so, as at the two ends of a run. */
es_status es_record_sample(es_sim *sim);
/* Takes the samples that are due at the present step. They otherwise wait for the next step, so that they
 * show what was changed from outside in between. */
es_status es_record_due(es_sim *sim);
/* Goes on from a recording that took the samples due at the present step. */
void es_record_continue(es_sim *sim);
/* Enters the living animals in the pedigree, with no parents. */
es_status es_record_founders(es_sim *sim);
/* NULL past the last log. */
const es_table *es_record_log(const es_sim *sim, int32_t index);
bool es_record_full(const es_sim *sim);
void es_record_clear(es_sim *sim);
void es_record_stop(es_sim *sim);

#pragma GCC visibility pop

#endif
