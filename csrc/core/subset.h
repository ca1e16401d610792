/* Some of a block's rows, picked out with no branch on the data. */
#ifndef ES_SUBSET_H
#define ES_SUBSET_H

#include "core/machine.h"

enum { ES_BLOCK = 256 };

typedef struct {
    int count;
    uint8_t index[ES_BLOCK + 8];
} es_subset;

ES_INLINE void es_subset_add_if(es_subset *rows, int index, bool wanted) {
    rows->index[rows->count] = (uint8_t)index;
    rows->count += wanted;
}

/* Of up to ES_BLOCK values, those that equal `wanted`. */
void es_subset_equal(es_subset *rows, const uint8_t *values, uint8_t wanted, int count, bool vector);
/* Those below 0. */
void es_subset_negative(es_subset *rows, const float *values, int count, bool vector);

#endif
