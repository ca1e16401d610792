/* The columns of every kind of entity. Storage, views, digests, files and the reference all follow from
 * these. */
#ifndef ES_TABLES_H
#define ES_TABLES_H

#include "core/table.h"

/* clang-format off */
typedef enum {
    /* The first four are also what an animal can be after: see es_drive. */
    ES_IDLE, ES_LOOKING_FOR_MATE, ES_LOOKING_FOR_FOOD, ES_LOOKING_FOR_WATER,
    ES_GOING_TO_FOOD, ES_GOING_TO_WATER, ES_CHASING_PREY, ES_ATTACKING, ES_EATING, ES_DRINKING, ES_FLEEING,
    ES_STATES,
    ES_DEAD = ES_STATES, /* only within a step */
} es_state;
#define ES_STATE_LABELS "Idle,LookingForMate,LookingForFood,LookingForWater," \
    "GoingToFood,GoingToWater,ChasingPrey,Attacking,Eating,Drinking,Fleeing"

enum { ES_FEMALE, ES_MALE };

/* What the goal is. A drink or a meal lasts until the aim falls back to none. */
typedef enum {
    ES_AIM_NONE, ES_AIM_WANDER, ES_AIM_SHORE, ES_AIM_TARGET, ES_AIM_THREAT, ES_AIM_BUSH, ES_AIM_GRASS,
    ES_AIM_WATER_MEMORY = ES_MAX_MEMORY,    /* plus the slot: a waypoint on the way there */
    ES_AIM_FOOD_MEMORY = 2 * ES_MAX_MEMORY, /* likewise */
    ES_AIMS = 3 * ES_MAX_MEMORY,
} es_aim;

#define ES_NEVER INT32_MAX
#define ES_FATAL_NEED 100.0f
#define ES_FULL_STAMINA 100.0f

/* Each kind of entity counts its ids apart, so that more food changes no animal's random numbers. */
#define ES_FIRST_BUSH_ID INT64_C(1000000000000)
#define ES_FIRST_CARROT_ID INT64_C(2000000000000)
#define ES_FIRST_GRASS_ID INT64_C(3000000000000)

#define ES_ENTITY_COLUMNS(X) \
    X(int64_t, id, .meaning = "never reused; a carcass keeps that of its animal") \
    X(float, x, .unit = "m", .meaning = "east") \
    X(float, y, .unit = "m", .meaning = "north")

#define ES_SPECIES_COLUMN(X) X(uint8_t, species, .labels = "*species", .meaning = "species")
#define ES_SEX_COLUMN(X) X(uint8_t, sex, .labels = "female,male", .high = 1, .meaning = "sex")

#define ES_GENE_COLUMNS(X) \
    X(float, hunger_rate, .unit = "1/s", .high = 1e6, .meaning = "gene: hunger a second, before the cost of vision and speed") \
    X(float, hunger_threshold, .high = 100, .meaning = "gene: the hunger above which it seeks food") \
    X(float, thirst_rate, .unit = "1/s", .high = 1e6, .meaning = "gene: thirst a second") \
    X(float, thirst_threshold, .high = 100, .meaning = "gene: the thirst above which it seeks water") \
    X(float, vision, .unit = "m", .high = 1e6, .meaning = "gene: how far it sees") \
    X(float, speed, .unit = "m/s", .high = 1e6, .meaning = "gene: walking speed") \
    X(float, gestation, .unit = "s", .meaning = "gene: length of a pregnancy") \
    X(float, maturity, .unit = "s", .meaning = "gene: the age from which it mates")
enum { ES_GENE_VISION = 4, ES_GENE_SPEED = 5, ES_MODEL_GENES = 8 };

