/* The logs of a recording. Each is a table named after its group in the run file. */
#ifndef ES_LOGS_H
#define ES_LOGS_H

#include "sim/bees/logs.h"

#include "sim/state.h"

/* clang-format off */
#define ES_TIME_COLUMN(X) X(double, time, .unit = "s", .meaning = "simulated time, at the end of a step")
#define ES_CAUSE_COLUMN(X) \
    X(uint8_t, cause, .labels = ES_LABELS(ES_CAUSE_CODES), .meaning = "cause of death")

/* The optional ones have their width for each species. */
#define ES_COUNT_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(int64_t, alive, .optional = true, .meaning = "living animals") \
    X(int64_t, added, .optional = true, .meaning = "founders and spawned animals so far") \
    X(int64_t, births, .optional = true, .meaning = "births so far") \
    X(int64_t, matings, .optional = true, .meaning = "matings so far") \
    X(int64_t, deaths, .optional = true, .width = ES_CAUSES - 1, .meaning = "deaths so far, by cause") \
    X(int32_t, states, ES_THESIS_ONLY, .optional = true, .width = ES_STATES, .meaning = "living animals, by state") \
    X(double, berries, ES_THESIS_ONLY, .meaning = "berries on all bushes") \
    X(int64_t, carrots, ES_THESIS_ONLY, .meaning = "the number of carrots") \
    X(int64_t, carcasses, ES_THESIS_ONLY, .meaning = "the number of carcasses") \
    X(double, carrion, ES_THESIS_ONLY, .meaning = "the hunger that all carcasses can take away") \
    X(double, grass, ES_THESIS_ONLY, .meaning = "amount of all grass; NaN where it is unlimited")

#define ES_NUMBER_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(double, value, .optional = true, .meaning = "the values at that time, in metres, seconds, kilograms and joules")

/* A row for each species and each cause of the user's naming that has killed any of it. */
#define ES_NAMED_DEATH_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    ES_SPECIES_COLUMN(X) \
    ES_CAUSE_COLUMN(X) \
    X(int64_t, deaths, .meaning = "deaths of that species by that cause so far")

#define ES_GENE_STATISTIC_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(double, mean, .optional = true, .meaning = "mean over the living, by species and gene") \
    X(double, sd, .optional = true, .meaning = "standard deviation (divisor n) over the living, by species and gene") \
    X(float, min, .optional = true, .meaning = "least value among the living, by species and gene") \
    X(float, max, .optional = true, .meaning = "greatest value among the living, by species and gene")

#define ES_EVENT_COLUMNS(X) \
    ES_TIME_COLUMN(X) \
    X(uint8_t, kind, .labels = ES_LABELS(ES_EVENT_CODES), .meaning = "what happened") \
    X(int64_t, id, .meaning = "to whom: the eater, the female, the dead, the newborn or the food") \
    X(int64_t, other, .meaning = "the food, the male, the killer, the mother or the group; -1 for none") \
    ES_SPECIES_COLUMN(X) \
    ES_CAUSE_COLUMN(X) \
    X(uint8_t, food, .labels = ES_LABELS(ES_FOOD_CODES), .meaning = "what was eaten, grew or rotted away") \
    X(float, amount, .meaning = "the hunger that was taken away, or that the growth is worth; for wildlife, J") \
    X(float, x, .unit = "m", .meaning = "how far east of the world's south-west corner it happened") \
    X(float, y, .unit = "m", .meaning = "how far north of the world's south-west corner it happened")

/* The genes follow these. */
#define ES_ORIGIN_COLUMNS(X) \
    X(int64_t, id, .meaning = "the id of the animal") \
    X(int64_t, mother, .meaning = "the id of its mother; -1 if it was not born within this run") \
    X(int64_t, father, .meaning = "the id of its father; -1 if it was not born within this run") \
    ES_SPECIES_COLUMN(X) \
    ES_SEX_COLUMN(X) \
    X(double, born, .unit = "s", .meaning = "the time at which its age was 0") \
    X(double, arrived, ES_WILDLIFE_ONLY, .unit = "s", .meaning = "when it came into this run, by birth or otherwise")

