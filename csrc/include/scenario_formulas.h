/* A scenario's drivers, layers, processes and series. They are added before es_sim_populate or a restore, and
 * their programs, texts and rasters must outlive the simulation. */
#ifndef ECOSIM_SCENARIO_FORMULAS_H
#define ECOSIM_SCENARIO_FORMULAS_H

#include "programs.h"

#pragma GCC visibility push(default)

/* The inputs of programs. The scenario's parameters follow these, and then its drivers. */
enum { ES_INPUT_TIME, ES_INPUT_DAY_OF_YEAR, ES_INPUT_HOUR_OF_DAY, ES_INPUT_MONTH_DAY, ES_CLOCK_INPUTS };
/* Their rasters. The layers follow these, and then the kinds of forage. */
enum { ES_RASTER_ELEVATION, ES_RASTER_GROUND, ES_TERRAIN_RASTERS };
enum { ES_MAX_INPUTS = 512, ES_MAX_PROCESSES = 128, ES_MAX_SERIES = 64, ES_MAX_TARGETS = 32 };
enum { ES_MAX_CONDITIONS = 3 };

/* Some rows of a table, and values for each. Any of the programs may be NULL. */
typedef struct {
    int32_t table;
    es_program *conditions[ES_MAX_CONDITIONS]; /* in the order in which they narrow the rows */
    es_program *rate; /* a row is chosen with the chance that this gives over an interval */
    es_program *values;
} es_query;

/* Its values are those of the columns, then the deposits, then east and north if it steers. */
typedef struct {
    es_query query;
    int64_t every; /* steps or, below 0, calendar years */
    uint64_t key;  /* of its random numbers */
    int32_t column_count, deposit_count, columns[ES_MAX_TARGETS], deposits[ES_MAX_TARGETS];
    bool steers;
    int32_t cause; /* of the deaths that it brings, or 0 for none */
    bool carcass;
} es_process;

typedef enum { ES_SERIES_SUM, ES_SERIES_MEAN, ES_SERIES_COUNT } es_series_kind;

typedef struct {
    es_query query;
    es_series_kind kind;
} es_series;

typedef struct {
    es_program *value;
    int64_t every; /* steps or, below 0, calendar years */
    double start;  /* what its own formula reads as its last value at time 0 */
} es_driver;

typedef enum {
    ES_LAYER_SOURCE,   /* its program gives the number of the present raster */
    ES_LAYER_FORMULA,  /* its program gives each cell's value */
    ES_LAYER_DISTANCE, /* to the nearest cell for which its program is not 0 */
    ES_LAYER_STOCK,    /* starts as a formula, and then takes deposits and decays */
} es_layer_kind;

/* Its programs can read only the layers before it. */
typedef struct {
    const char *name;
    es_layer_kind kind;
    es_program *program, *decay;
    const void *source; /* `source_count` rasters on the terrain's grid */
    int32_t source_count;
    es_type source_type;
    bool sampled; /* whether a recording follows it through time */
} es_layer;

/* `start` is the time 0 in seconds since 1970. The number of parameters is fixed once there is a driver. */
es_status es_sim_set_inputs(es_sim *sim, double start, int32_t parameter_count, const double *parameters);
es_status es_sim_add_driver(es_sim *sim, const es_driver *driver);
es_status es_sim_add_layer(es_sim *sim, const es_layer *layer);
es_status es_sim_add_process(es_sim *sim, const es_process *process);
es_status es_sim_add_series(es_sim *sim, const es_series *series);

/* The present value of each driver. */
const double *es_sim_drivers(const es_sim *sim);
/* The present values of a layer. A source gives only the number of its raster, and NULL; any other gives
 * doubles, which stay valid and unchanged until es_view_release. */
es_status es_layer_view(es_sim *sim, int32_t layer, int32_t *source_number, void **values);
/* The state of a stock, as a view and the factor by which that has decayed; NULL for any other layer. */
void *es_stock_view(const es_sim *sim, int32_t layer, double *scale);
es_status es_restore_stock(es_sim *sim, int32_t layer, const double *values, double scale);
es_status es_restore_drivers(es_sim *sim, int32_t count, const double *values);
/* Runs a query with no rate. The results, `count` rows and then each output's values for them, stay valid
 * until the simulation is next used. */
es_status es_sim_query(es_sim *sim, const es_query *query, int32_t *count, const int32_t **rows,
                       const double **values);

#pragma GCC visibility pop

#endif
