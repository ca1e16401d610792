/* The functions that libecosim exports. Python reads this file through CFFI with its preprocessor
 * lines dropped, so it holds plain declarations only. It is internal and may change. */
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
typedef enum { ES_U8, ES_I32, ES_I64, ES_F32, ES_F64, ES_BOOL } es_type;

typedef struct {
    const char *name, *unit, *meaning;
    const char
        *labels; /* of a coded column, comma-separated; "*species" and the like stand for the scenario's */
    es_type type;
    int32_t width;    /* values a row */
    double low, high; /* the valid values; a `high` of 0 sets no upper bound */
    double initial;   /* of a new row */
    bool own;         /* declared by the scenario */
    bool nullable;    /* NaN means "none" */
    bool optional;    /* present only where the scenario needs it */
    bool scratch;     /* a cache that changes no result: not shown, hashed or saved */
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
} es_landscape;

typedef struct es_terrain es_terrain;

/* Fills in heights, water and beaches. */
es_status es_rasters_generate(const es_rasters *rasters, const es_landscape *landscape, int32_t threads);
/* Adds boulders, which block their cell, and trees, which do not. */
es_status es_rasters_scatter(const es_rasters *rasters, const es_landscape *landscape, int32_t threads);
es_status es_rasters_block_slopes(const es_rasters *rasters, float degrees);

/* Indexes the ground for walking. The rasters must outlive the terrain, unchanged. */
es_status es_terrain_create(const es_rasters *rasters, es_terrain **terrain);
void es_terrain_destroy(es_terrain *terrain);

/* ---- A scenario's numbers. Each field is the scenario key of the same name. ---- */

enum { ES_MAX_SPECIES = 64, ES_MAX_GENES = 48, ES_MAX_GENE_VALUES = 64, ES_MAX_MEMORY = 16 };
enum { ES_MAX_ROWS = 1000000000, ES_MAX_STEPS = 1000000000, ES_MAX_THREADS = 256, ES_NAME_BYTES = 64 };

typedef struct {
    float metabolic_cost, pregnancy_factor, tie_margin, start_stamina;
    float sprint_factor, sprint_cost, sprint_threshold;
    float drink_rate, eat_rate;
    float memory_spacing, wander_spread, flee_lookahead, alarm_time, idle_time;
} es_rules;

typedef struct {
    int64_t count;
    float interval, capacity, start, berry_value;
    int32_t growth[2];
    float pollinator_dependence;
} es_bush_rules;

typedef struct {
    int64_t count;
    float value, decay, rate;
} es_carrot_rules;

typedef struct {
    float walk[2], bout[2];
    float capacity; /* infinite where grass is unlimited */
    float regrowth, interval, patch_size;
} es_grass_rules;

/* A limit that is off is infinite. */
typedef struct {
    int64_t count;
    uint64_t hunts, scavenges; /* a bit a species */
    bool eats_berries, eats_carrots, eats_grass, inherits_memory, gaussian_mutation;
    int32_t water_memory, food_memory, sense_every;
    float endurance, reach, carcass_value, pause, agility;
    float mutation_rate, mutation_sd, lifespan, lifespan_spread, litter_size, mating_cooldown;
    float attack_failure, attack_recovery, flight_distance, chase_time, chase_rest;
    float newborn_carcass_share, growth_time;
} es_species;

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

enum { ES_MAX_PLANTS = 32, ES_MAX_HIVE_KINDS = 32, ES_MAX_HAZARDS = 16, ES_MAX_BROOD_DAYS = 32 };

typedef struct {
    float time_scale, speed, nectar_load, pollen_load, sight, most_visits; /* more than 0, */
    float honey_energy, worker_honey, worker_pollen, starving_time;        /* like these */
    float flight_cost, flower_power, flight_height, sugar_energy, unload_nectar, unload_pollen, risk;
    float zigzag, search_time, patience, constancy, carry_over, rest, scouting, giving_up;
    float circuits, most_circuits, circuit_time, followers, recruit_success;
    float pollen_scouts, pollen_reserve, pollen_worth, upkeep, laying, honey_reserve, most_eggs;
    int32_t brood_days[3];
    bool dancing;
} es_bee_rules;

typedef struct {
    float blossoms, probes, blossom_life;
    float nectar, concentration, pollen, handling, refill;
} es_plant;

