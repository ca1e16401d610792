/* The logs of the bees. */
#ifndef ES_BEE_LOGS_H
#define ES_BEE_LOGS_H

#include "sim/bees/tables.h"

/* clang-format off */
#define ES_TRIP_COLUMNS(X) \
    X(double, time, .unit = "s", .meaning = "when the bee had unloaded") \
    X(double, left, .unit = "s", .meaning = "when the bee set out") \
    X(int64_t, bee, .meaning = "the id of the bee") \
    X(int64_t, hive, .meaning = "id of its hive") \
    X(uint8_t, task, .labels = ES_LABELS(ES_TASK_CODES), .meaning = "what it was after") \
    X(uint8_t, plant, .labels = "*plants", .meaning = "species of the first plant that it visited") \
    X(float, x, .unit = "m", .meaning = "the x of the first plant that it visited, or NaN if it found none") \
    X(float, y, .unit = "m", .meaning = "the y of the first plant that it visited, or NaN if it found none") \
    X(float, distance, .unit = "m", .meaning = "the distance from the hive to the first plant that it visited") \
    X(int32_t, visits, .meaning = "plants visited") \
    X(float, sugar, .unit = "J", .meaning = "the energy of the nectar in its load") \
    X(float, pollen, .unit = "mg", .meaning = "the pollen in its load") \
    X(float, cost, .unit = "J", .meaning = "the energy that the trip cost") \
    X(float, efficiency, .meaning = "(worth of the load - cost) / cost") \
    X(float, circuits, .meaning = "the number of circuits in its dance; 0 if it did not dance") \
    X(int32_t, followers, .meaning = "the number of bees that its dance draws, if enough are idle")

#define ES_POLLINATION_COLUMNS(X) \
    X(double, time, .unit = "s", .meaning = "simulated time") \
    X(uint8_t, plant, .labels = "*plants", .meaning = "plant species") \
    X(int64_t, plants, .meaning = "the number of plants of that species") \
    X(int64_t, foragers, .meaning = "bees whose patch is of that species") \
    X(int64_t, visits, .meaning = "visits to that species so far, also to plants that are gone") \
    X(double, pollinated, .meaning = "the mean share of those plants' blossoms that are pollinated") \
    X(double, nectar, .unit = "ul", .meaning = "the nectar in all plants of that species")
/* clang-format on */

typedef ES_TABLE_OF(ES_TRIP_COLUMNS) es_trip_log;
typedef ES_TABLE_OF(ES_POLLINATION_COLUMNS) es_pollination_log;

#endif
