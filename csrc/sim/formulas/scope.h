/* What programs can read of a simulation, and what is said when one gives an impossible value. */
#ifndef ES_FORMULAS_SCOPE_H
#define ES_FORMULAS_SCOPE_H

#include "core/calendar.h"
#include "core/evaluation.h"
#include "sim/state.h"

static inline double *es_driver_values(es_sim *sim) {
    return sim->formulas.inputs + ES_CLOCK_INPUTS + sim->formulas.parameter_count;
}

static inline size_t es_cell_count(const es_sim *sim) {
    return (size_t)sim->terrain->rasters.columns * sim->terrain->rasters.rows;
}

static inline int32_t es_first_forage_raster(const es_sim *sim) {
    return ES_TERRAIN_RASTERS + (int32_t)sim->formulas.layers.count;
}

/* The date after so many steps. */
es_moment es_moment_of(const es_sim *sim, int64_t steps);
/* A number above 0 that rises whenever one of the rasters with a bit changes. Forage does not count. */
uint64_t es_version_of_rasters(const es_sim *sim, uint64_t rasters);
/* The present state, for a program over a table's rows or, with NULL, over cells or over nothing. */
es_scope es_scope_of(es_sim *sim, const es_table *table);
/* Fails with the key, the row and the inputs. `reason` is what the value must be. */
es_status es_report_fault(const es_sim *sim, es_fault fault, const char *reason);
/* Runs a program that reads no row. Its value must be a number, and at least `low`. */
es_status es_single_value(es_sim *sim, es_program *program, double low, double *value);

enum { ES_CIRCUMSTANCE_BYTES = 800 };
/* As in " for id 7 of the animals at 3 s, with age = 3". The program must be as it was when it ran. */
void es_describe_circumstances(const es_sim *sim, es_fault fault, char *text);

#endif
