#include "core/bitset.h"

bool es_fit_bits(es_bitset *set, int32_t rows) {
    size_t words = (size_t)rows / 64 + 1;
    if (!ES_RESERVE(*set, words))
        return false;
    while (set->count < words)
        set->items[set->count++] = 0;
    set->count = words;
    set->items[words - 1] &= (UINT64_C(1) << (rows & 63)) - 1;
    return true;
}

/* For each byte, the places of its set bits, and how many they are. */
static int32_t places[256][8];
static uint8_t counts[256];

__attribute__((constructor)) static void list_places(void) {
    for (int byte = 0; byte < 256; byte++)
        for (int place = 0; place < 8; place++)
            if (byte >> place & 1)
                places[byte][counts[byte]++] = place;
}

int32_t *es_list_bits(int32_t *restrict rows, size_t word, uint64_t bits) {
    for (int32_t first = (int32_t)word * 64; bits; bits >>= 8, first += 8) {
        for (int i = 0; i < 8; i++)
            rows[i] = first + places[bits & 255][i];
        rows += counts[bits & 255];
    }
    return rows;
}
