/* Every table that a simulation can have. */
#ifndef ES_TABLES_H
#define ES_TABLES_H

#include "sim/animals.h"
#include "sim/bees/tables.h"
#include "sim/thesis/tables.h"
#include "sim/wildlife/tables.h"

/* Each kind of entity counts its ids apart, so that more food changes no animal's random numbers. */
#define ES_FIRST_BUSH_ID INT64_C(1000000000000)
#define ES_FIRST_CARROT_ID INT64_C(2000000000000)
#define ES_FIRST_GRASS_ID INT64_C(3000000000000)
#define ES_FIRST_BEE_ID INT64_C(4000000000000)
#define ES_FIRST_HIVE_ID INT64_C(5000000000000)
#define ES_FIRST_FLOWER_ID INT64_C(6000000000000)
#define ES_FIRST_PATCH_ID INT64_C(7000000000000)

/* clang-format off */
/* Its name, its columns, and the rest of its es_table_info. Digests go by their order, so a new one goes last. */
#define ES_TABLE_ROWS(X) \
    X(animals, ES_ANIMAL_COLUMNS, ES_IDS(0, animals_made), .kind_column = "species", .kill_order = 6, .framed = true, .chosen_frames = true) \
    X(bushes, ES_BUSH_COLUMNS, ES_THESIS_ONLY, ES_IDS(ES_FIRST_BUSH_ID, bushes_made), .kill_order = 5, .framed = true, .rooted = true) \
    X(carrots, ES_CARROT_COLUMNS, ES_THESIS_ONLY, ES_IDS(ES_FIRST_CARROT_ID, carrots_made), .kill_order = 4, .framed = true, .rooted = true) \
    X(carcasses, ES_CARCASS_COLUMNS, ES_THESIS_ONLY, ES_IDS(0, animals_made), .kind_column = "species", .framed = true, .rooted = true) \
    X(grass, ES_GRASS_COLUMNS, ES_THESIS_ONLY, .first_id = ES_FIRST_GRASS_ID) \
    X(bees, ES_BEE_COLUMNS, ES_THESIS_ONLY, ES_IDS(ES_FIRST_BEE_ID, bees_made), .kill_order = 1, .framed = true, .flies = true) \
    X(hives, ES_HIVE_COLUMNS, ES_THESIS_ONLY, ES_IDS(ES_FIRST_HIVE_ID, hives_made), .kind_column = "kind", .kill_order = 3, .framed = true, .rooted = true) \
    X(flowers, ES_FLOWER_COLUMNS, ES_THESIS_ONLY, ES_IDS(ES_FIRST_FLOWER_ID, flowers_made), .kind_column = "species", .kill_order = 2, .framed = true, .rooted = true) \
    X(forage, ES_FORAGE_COLUMNS, ES_WILDLIFE_ONLY, .first_id = ES_FIRST_PATCH_ID, .kind_column = "kind", .framed = true)

#define ES_IDS(first, counter) .first_id = (first), .made_offset = offsetof(es_counters, counter)
#define ES_TABLE_NUMBER(name, ...) ES_TABLE_##name,
#define ES_TABLE_MEMBER(name, ...) es_##name name;

typedef enum { ES_TABLE_ROWS(ES_TABLE_NUMBER) ES_TABLES } es_table_number;
/* clang-format on */

/* The columns of a table that model version 1 was released with, as a list such as ",id,x,y,". */
const char *es_first_columns(int table);

#endif
