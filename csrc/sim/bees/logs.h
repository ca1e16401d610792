/* The logs of the bees. */
#ifndef ES_BEE_LOGS_H
#define ES_BEE_LOGS_H

#include "sim/bees/tables.h"

/* clang-format off */
#define ES_TRIP_COLUMNS(X) \
    X(double, time, .unit = "s", .meaning = "when it had unloaded") \
    X(double, left, .unit = "s", .meaning = "when it set out") \
    X(int64_t, bee, .meaning = "its id") \
    X(int64_t, hive, .meaning = "id of its hive") \
    X(uint8_t, task, .labels = ES_LABELS(ES_TASK_CODES), .meaning = "what it was after") \
    X(uint8_t, plant, .labels = "*plants", .meaning = "species of the first plant that it visited") \
    X(float, x, .unit = "m", .meaning = "that plant's place, or NaN if it found none") \
    X(float, y, .unit = "m", .meaning = "likewise") \
    X(float, distance, .unit = "m", .meaning = "from the hive to that plant") \
    X(int32_t, visits, .meaning = "plants visited") \
    X(float, sugar, .unit = "J", .meaning = "in its load") \
    X(float, pollen, .unit = "mg", .meaning = "in its load") \
    X(float, cost, .unit = "J", .meaning = "of the trip") \
    X(float, efficiency, .meaning = "(worth of the load - cost) / cost") \
    X(float, circuits, .meaning = "of its dance; 0 if it did not dance") \
    X(int32_t, followers, .meaning = "that the dance draws, if enough bees are idle")

#define ES_POLLINATION_COLUMNS(X) \
    X(double, time, .unit = "s", .meaning = "simulated time") \
    X(uint8_t, plant, .labels = "*plants", .meaning = "plant species") \
    X(int64_t, plants, .meaning = "of that species") \
    X(int64_t, foragers, .meaning = "bees whose patch is of that species") \
    X(int64_t, visits, .meaning = "so far, also to plants that are gone") \
    X(double, pollinated, .meaning = "mean pollinated share of their blossoms") \
    X(double, nectar, .unit = "ul", .meaning = "in all of them")
/* clang-format on */

typedef ES_TABLE_OF(ES_TRIP_COLUMNS) es_trip_log;
typedef ES_TABLE_OF(ES_POLLINATION_COLUMNS) es_pollination_log;

#endif