#define ES_ANIMAL_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X) \
    ES_SPECIES_COLUMN(X) \
    ES_SEX_COLUMN(X) \
    X(uint8_t, state, .labels = ES_STATE_LABELS, .high = ES_STATES - 1, .meaning = "what it is doing") \
    X(float, age, .unit = "s", .meaning = "time since its birth or arrival") \
    X(float, hunger, .high = 100, .meaning = "from 0; 100 kills") \
    X(float, thirst, .high = 100, .meaning = "from 0; 100 kills") \
    X(float, stamina, .high = 100, .meaning = "spent by sprinting; 0 to 100") \
    X(uint8_t, pregnant, .high = 1, .meaning = "1 while pregnant") \
    X(uint8_t, sprinting, .high = 1, .meaning = "1 if it sprinted in the last step") \
    X(float, heading_x, .low = -1.1, .high = 1.1, .meaning = "east part of the unit vector along which it last moved") \
    X(float, heading_y, .low = -1.1, .high = 1.1, .meaning = "north part of that vector") \
    X(float, pace, .unit = "m/s", .high = 1e12, .meaning = "how fast it moved in the last step") \
    ES_GENE_COLUMNS(X) \
    X(float, litter_size, .optional = true, .nullable = true, .high = 1000, .meaning = "gene: mean number of young") \
    X(float, flight_distance, .optional = true, .nullable = true, .unit = "m", .meaning = "gene: it flees from no farther predator") \
    X(float, chase_time, .optional = true, .nullable = true, .unit = "s", .meaning = "gene: it gives up a longer chase") \
    X(float, metabolism, .unit = "1/s", .high = 1e18, .meaning = "hunger a second, from its genes") \
    X(uint8_t, aim, .high = ES_AIMS - 1, .meaning = "internal: what sort of place the goal is") \
    X(float, goal_x, .unit = "m", .meaning = "where it is walking to, or fleeing from") \
    X(float, goal_y, .unit = "m", .meaning = "where it is walking to, or fleeing from") \
    X(int32_t, born, .unit = "step", .low = -ES_MAX_STEPS, .high = ES_MAX_STEPS, .meaning = "internal: when its age was 0") \
    X(int32_t, until, .unit = "step", .meaning = "internal: when the timer of its state runs out") \
    X(int32_t, due, .unit = "step", .meaning = "internal: when a pregnancy ends") \
    X(int32_t, mates_from, .optional = true, .unit = "step", .meaning = "internal: when its mating cooldown ends") \
    X(int32_t, hunts_from, .optional = true, .unit = "step", .meaning = "internal: when its rest after a lost chase ends") \
    X(float, bout, .meaning = "internal: grass left to take in this meal") \
    X(int64_t, sire, .low = -1, .meaning = "id of the father of its unborn young, or -1") \
    X(float, sire_genes, .optional = true, .nullable = true, .low = -1e30, .meaning = "internal: that father's genes") \
    X(float, water_memory, .optional = true, .nullable = true, .unit = "m", .meaning = "remembered shores as x, y, x, y, ..., newest first") \
    X(float, food_memory, .optional = true, .nullable = true, .unit = "m", .meaning = "remembered bushes, likewise") \
    X(uint8_t, tag, .scratch = true, .meaning = "what others see of it: species, and sex if it wants a mate") \
    X(float, leeway, .scratch = true, .meaning = "metres that it can move with no test of the ground") \
    X(float, shore_leeway, .scratch = true, .meaning = "metres that it can move before a shore can matter")

#define ES_BUSH_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X) \
    X(float, berries, .meaning = "berries on it")

/* The value is a double: many small decays from a large float would drift. */
#define ES_CARROT_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X) \
    X(double, value, .meaning = "the hunger that it can still take away")

#define ES_CARCASS_COLUMNS(X) \
    ES_CARROT_COLUMNS(X) \
    ES_SPECIES_COLUMN(X) \
    X(double, died, .unit = "s", .meaning = "time of death") \
    X(uint8_t, tag, .scratch = true, .meaning = "its species, for the grid")

#define ES_GRASS_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X) \
    X(float, area, .unit = "m2", .meaning = "grass cells in this patch") \
    X(float, amount, .meaning = "the hunger that its grass can take away")

typedef struct { es_table table; ES_ANIMAL_COLUMNS(ES_COLUMN_POINTER) } es_animals;
typedef struct { es_table table; ES_BUSH_COLUMNS(ES_COLUMN_POINTER) } es_bushes;
typedef struct { es_table table; ES_CARROT_COLUMNS(ES_COLUMN_POINTER) } es_carrots;
typedef struct { es_table table; ES_CARCASS_COLUMNS(ES_COLUMN_POINTER) } es_carcasses;
typedef struct { es_table table; ES_GRASS_COLUMNS(ES_COLUMN_POINTER) } es_grass;
/* clang-format on */

extern const es_declaration ES_ANIMALS[], ES_BUSHES[], ES_CARROTS[], ES_CARCASSES[], ES_GRASS[];

/* Every table begins with ES_ENTITY_COLUMNS. */
static inline const int64_t *es_ids(const es_table *table) {
    return (const int64_t *)table->columns[0].data;
}

static inline const float *es_xs(const es_table *table) {
    return (const float *)table->columns[1].data;
}

static inline const float *es_ys(const es_table *table) {
    return (const float *)table->columns[2].data;
}

#endif
