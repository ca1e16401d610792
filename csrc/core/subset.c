#include "core/subset.h"

#include "core/lanes.h"

#include <string.h>

#if ES_HAS_AVX2
/* For each byte, the places of its set bits, a byte each. */
static uint64_t bit_places[256];

__attribute__((constructor)) static void list_bit_places(void) {
    for (int bits = 0; bits < 256; bits++)
        for (int place = 7; place >= 0; place--)
            if (bits >> place & 1)
                bit_places[bits] = bit_places[bits] << 8 | place;
}

ES_INLINE ES_AVX2 int add_eight(uint8_t *index, int found, int first, uint8_t bits) {
    uint64_t places = bit_places[bits] + first * UINT64_C(0x0101010101010101);
    memcpy(index + found, &places, sizeof places);
    return found + __builtin_popcount(bits);
}

/* These two take whole vectors, and return how many values they have done. */
static ES_AVX2 int equal_avx2(es_subset *rows, const uint8_t *values, uint8_t wanted, int count) {
    int found = 0, i = 0;
    for (; i + 32 <= count; i += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(values + i));
        uint32_t bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8((char)wanted)));
        for (int shift = 0; shift < 32; shift += 8)
            found = add_eight(rows->index, found, i + shift, (uint8_t)(bits >> shift));
    }
    rows->count = found;
    return i;
}

static ES_AVX2 int negative_avx2(es_subset *rows, const float *values, int count) {
    int found = 0, i = 0;
    for (; i + 8 <= count; i += 8) {
        __m256 below = _mm256_cmp_ps(_mm256_loadu_ps(values + i), _mm256_setzero_ps(), _CMP_LT_OQ);
        found = add_eight(rows->index, found, i, (uint8_t)_mm256_movemask_ps(below));
    }
    rows->count = found;
    return i;
}
#else
#define equal_avx2(...) 0
#define negative_avx2(...) 0
#endif

void es_subset_equal(es_subset *rows, const uint8_t *values, uint8_t wanted, int count, bool vector) {
    rows->count = 0;
    for (int i = vector ? equal_avx2(rows, values, wanted, count) : 0; i < count; i++)
        es_subset_add_if(rows, i, values[i] == wanted);
}

void es_subset_negative(es_subset *rows, const float *values, int count, bool vector) {
    rows->count = 0;
    for (int i = vector ? negative_avx2(rows, values, count) : 0; i < count; i++)
        es_subset_add_if(rows, i, values[i] < 0);
}