typedef struct {
    int32_t bees, room;
    float honey, pollen;
} es_hive_kind;

typedef struct {
    float area[4], risk;
} es_hazard;

typedef struct {
    double dt;
    int64_t max_animals;
    es_rules rules;
    es_bush_rules bushes;
    es_carrot_rules carrots;
    es_grass_rules grass;
    float carcass_decay;
    int32_t species_count, gene_count;
    es_species species[ES_MAX_SPECIES];
    char gene_names[ES_MAX_GENES][ES_NAME_BYTES]; /* the model's eight come first */
    const es_gene *genes;                         /* [species][gene] */
    es_bee_rules bees;
    int32_t plant_count, hive_count, hazard_count; /* with hives, the last plant is the bushes' blossom */
    es_plant plants[ES_MAX_PLANTS];
    es_hive_kind hives[ES_MAX_HIVE_KINDS];
    es_hazard hazards[ES_MAX_HAZARDS];
} es_config;

/* ---- Simulation ---- */

typedef struct es_sim es_sim;

typedef enum {
    ES_CAUSE_NONE,
    ES_CAUSE_STARVATION,
    ES_CAUSE_THIRST,
    ES_CAUSE_PREDATION,
    ES_CAUSE_AGE,
    ES_CAUSE_REMOVED, /* higher codes are causes that a user names; they are tallied here */
    ES_CAUSES,
} es_cause;

typedef struct {
    int64_t alive, added, births, matings, deaths[ES_CAUSES];
} es_tally;

