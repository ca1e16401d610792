/* The columns that the wildlife model gives to animals, and those of its forage. */
#ifndef ES_WILDLIFE_TABLES_H
#define ES_WILDLIFE_TABLES_H

#include "sim/columns.h"

/* clang-format off */
/* All members of a group hold its place, heading, home and handling time, so groups need no table. */
#define ES_WILD_ANIMAL_COLUMNS(X) \
    X(int64_t, group, ES_WILDLIFE_ONLY, .meaning = "the number of its group, which is never reused") \
    X(int64_t, mother, ES_WILDLIFE_ONLY, .low = -1, .initial = -1, .meaning = "the id of its mother; -1 if it was not born here") \
    X(int64_t, father, ES_WILDLIFE_ONLY, .low = -1, .initial = -1, .meaning = "the id of its father; -1 if it was not born here") \
    X(float, mass, ES_WILDLIFE_ONLY, .unit = "kg", .nullable = true, .initial = NAN, .meaning = "its body mass, by its species' `mass`; NaN if that is unset") \
    X(double, need, ES_WILDLIFE_ONLY, .unit = "J/s", .meaning = "the rate at which it spends its reserve") \
    X(double, store, ES_WILDLIFE_ONLY, .unit = "J", .meaning = "the reserve that it has when it is full") \
    X(double, reserve, ES_WILDLIFE_ONLY, .unit = "J", .editable = true, .meaning = "the energy that it has; it starves at 0") \
    X(float, condition, ES_WILDLIFE_ONLY, .high = 1, .initial = 1, .meaning = "reserve / store, at most 1") \
    X(uint8_t, mature, ES_WILDLIFE_ONLY, .high = 1, .meaning = "1 from the age of `maturity` on") \
    X(uint8_t, weaned, ES_WILDLIFE_ONLY, .high = 1, .meaning = "1 from the age of `weaning` on") \
    X(int32_t, young, ES_WILDLIFE_ONLY, .meaning = "the number of its own unweaned young in its group") \
    X(uint8_t, orphan, ES_WILDLIFE_ONLY, .high = 1, .meaning = "1 if it is unweaned, and its mother is dead or in another group") \
    X(int32_t, group_size, ES_WILDLIFE_ONLY, .meaning = "the number of members of its group, itself included") \
    X(uint8_t, breeder, ES_WILDLIFE_ONLY, .high = 1, .meaning = "1 if it is one of its group's breeding pair") \
    X(uint8_t, settled, ES_WILDLIFE_ONLY, .high = 1, .meaning = "1 if its group has a home") \
    X(float, home_x, ES_WILDLIFE_ONLY, .unit = "m", .nullable = true, .initial = NAN, .editable = true, .meaning = "the x of its group's home; NaN while the group has none") \
    X(float, home_y, ES_WILDLIFE_ONLY, .unit = "m", .nullable = true, .initial = NAN, .editable = true, .meaning = "the y of its group's home; NaN while the group has none") \
    X(int64_t, natal_group, ES_WILDLIFE_ONLY, .low = -1, .initial = -1, .internal = true, .meaning = "the group in which it was born, or -1") \
    X(int32_t, conceived_in, ES_WILDLIFE_ONLY, .internal = true, .meaning = "the number of the season in which it last conceived") \
    X(double, handling_left, ES_WILDLIFE_ONLY, .unit = "s", .internal = true, .meaning = "the time until its group can hunt again") \
    X(int64_t, crossings, ES_WILDLIFE_ONLY, .internal = true, .meaning = "a bit for each layer that its last move crossed") \
    X(int32_t, leader_row, ES_WILDLIFE_ONLY, .scratch = true, .meaning = "of its group's oldest member") \
    X(int32_t, members_from, ES_WILDLIFE_ONLY, .scratch = true, .meaning = "of a leader: its group's place among the roster's members") \
    X(uint8_t, breeder_sexes, ES_WILDLIFE_ONLY, .scratch = true, .meaning = "of a leader: a bit for each sex that has a breeder in its group") \
    X(uint8_t, edited, ES_WILDLIFE_ONLY, .scratch = true, .meaning = "within an edit: a bit for each shared pair of columns that changes") \
    X(int32_t, mother_row, ES_WILDLIFE_ONLY, .scratch = true, .meaning = "while it is unweaned and in her group; else -1") \
    X(uint8_t, dead, ES_WILDLIFE_ONLY, .scratch = true, .meaning = "not 0 from its death to its removal")

/* A row for each patch of each kind, line by line from the south-west. */
#define ES_FORAGE_COLUMNS(X) \
    ES_ENTITY_COLUMNS(X, .editable = false) \
    X(uint8_t, kind, .labels = "*forage", .framed = true, .meaning = "which forage it holds") \
    X(float, area, .unit = "m2", .framed = true, .meaning = "the area of land in this patch") \
    X(double, amount, .unit = "J/m2", .editable = true, .framed = true, .meaning = "the forage on its land") \
    X(double, capacity, .unit = "J/m2", .meaning = "the forage's `capacity`, as a mean over the patch's land") \
    X(double, growth, .unit = "1/s", .meaning = "the forage's `growth`, as a mean over the patch's land that is weighted by capacity") \
    X(double, cell_capacity, .scratch = true, .meaning = "the factor of `capacity` that differs between cells") \
    X(double, cell_growth, .scratch = true, .meaning = "the factor of `growth` that differs between cells") \
    X(double, asked, .scratch = true, .meaning = "by its grazers in this step; then the share that they get")
/* clang-format on */

typedef ES_TABLE_OF(ES_FORAGE_COLUMNS) es_forage;

#endif
