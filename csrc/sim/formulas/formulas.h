/* What a simulation keeps of its scenario's formulas. */
#ifndef ES_FORMULAS_FORMULAS_H
#define ES_FORMULAS_FORMULAS_H

#include "core/list.h"
#include "core/operations.h"
#include "wildlife.h"

typedef struct {
    es_layer layer;
    double *values;         /* a buffer; NULL for a source, and until they are first needed */
    double scale;           /* of a stock: what its values must be multiplied by, since it decays lazily */
    int32_t source_number;  /* of its present raster */
    uint64_t computed_from; /* the sum of the versions of the rasters that its values follow */
} es_layer_state;

/* Where a query went wrong. */
typedef struct {
    const es_program *program; /* NULL if it did not */
    int32_t row, output;       /* the output is -1 for a bad radius */
    double value;
    int32_t partner; /* these two: what a stage brought with the row */
    double given[ES_GIVEN_COUNT];
} es_fault;

typedef struct {
    int32_t count;
    es_fault fault;
} es_chunk_result;

/* The rows that the last query chose, rising, and each output's values for them. */
typedef struct {
    int32_t count;
    ES_LIST(int32_t) rows;
    ES_LIST(double) values;
    ES_LIST(es_chunk_result) chunks;
} es_selection;

typedef struct {
    double start; /* seconds since 1970 */
    double inputs[ES_MAX_INPUTS];
    int32_t parameter_count;
    bool reads_step_start; /* the clock shows the start of the step, not its end */
    es_raster rasters[ES_MAX_RASTERS];
    uint64_t versions[ES_MAX_RASTERS]; /* each rises when its raster changes */
    ES_LIST(es_driver) drivers;
    ES_LIST(es_layer_state) layers;
    ES_LIST(es_process) processes;
    ES_LIST(es_series) series;
    es_selection selection;
} es_formulas;

#endif