/* The state that is in no table. */
typedef struct {
    uint64_t seed;
    int64_t steps;
    int64_t animals_made, bushes_made, carrots_made;
    int64_t bees_made, hives_made, flowers_made;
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

/* Every column that animals can have, optional ones too; NULL past the last. */
const es_column_info *es_animal_column(int32_t index);
/* Whether a table can have a built-in column of this name. */
bool es_is_built_in(const char *table, const char *column);

/* Makes a world with no animals and no food. The terrain must outlive it. */
es_status es_sim_create(const es_config *config, const es_terrain *terrain, uint64_t seed, es_sim **sim);
void es_sim_destroy(es_sim *sim);
/* Adds a column of the user's, or describes a marker gene as one. Its texts must outlive the simulation. */
es_status es_sim_add_column(es_sim *sim, int32_t table, const es_column_info *info);
/* Places the scenario's founders and food. */
es_status es_sim_populate(es_sim *sim);
es_status es_sim_set_execution(es_sim *sim, const es_execution *execution);
/* Takes at least one of `steps`, and returns early after `patience` seconds or with full logs. */
es_status es_sim_step(es_sim *sim, int64_t steps, double patience);

const es_counters *es_sim_counters(const es_sim *sim);
/* NULL past the last table. */
const es_table *es_sim_table(const es_sim *sim, int32_t index);
/* The id that the next new row of a table will get. */
int64_t es_sim_next_id(const es_sim *sim, int32_t table);
/* Fails if memory ran out half-way through a change. */
es_status es_sim_sound(const es_sim *sim);
uint64_t es_sim_digest(const es_sim *sim);
/* The threads that the next step will use. */
int32_t es_sim_workers(const es_sim *sim);

/* ---- Changes from outside. Each is checked in full first, and a refused one changes nothing. ---- */

/* With NULL for x and y, the places are random. */
es_status es_sim_spawn(es_sim *sim, int32_t species, int64_t count, const float *x, const float *y);
/* Likewise, for any other table. A species of -1 stands for none. */
es_status es_sim_plant(es_sim *sim, int32_t table, int32_t species, int64_t count, const float *x,
                       const float *y);
/* The rows must rise. The cause and the carcass apply to animals. */
es_status es_sim_kill(es_sim *sim, int32_t table, int64_t count, const int32_t *rows, int32_t cause,
                      bool carcass);
/* Takes new numbers for the same species, genes, memories, dt and patches of grass. */
es_status es_sim_reconfigure(es_sim *sim, const es_config *config);
/* Takes a terrain of the same size, which must outlive the simulation. */
es_status es_sim_set_terrain(es_sim *sim, const es_terrain *terrain);
/* Sends those of the animals that are wandering or resting towards goals, and marks them in `sent`. */
es_status es_sim_set_goals(es_sim *sim, const int32_t *rows, const es_places *goals, bool *sent);
/* A number in [0, 1) for each id, which depends on the seed, the step, the purpose and that id alone. */
void es_sim_random(const es_sim *sim, uint64_t purpose, int64_t count, const int64_t *ids, double *numbers);
/* Replaces whole columns of one table. */
es_status es_sim_write(es_sim *sim, int32_t table, int32_t count, const int32_t *columns,
                       const void *const *values);

/* ---- Restoring a state into a new simulation, which must be dropped if any of these fails ---- */

/* Adds a column of timers that an earlier config needed. */
es_status es_restore_timer(es_sim *sim, const char *name);
/* `values` has an entry for each column; those of scratch columns are ignored. */
es_status es_restore_table(es_sim *sim, int32_t table, int64_t rows, const void *const *values);
/* Checks that the tables and the counters make up a state that the steps could have reached. */
es_status es_restore_finish(es_sim *sim, const es_counters *counters);

/* ---- Recording: the steps append to logs, which the caller reads as tables and then clears ---- */

typedef enum {
    ES_EVENT_FEEDING,
    ES_EVENT_MATING,
    ES_EVENT_DEATH,
    ES_EVENT_BIRTH,
    ES_EVENT_GROWTH,
    ES_EVENT_DECAY,
} es_event_kind;

typedef struct {
    int64_t counts, frames, genes; /* steps between two samples; 0 is off */
    uint32_t events;               /* a bit an es_event_kind */
    bool pedigree, trips;
    int64_t sampled;     /* the step that an earlier recording sampled in every log, or -1 */
    const char *columns; /* of the animals, for frames: each between commas, as ",id,x,y," */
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

/* ---- Rays ---- */

typedef enum { ES_RAY_MISS = -1, ES_RAY_TERRAIN = -2 } es_ray_outcome;

typedef struct {
    int64_t count;
    const int64_t *id;
    const float *x, *y, *radius;
    const float *z; /* of the centre; NULL, or NaN, for a sphere that rests on the surface */
} es_spheres;

typedef struct {
    int64_t count;
    const double *origins, *directions; /* count x 3; the directions have length 1 */
    const double *max_distance;
    const int64_t *ignore; /* an id that each ray passes through; may be NULL */
    bool cone;             /* Algorithm 1 of "Be a Bee" in place of the nearest hit */
    bool terrain;          /* whether the surface stops a ray */
    int32_t threads;
} es_rays;

/* Gives for each ray the row of the sphere that it hits, or an es_ray_outcome, and how far away. */
es_status es_rays_cast(const es_rays *rays, const es_spheres *spheres, const es_rasters *rasters,
                       int64_t *rows, double *distances);
/* The height of the ground, or of the water on it, interpolated between cell centres. */
void es_surface_heights(const es_rasters *rasters, int64_t count, const double *x, const double *y,
                        double *heights);

/* ---- Models ---- */

typedef enum {
    ES_CLIP_IDLE,
    ES_CLIP_WALK,
    ES_CLIP_RUN,
    ES_CLIP_EAT,
    ES_CLIP_ATTACK,
    ES_CLIP_DIE,
    ES_CLIP_FLY,
    ES_CLIP_COUNT,
} es_clip;

/* The first model slots hold what the renderer scatters by itself. */
typedef enum {
    ES_MODEL_CONIFER,
    ES_MODEL_BROADLEAF,
    ES_MODEL_BOULDER,
    ES_MODEL_GRASS,
    ES_MODEL_WILDFLOWER,
    ES_MODEL_SCENERY_COUNT,
    ES_MODEL_LIMIT = 32,
} es_model_slot;

typedef struct {
    float position[3], normal[3]; /* x forward, z up, in metres from the point on the ground */
    float sway;                   /* metres that a wind of strength 1 moves it */
    float stock;                  /* shown only on instances whose stock is at least this */
    uint8_t color[4];             /* alpha: how far the instance's colour tints it */
} es_model_vertex;

typedef struct {
    int32_t vertex_count, index_count;
    const es_model_vertex *vertices;
    const uint16_t *indices;
    const float *poses; /* ES_CLIP_COUNT x keyframes x vertex_count x (position, packed normal), or NULL */
} es_model_mesh;

typedef struct {
    es_model_mesh meshes[3]; /* finest first */
    float band_pixels[3];    /* the least size on screen of each band */
    float size;              /* the longest extent, in metres */
    float grain;             /* repeats of the detail texture in a metre */
    int32_t keyframes;
    float clip_seconds[ES_CLIP_COUNT];
    bool outlined, casts_shadow, two_sided, leans; /* leans: pitches with the slope */
} es_model;

/* ---- Scenes ---- */

typedef struct {
    int32_t model;
    uint8_t color[4], dot_color[4];
} es_crowd_kind;

/* The rows of one table. Every column but id, x and y may be NULL. */
typedef struct {
    int64_t count;
    const int64_t *id;
    const float *x, *y, *z, *heading_x, *heading_y, *scale, *stock;
    const float *clip_time; /* seconds into a clip that plays once */
    const uint8_t *kind, *clip;
    const uint8_t *paint; /* RGBA a row: covers the body and the dot */
    const es_crowd_kind *kinds;
    int32_t kind_count;
    bool dots; /* whether the farthest band is drawn as dots */
} es_crowd;

typedef struct {
    float from[3], to[3];
    uint8_t color[4];
} es_trail_segment;

typedef struct {
    double eye[3], right[3], up[3], forward[3];
    double focus;       /* the distance to what it looks at */
    double half_height; /* of the picture: in metres if orthographic, else at a distance of 1 */
    bool orthographic;
    bool clear_view; /* whether trees before what it looks at turn see-through */
} es_camera;

typedef enum { ES_ANTIALIAS_NONE, ES_ANTIALIAS_FXAA, ES_ANTIALIAS_SMAA, ES_ANTIALIAS_TAA } es_antialias;

typedef struct {
    int32_t antialias, supersample;
    float sun[3];        /* towards it */
    float background[4]; /* alpha 0 for the sky */
    float wind_strength, wind_direction[2], wind_wavelength, wind_speed;
    float outline_pixels, dot_pixels, trail_pixels;
    float occlusion, haze, detail;
    bool toon, shadows, textures, scenery, grass, wildflowers, animate, lod, show_bands;
} es_look;

typedef struct {
    double time;
    es_camera camera;
    es_look look;
    const es_crowd *crowds;
    int32_t crowd_count;
    int64_t hidden_id; /* whose eyes the camera looks through, or -1 */
    const es_trail_segment *trails;
    int64_t trail_count;
} es_scene;

/* ---- Renderer: any thread may use one, but only one thread at a time ---- */

typedef struct es_renderer es_renderer;

typedef struct {
    int32_t width, height;
    int32_t device;        /* -1 for the first that works, hardware before software */
    int32_t tile_size;     /* the largest side of a render target */
    int64_t terrain_bytes; /* chunks are evicted beyond this */
} es_renderer_options;

/* What the last picture took. */
typedef struct {
    int64_t draw_calls, triangles, tiles;
    int64_t bands[4];  /* rows of the tables in view, by band */
    int64_t scenery;   /* instances */
    int64_t chunks[3]; /* in view, by LOD */
    int64_t chunks_meshed, terrain_bytes, terrain_vertices, terrain_vertex_bytes;
    bool reused; /* whether only dots and trails were drawn anew */
} es_render_stats;

es_status es_render_device_count(int32_t *count);
es_status es_render_device_name(int32_t device, char *name, size_t size);

es_status es_renderer_create(const es_renderer_options *options, es_renderer **renderer);
void es_renderer_destroy(es_renderer *renderer);
const char *es_renderer_device(const es_renderer *renderer);
const es_render_stats *es_renderer_stats(const es_renderer *renderer);

/* The tiling detail texture: grass, sand, rock and ripples in its four channels. */
es_status es_renderer_set_texture(es_renderer *renderer, int32_t size, const uint8_t *rgba);
es_status es_renderer_set_model(es_renderer *renderer, int32_t slot, const es_model *model);
/* The rasters' arrays must stay alive and unchanged until the next call. */
es_status es_renderer_set_terrain(es_renderer *renderer, const es_rasters *rasters);

/* Pictures have their top row first. */
es_status es_renderer_draw(es_renderer *renderer, const es_scene *scene, uint8_t *rgb);
/* Two words a pixel: 1 + the row, counted through all crowds, or 0; and the bits of the float depth. */
es_status es_renderer_draw_ids(es_renderer *renderer, const es_scene *scene, uint32_t *words);

#pragma GCC visibility pop

#endif
