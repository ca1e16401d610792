/* The columns of bees, hives and flowers, and what a simulation keeps beside them. */
#ifndef ES_BEE_TABLES_H
#define ES_BEE_TABLES_H

#include "core/grid.h"
#include "sim/columns.h"

/* clang-format off */
#define ES_BEE_STATE_CODES(X) \
    X(ES_RESTING, "Resting") \
    X(ES_SEARCHING, "Searching") \
    X(ES_OUTBOUND, "Outbound") \
    X(ES_FORAGING, "Foraging") \
    X(ES_RETURNING, "Returning") \
    X(ES_UNLOADING, "Unloading") \
    X(ES_DANCING, "Dancing")

#define ES_TASK_CODES(X) X(ES_NECTAR, "nectar") X(ES_POLLEN, "pollen")

typedef enum { ES_BEE_STATE_CODES(ES_CODE) ES_BEE_STATES } es_bee_state;
typedef enum { ES_TASK_CODES(ES_CODE) } es_bee_task;

/* A bee's pollen comes from its last ES_DONORS plants; at a carry-over of 0.7, older ones would add 0.3 %. */
enum { ES_DONORS = 16, ES_NO_PLANT = 255 };

#define ES_BEE_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = false) \
    X(float, z, .unit = "m", .low = -1e30, .framed = true, .meaning = "its height, measured from the same zero as the terrain's") \
    X(float, heading_x, .low = -1.1, .high = 1.1, .framed = true, .meaning = "the east part of the unit vector along which it last flew") \
    X(float, heading_y, .low = -1.1, .high = 1.1, .framed = true, .meaning = "the north part of the unit vector along which it last flew") \
    X(uint8_t, state, .labels = ES_LABELS(ES_BEE_STATE_CODES), .high = ES_BEE_STATES - 1, .framed = true, .meaning = "what it is doing") \
    X(int64_t, hive, .framed = true, .meaning = "id of its hive") \
    X(uint8_t, task, .labels = ES_LABELS(ES_TASK_CODES), .high = 1, .editable = true, .framed = true, .meaning = "what it collects") \
    X(uint8_t, plant, .labels = "*plants", .initial = ES_NO_PLANT, .editable = true, .framed = true, .meaning = "the species of its patch; 255 for none") \
    X(float, patch_x, .unit = "m", .nullable = true, .initial = NAN, .editable = true, .framed = true, .meaning = "the x of the patch that it remembers, or NaN") \
    X(float, patch_y, .unit = "m", .nullable = true, .initial = NAN, .editable = true, .framed = true, .meaning = "the y of the patch that it remembers, or NaN") \
    X(float, nectar, .unit = "ul", .framed = true, .meaning = "the nectar in its crop") \
    X(double, sugar, .unit = "J", .framed = true, .meaning = "the energy of the nectar in its crop") \
    X(float, pollen, .unit = "mg", .framed = true, .meaning = "the pollen in its baskets") \
    X(float, dusting, .high = 1, .framed = true, .meaning = "loose pollen on its body, which pollinates; 0 to 1") \
    X(double, cost, .unit = "J", .framed = true, .meaning = "the energy that this trip has cost so far") \
    X(int32_t, visits, .high = ES_MAX_STEPS, .framed = true, .meaning = "plants visited on this trip") \
    X(float, altitude, .unit = "m", .high = 1e9, .internal = true, .meaning = "its height above the ground or the water") \
    X(float, goal_x, .unit = "m", .internal = true, .meaning = "the x of the place that it is flying to") \
    X(float, goal_y, .unit = "m", .internal = true, .meaning = "the y of the place that it is flying to") \
    X(int32_t, until, .unit = "step", .internal = true, .meaning = "when the timer of its state runs out") \
    X(int32_t, left, .unit = "step", .internal = true, .meaning = "when this trip began") \
    X(uint8_t, constant, .high = 1, .internal = true, .meaning = "1 if it keeps to one species on this trip") \
    X(uint8_t, zig, .high = 1, .internal = true, .meaning = "the side of its next turn in a search") \
    X(int32_t, target, .internal = true, .meaning = "number of the plant that it is flying to") \
    X(int32_t, followers, .high = 1e6, .internal = true, .meaning = "bees that its dance has yet to recruit") \
    X(int32_t, donors, .width = ES_DONORS, .internal = true, .meaning = "numbers of the last plants of this trip, newest first") \
    X(uint8_t, donor_species, .width = ES_DONORS, .internal = true, .meaning = "the species of the plants in `donors`") \
    X(uint8_t, piloted, .high = 1, .internal = true, .meaning = "1 while it is flown from outside") \
    X(float, pilot_speed, .unit = "m/s", .high = 1e9, .internal = true, .meaning = "the speed that its pilot asks for") \
    X(float, pilot_height, .unit = "m", .high = 1e9, .internal = true, .meaning = "the altitude that its pilot asks for")

