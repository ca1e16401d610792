/* The columns of the food, and what the thesis model keeps beside its tables. */
#ifndef ES_THESIS_TABLES_H
#define ES_THESIS_TABLES_H

#include "core/grid.h"
#include "sim/columns.h"

/* clang-format off */
#define ES_BUSH_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = true) \
    X(float, berries, .editable = true, .framed = true, .meaning = "berries on it")

/* The value is a double: many small decays from a large float would drift. */
#define ES_CARROT_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = true) \
    X(double, value, .editable = true, .framed = true, .meaning = "the hunger that it can still take away")

#define ES_CARCASS_COLUMNS(X) \
    ES_CARROT_COLUMNS(X) \
    ES_SPECIES_COLUMN(X) \
    X(double, died, .unit = "s", .framed = true, .meaning = "time of death") \
    X(uint8_t, tag, .scratch = true, .meaning = "its species, for the grid")

#define ES_GRASS_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = false) \
    X(float, area, .unit = "m2", .meaning = "the area of the grass cells in this patch") \
    X(float, amount, .editable = true, .meaning = "the hunger that its grass can take away")
/* clang-format on */

typedef ES_TABLE_OF(ES_BUSH_COLUMNS) es_bushes;
typedef ES_TABLE_OF(ES_CARROT_COLUMNS) es_carrots;
typedef ES_TABLE_OF(ES_CARCASS_COLUMNS) es_carcasses;
typedef ES_TABLE_OF(ES_GRASS_COLUMNS) es_grass;

/* The tags of bushes in their grid. */
enum { ES_STOCKED = ES_TAG(0, 0), ES_EMPTY = ES_TAG(1, 0) };

/* Whom the animals of a species look out for, and how far. It follows from the scenario's numbers. */
typedef struct {
    uint64_t predators;                              /* a bit a species */
    uint32_t predator_tags, prey_tags, carrion_tags; /* as es_grid_scan reports them */
    uint32_t interest[4][2];                         /* tags that need a decision, by drive and sex */
    float far_sight;                                 /* the vision that its keenest can be expected to have */
} es_watchlist;

typedef struct {
    es_grid grid;
    bool fresh;
} es_index;

typedef struct {
    /* By row, as the step begins. The drive ignores cooldowns. */
    uint8_t *drive, *involved;
    int32_t count; /* of the involved */
    uint8_t *map;
    size_t capacity; /* of the one buffer that holds all three */
} es_encounters;

typedef struct {
    es_watchlist watchlists[ES_MAX_SPECIES];
    int32_t water_slots, food_slots; /* points in a row of each memory column */
    int32_t patch_cells, patch_columns;
    bool all_sense_always, some_age;
    es_encounters encounters;
    es_index animal_index, bush_index, carrot_index, carcass_index;
} es_thesis;

#endif
