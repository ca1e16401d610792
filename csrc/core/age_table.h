/* The parts of a program that follow from age alone, worked out once for each age in whole steps. */
#ifndef ES_AGE_TABLE_H
#define ES_AGE_TABLE_H

#include "core/operations.h"

typedef struct {
    double step;       /* the seconds from one entry to the next, or 0 until the table has been considered */
    int32_t at;        /* the instruction that reads the age, or -1 if there is no table */
    int32_t length;    /* entries for each instruction that is kept */
    int64_t rows_seen; /* before it was considered */
    double *values;
} es_age_table;

/* As a column holds it. */
ES_INLINE double es_age_at(int32_t entry, double step) {
    return (float)(entry * step);
}

/* False if any of the ages has no entry. */
bool es_find_age_entries(const es_age_table *table, int count, const double *ages, int32_t *entries,
                         bool vector);

#endif
