/* The columns of the animals. Storage, views, digests, files and the reference all follow from these. */
#ifndef ES_ANIMALS_H
#define ES_ANIMALS_H

#include "sim/columns.h"
#include "sim/wildlife/tables.h"

/* clang-format off */
/* What the goal is. A drink or a meal lasts until the aim falls back to none.
 * Checkpoints hold these codes, so never renumber them. */
typedef enum {
    ES_AIM_NONE, ES_AIM_WANDER, ES_AIM_SHORE, ES_AIM_TARGET, ES_AIM_THREAT, ES_AIM_BUSH, ES_AIM_GRASS,
    ES_AIM_WATER_MEMORY = ES_MAX_MEMORY,    /* plus the slot: a waypoint on the way there */
    ES_AIM_FOOD_MEMORY = 2 * ES_MAX_MEMORY, /* likewise */
    ES_AIMS = 3 * ES_MAX_MEMORY,
} es_aim;

#define ES_FATAL_NEED 100.0f
#define ES_FULL_STAMINA 100.0f

#define ES_GENE_COLUMNS(X) \
    X(float, hunger_rate, ES_THESIS_ONLY, .unit = "1/s", .high = 1e6, ES_GENE, .meaning = "the hunger that it gains in a second, before the cost of vision and speed") \
    X(float, hunger_threshold, ES_THESIS_ONLY, .high = 100, ES_GENE, .meaning = "the hunger above which it seeks food") \
    X(float, thirst_rate, ES_THESIS_ONLY, .unit = "1/s", .high = 1e6, ES_GENE, .meaning = "the thirst that it gains in a second") \
    X(float, thirst_threshold, ES_THESIS_ONLY, .high = 100, ES_GENE, .meaning = "the thirst above which it seeks water") \
    X(float, vision, ES_THESIS_ONLY, .unit = "m", .high = 1e6, ES_GENE, .meaning = "how far it sees") \
    X(float, speed, ES_THESIS_ONLY, .unit = "m/s", .high = 1e6, ES_GENE, .meaning = "how fast it walks") \
    X(float, gestation, ES_THESIS_ONLY, .unit = "s", ES_GENE, .meaning = "how long a pregnancy lasts") \
    X(float, maturity, ES_THESIS_ONLY, .unit = "s", ES_GENE, .meaning = "the age from which it mates")
#define ES_GENE_NUMBER(ctype, column, ...) ES_GENE_##column,
enum { ES_GENE_COLUMNS(ES_GENE_NUMBER) ES_MODEL_GENES };