#define ES_FATE_COLUMNS(X) \
    X(int64_t, id, .meaning = "the id of the animal") \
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
/* clang-format on */

typedef ES_TABLE_OF(ES_COUNT_COLUMNS) es_count_log;
typedef ES_TABLE_OF(ES_NUMBER_COLUMNS) es_number_log;
typedef ES_TABLE_OF(ES_NAMED_DEATH_COLUMNS) es_named_death_log;
typedef ES_TABLE_OF(ES_GENE_STATISTIC_COLUMNS) es_gene_log;
typedef ES_TABLE_OF(ES_EVENT_COLUMNS) es_event_log;
typedef ES_TABLE_OF(ES_ORIGIN_COLUMNS) es_origin_log;
typedef ES_TABLE_OF(ES_FATE_COLUMNS) es_fate_log;
typedef ES_TABLE_OF(ES_FRAME_COLUMNS) es_frame_log;

/* Rows of a live table, at several times. */
typedef struct {
    es_table table;
    const es_table *source;
    int sources[ES_MAX_COLUMNS]; /* of each column, in the live table; -1 for the time */
} es_table_log;

typedef struct {
    es_stage *sample;
    int64_t every, last; /* an interval, and a step */
} es_sampler;

enum { ES_MAX_LOGS = 17 + ES_TABLES + ES_MAX_RASTERS + ES_MAX_SPECIES, ES_MAX_SAMPLERS = 12 };

struct es_recorder {
    es_model_kind model;
    bool pedigree;
    es_count_log counts;
    es_named_death_log named_deaths;
    es_gene_log genes;
    es_event_log events;
    es_origin_log origins;
    es_fate_log fates;
    es_frame_log frames;
    es_table_log framed[ES_TABLES];

    es_number_log series, drivers, forage, layers[ES_MAX_RASTERS];

    bool keeps_trips, counts_plants;
    es_trip_log trips;
    es_pollination_log pollination;
    es_table_log colonies, plants;

    es_table *logs[ES_MAX_LOGS];
    es_sampler samplers[ES_MAX_SAMPLERS];
    int log_count, sampler_count, framed_count;
    size_t bytes; /* appended since the last clearing */
};

/* Sets up one of the recorder's logs, and lists it. */
es_status es_add_log(es_recorder *recorder, es_table *log, const char *name,
                     const es_column_info *declarations);
/* Likewise a log of a table's rows, with the columns for which `wanted` holds. */
typedef bool es_column_choice(const es_column_info *column, const es_recording *recording);
es_status es_add_table_log(es_recorder *recorder, es_table_log *log, const char *name, const es_table *source,
                           es_column_choice *wanted, const es_recording *recording);
/* Likewise with every column that is not internal, and the time. */
es_status es_add_census(es_recorder *recorder, es_table_log *log, const char *name, const es_table *source);
/* Likewise a log of so many numbers at each time, unless they are none. */
es_status es_add_number_log(const es_sim *sim, es_number_log *log, const char *name, size_t width);
/* Has `sample` called every so many steps, and at the two ends of a run. 0 is never. */
es_status es_add_sampler(es_recorder *recorder, es_stage *sample, int64_t every,
                         const es_recording *recording);

/* Appends rows, whose values the caller must all set, and gives the first one's number. */
es_status es_log_append(es_recorder *recorder, es_table *log, int64_t rows, int32_t *first);
/* Appends some or all rows of a live table to its log. */
es_status es_log_rows(const es_sim *sim, es_table_log *log, es_range rows);
es_status es_log_table(const es_sim *sim, es_table_log *log);
es_status es_log_numbers(const es_sim *sim, es_number_log *log, const double *values, size_t count);

#endif
