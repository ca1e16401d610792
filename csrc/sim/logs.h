/* The logs of a recording. Each is a table named after its group in the run file. */
#ifndef ES_LOGS_H
#define ES_LOGS_H

#include "sim/bees/logs.h"
#include "sim/sim.h"

/* clang-format off */
#define ES_TIME_COLUMN(X) X(double, time, .unit = "s", .meaning = "simulated time, at the end of a step")
#define ES_CAUSE_COLUMN(X) \
    X(uint8_t, cause, .labels = "none,starvation,thirst,predation,age,removed", .meaning = "cause of death")

/* The optional ones are a value a species wide; `states` is a value a species and state. */
#define ES_COUNT_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(int64_t, alive, .optional = true, .meaning = "living animals") \
    X(int64_t, added, .optional = true, .meaning = "founders and spawned animals so far") \
    X(int64_t, births, .optional = true, .meaning = "births so far") \
    X(int64_t, matings, .optional = true, .meaning = "matings so far") \
    X(int64_t, deaths, .optional = true, .meaning = "deaths so far, by cause") \
    X(int32_t, states, .optional = true, .meaning = "living animals, by state") \
    X(double, berries, .meaning = "berries on all bushes") \
    X(int64_t, carrots, .meaning = "carrots") \
    X(int64_t, carcasses, .meaning = "carcasses") \
    X(double, carrion, .meaning = "value of all carcasses") \
    X(double, grass, .meaning = "amount of all grass; NaN where it is unlimited")

#define ES_GENE_STATISTIC_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(double, mean, .optional = true, .meaning = "mean over the living, by species and gene") \
    X(double, sd, .optional = true, .meaning = "standard deviation (divisor n)") \
    X(float, min, .optional = true, .meaning = "least value") \
    X(float, max, .optional = true, .meaning = "greatest value")

#define ES_EVENT_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(uint8_t, kind, .labels = "feeding,mating,death,birth,growth,decay", .meaning = "what happened") \
    X(int64_t, id, .meaning = "to whom: the eater, the female, the dead, the newborn or the food") \
    X(int64_t, other, .meaning = "the food, the male, the killer or the mother; -1 for none") \
    ES_SPECIES_COLUMN(X) \
    ES_CAUSE_COLUMN(X) \
    X(uint8_t, food, .labels = ES_FOOD_LABELS, .meaning = "what was eaten, grew or rotted away") \
    X(float, amount, .meaning = "the hunger that was taken away, or that the growth is worth") \
    X(float, x, .unit = "m", .meaning = "east") \
    X(float, y, .unit = "m", .meaning = "north")

/* The genes follow these. */
#define ES_ORIGIN_COLUMNS(X) \
    X(int64_t, id, .meaning = "the animal") \
    X(int64_t, mother, .meaning = "-1 if it was not born within this run") \
    X(int64_t, father, .meaning = "-1 if it was not born within this run") \
    ES_SPECIES_COLUMN(X) \
    ES_SEX_COLUMN(X) \
    X(double, born, .unit = "s", .meaning = "the time at which its age was 0")

#define ES_FATE_COLUMNS(X) \
    X(int64_t, id, .meaning = "the animal") \
    ES_TIME_COLUMN(X) \
    ES_CAUSE_COLUMN(X)

#define ES_FRAME_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(int64_t, steps, .meaning = "steps taken") \
    X(int64_t, births, .meaning = "births so far") \
    X(int64_t, deaths, .meaning = "deaths so far") \
    X(int64_t, matings, .meaning = "matings so far") \
    X(int64_t, kills, .meaning = "deaths by predation so far") \
    X(int64_t, rows, .optional = true, .meaning = "rows of each table in this frame")

typedef struct { es_table table; ES_COUNT_COLUMNS(ES_COLUMN_POINTER) } es_count_log;
typedef struct { es_table table; ES_GENE_STATISTIC_COLUMNS(ES_COLUMN_POINTER) } es_gene_log;
typedef struct { es_table table; ES_EVENT_COLUMNS(ES_COLUMN_POINTER) } es_event_log;
typedef struct { es_table table; ES_ORIGIN_COLUMNS(ES_COLUMN_POINTER) } es_origin_log;
typedef struct { es_table table; ES_FATE_COLUMNS(ES_COLUMN_POINTER) } es_fate_log;
typedef struct { es_table table; ES_FRAME_COLUMNS(ES_COLUMN_POINTER) } es_frame_log;
/* clang-format on */

enum { ES_FRAME_TABLES = ES_TABLES - 1, ES_LOGS = 10 + ES_FRAME_TABLES };

/* Frames leave out the grass. */
static inline const es_table *es_frame_table(const es_sim *sim, int index) {
    return sim->tables[index < 4 ? index : index + 1];
}

typedef struct {
    es_table table;
    int sources[ES_MAX_COLUMNS]; /* of each column, in the live table; -1 for the time */
} es_table_log;

typedef struct {
    int64_t every, last; /* steps */
} es_schedule;

struct es_recorder {
    es_schedule counts_due, genes_due, frames_due, colonies_due, plants_due;
    bool pedigree, keeps_trips;
    es_count_log counts;
    es_gene_log genes;
    es_event_log events;
    es_origin_log origins;
    es_fate_log fates;
    es_frame_log frames;
    es_trip_log trips;
    es_pollination_log pollination;
    es_table_log colonies, plants, tables[ES_FRAME_TABLES];
    es_table *logs[ES_LOGS];
    size_t bytes; /* appended since the last clearing */
};

/* Appends rows, whose values the caller must all set, and gives the first one's number. */
es_status es_log_append(es_recorder *recorder, es_table *log, int64_t rows, int32_t *first);

es_status es_sample_counts(const es_sim *sim);
es_status es_sample_genes(const es_sim *sim);
es_status es_sample_frame(const es_sim *sim);
es_status es_sample_colonies(const es_sim *sim);
es_status es_sample_plants(const es_sim *sim);
/* Appends the rows of a live table to its log. */
es_status es_log_rows(const es_sim *sim, es_table_log *log, const es_table *source, es_range rows);
es_status es_log_table(const es_sim *sim, es_table_log *log, const es_table *source);

#endif