#define ES_ANIMAL_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = true) \
    ES_SPECIES_COLUMN(X) \
    ES_SEX_COLUMN(X) \
    X(uint8_t, state, ES_THESIS_ONLY, .labels = ES_LABELS(ES_STATE_CODES), .high = ES_STATES - 1, .editable = true, .meaning = "what it is doing") \
    X(float, age, .unit = "s", .editable = true, .meaning = "time since its birth or arrival") \
    X(float, hunger, ES_THESIS_ONLY, .high = 100, .editable = true, .meaning = "how hungry it is, from 0; it dies at 100") \
    X(float, thirst, ES_THESIS_ONLY, .high = 100, .editable = true, .meaning = "how thirsty it is, from 0; it dies at 100") \
    X(float, stamina, ES_THESIS_ONLY, .high = 100, .editable = true, .meaning = "its strength for sprinting, from 0 to 100") \
    X(uint8_t, pregnant, .high = 1, .meaning = "1 while pregnant") \
    X(uint8_t, sprinting, ES_THESIS_ONLY, .high = 1, .meaning = "1 if it sprinted in the last step") \
    X(float, heading_x, .low = -1.1, .high = 1.1, .editable = true, .meaning = "the east part of the unit vector along which it last moved") \
    X(float, heading_y, .low = -1.1, .high = 1.1, .editable = true, .meaning = "the north part of the unit vector along which it last moved") \
    X(float, pace, ES_THESIS_ONLY, .unit = "m/s", .high = 1e12, .editable = true, .meaning = "how fast it moved in the last step") \
    ES_GENE_COLUMNS(X) \
    X(float, litter_size, ES_THESIS_ONLY, .optional = true, .nullable = true, .high = 1000, ES_GENE, .meaning = "the mean number of young in a litter") \
    X(float, flight_distance, ES_THESIS_ONLY, .optional = true, .nullable = true, .unit = "m", ES_GENE, .meaning = "it flees only from predators within this distance") \
    X(float, chase_time, ES_THESIS_ONLY, .optional = true, .nullable = true, .unit = "s", ES_GENE, .meaning = "it gives up a chase after this time") \
    X(float, metabolism, ES_THESIS_ONLY, .unit = "1/s", .high = 1e18, .meaning = "the hunger that it gains in a second, with the cost of vision and speed") \
    X(uint8_t, aim, ES_THESIS_ONLY, .high = ES_AIMS - 1, .internal = true, .meaning = "what sort of place the goal is") \
    X(float, goal_x, ES_THESIS_ONLY, .unit = "m", .meaning = "the x of the place that it is walking to, or fleeing from") \
    X(float, goal_y, ES_THESIS_ONLY, .unit = "m", .meaning = "the y of the place that it is walking to, or fleeing from") \
    X(int32_t, born, .unit = "step", .low = -ES_MAX_STEPS, .high = ES_MAX_STEPS, .internal = true, .meaning = "when its age was 0") \
    X(int32_t, until, ES_THESIS_ONLY, .unit = "step", .internal = true, .meaning = "when the timer of its state runs out") \
    X(int32_t, due, .unit = "step", .internal = true, .meaning = "when a pregnancy ends") \
    X(float, bout, ES_THESIS_ONLY, .internal = true, .editable = true, .meaning = "grass left to take in this meal") \
    X(int64_t, sire, .low = -1, .initial = -1, .meaning = "id of the father of its unborn young, or -1") \
    X(float, sire_genes, .width_in = es_gene_count, .nullable = true, .low = -1e30, .internal = true, .meaning = "the genes of the father of its unborn young") \
    X(float, water_memory, ES_THESIS_ONLY, .width_in = es_water_memory_width, .initial = NAN, .nullable = true, .unit = "m", .editable = true, .meaning = "the shores that it remembers, as x, y, x, y, ..., newest first") \
    X(float, food_memory, ES_THESIS_ONLY, .width_in = es_food_memory_width, .initial = NAN, .nullable = true, .unit = "m", .editable = true, .meaning = "the bushes that it remembers, as x, y, x, y, ..., newest first") \
    X(int32_t, mates_from, ES_THESIS_ONLY, .when = es_some_species_cools_down, .unit = "step", .internal = true, .editable = true, .meaning = "when its mating cooldown ends") \
    X(int32_t, hunts_from, ES_THESIS_ONLY, .when = es_some_species_gives_up, .unit = "step", .internal = true, .editable = true, .meaning = "when its rest after a lost chase ends") \
    X(uint8_t, steered_by, ES_THESIS_ONLY, .when = es_is_steered, .internal = true, .meaning = "the number of the rule that steers it, from 1; or 0") \
    X(float, steered_x, ES_THESIS_ONLY, .when = es_is_steered, .low = -1.1, .high = 1.1, .internal = true, .meaning = "the east part of the direction in which a rule steers it") \
    X(float, steered_y, ES_THESIS_ONLY, .when = es_is_steered, .low = -1.1, .high = 1.1, .internal = true, .meaning = "the north part of the direction in which a rule steers it") \
    X(uint8_t, tag, ES_THESIS_ONLY, .scratch = true, .meaning = "what others see of it: species, and sex if it wants a mate") \
    X(float, clearance, ES_THESIS_ONLY, .scratch = true, .initial = -1, .meaning = "metres that it can move with no test of the ground") \
    X(float, shore_clearance, ES_THESIS_ONLY, .scratch = true, .initial = -1, .meaning = "metres that it can move before a shore can matter") \
    ES_WILD_ANIMAL_COLUMNS(X)

/* clang-format on */

typedef ES_TABLE_OF(ES_ANIMAL_COLUMNS) es_animals;

#endif