#define ES_HIVE_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = false) \
    X(uint8_t, kind, .labels = "*hives", .framed = true, .meaning = "its name in the scenario") \
    X(int32_t, bees, .framed = true, .meaning = "the number of adult bees") \
    X(int32_t, eggs, .framed = true, .meaning = "brood in the first stage") \
    X(int32_t, larvae, .framed = true, .meaning = "brood that is being fed") \
    X(int32_t, pupae, .framed = true, .meaning = "brood in the last stage") \
    X(double, honey, .unit = "g", .editable = true, .framed = true, .meaning = "the honey in store") \
    X(double, pollen, .unit = "g", .editable = true, .framed = true, .meaning = "the pollen in store") \
    X(int64_t, trips, .high = 1e18, .framed = true, .meaning = "trips finished so far") \
    X(int64_t, dances, .high = 1e18, .framed = true, .meaning = "dances so far") \
    X(int64_t, recruits, .high = 1e18, .framed = true, .meaning = "bees that have followed a dance so far") \
    X(int64_t, births, .high = 1e18, .framed = true, .meaning = "adults raised so far") \
    X(int64_t, deaths, .high = 1e18, .framed = true, .meaning = "adults that have died so far") \
    X(double, spent, .unit = "J", .framed = true, .meaning = "honey used so far, for flight, upkeep and brood") \
    X(double, lost, .unit = "J", .framed = true, .meaning = "sugar that bees carried when they died") \
    X(float, unfed, .high = 1, .framed = true, .meaning = "share of the adults' upkeep that the store lately could not meet") \
    X(double, day, .high = 1, .internal = true, .meaning = "how far the brood's day has gone") \
    X(int32_t, brood, .width = ES_MAX_BROOD_DAYS, .high = 1e6, .internal = true, .meaning = "brood by age in days")

#define ES_FLOWER_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = true) \
    X(uint8_t, species, .labels = "*plants", .framed = true, .meaning = "plant species") \
    X(int64_t, bush, .low = -1, .initial = -1, .meaning = "id of the bush whose blossoms these are, or -1") \
    X(float, nectar, .unit = "ul", .editable = true, .framed = true, .meaning = "the nectar in all its blossoms") \
    X(float, pollen, .unit = "mg", .editable = true, .meaning = "the pollen in all its blossoms") \
    X(int64_t, visits, .high = 1e18, .framed = true, .meaning = "visits by bees so far") \
    X(float, pollinated, .high = 1, .editable = true, .framed = true, .meaning = "the share of its present blossoms that are pollinated") \
    X(double, received, .meaning = "the pollen that it has received from other plants of its species, counted in a bee's full dustings") \
    X(double, taken, .unit = "J", .meaning = "sugar that bees have taken from it")
/* clang-format on */

typedef ES_TABLE_OF(ES_BEE_COLUMNS) es_bees;
typedef ES_TABLE_OF(ES_HIVE_COLUMNS) es_hives;
typedef ES_TABLE_OF(ES_FLOWER_COLUMNS) es_flowers;

/* What a bee cannot do within its own row. */
typedef enum { ES_BEE_LANDS, ES_BEE_UNLOADED } es_errand_kind;

typedef struct {
    int32_t row;
    es_errand_kind kind;
    uint64_t priority;
} es_errand;

typedef struct {
    ES_LIST(es_errand) errands;
    bool failed;    /* memory ran out */
    char apart[64]; /* from the next thread's cache line */
} es_errand_list;

/* Scratch, which es_rebuild_apiary rebuilds. An entity's number is its id less the first id of its kind. */
typedef struct {
    int32_t *hive_rows, *flower_rows, *blossom_rows; /* by number (of a bush, for blossoms); -1 once gone */
    uint8_t *guests;       /* by row of the flowers: bees that land in this step, up to 2 */
    uint8_t *tags;         /* by row of the flowers */
    es_grid grid;          /* of the flowers */
    es_errand_list *lists; /* a thread each */
    int parts;             /* threads that flew bees in this step */
} es_apiary;

#endif
