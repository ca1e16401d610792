/* A set of rows, with a bit for each. */
#ifndef ES_BITSET_H
#define ES_BITSET_H

#include "core/list.h"

typedef ES_LIST(uint64_t) es_bitset;

static inline bool es_has_bit(const es_bitset *set, int32_t row) {
    return set->items[row >> 6] >> (row & 63) & 1;
}

static inline void es_put_bit(const es_bitset *set, int32_t row, bool value) {
    uint64_t *word = &set->items[row >> 6];
    *word = (*word & ~(UINT64_C(1) << (row & 63))) | (uint64_t)value << (row & 63);
}

/* Makes it a set among so many rows: any new ones are not in it. False if memory has run out. */
bool es_fit_bits(es_bitset *set, int32_t rows);

enum { ES_SPARE_ROWS = 8 };
/* Appends the rows in one word of a set, and returns their end. It may write ES_SPARE_ROWS past that. */
int32_t *es_list_bits(int32_t *rows, size_t word, uint64_t bits);

#endif
