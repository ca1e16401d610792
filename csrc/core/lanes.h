/* Small AVX2 helpers for searches that read eight grid entries at once. */
#ifndef ES_LANES_H
#define ES_LANES_H

#include "core/machine.h"

#if ES_HAS_AVX2
#include <immintrin.h>

ES_INLINE ES_AVX2 __m256i es_lanes_bytes(const uint8_t *bytes) {
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
}

/* first, first + 1, ... */
ES_INLINE ES_AVX2 __m256i es_lanes_from(int32_t first) {
    return _mm256_add_epi32(_mm256_set1_epi32(first), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

ES_INLINE ES_AVX2 __m256 es_lanes_length2(__m256 x, __m256 y) {
    return _mm256_add_ps(_mm256_mul_ps(x, x), _mm256_mul_ps(y, y));
}

/* The lanes whose bits are set in `chosen`, moved to the front in their order. */
ES_INLINE ES_AVX2 __m256i es_lanes_packed(__m256i lanes, unsigned chosen) {
    /* For each set of four lanes, their numbers, a byte each. */
    static const uint32_t PLACES[16] = {0x0, 0x0,   0x1,   0x100,   0x2,   0x200,   0x201,   0x20100,
                                        0x3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100};
    uint64_t upper = PLACES[chosen >> 4] + 0x04040404u;
    uint64_t places = PLACES[chosen & 15] | upper << 8 * __builtin_popcount(chosen & 15);
    return _mm256_permutevar8x32_epi32(lanes, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)places)));
}

/* The least lane, in every lane. */
ES_INLINE ES_AVX2 __m256i es_lanes_least(__m256i lanes) {
    lanes = _mm256_min_epu32(lanes, _mm256_permute2x128_si256(lanes, lanes, 1));
    lanes = _mm256_min_epu32(lanes, _mm256_shuffle_epi32(lanes, 0x4e));
    return _mm256_min_epu32(lanes, _mm256_shuffle_epi32(lanes, 0xb1));
}

ES_INLINE ES_AVX2 uint32_t es_lanes_union(__m256i lanes) {
    __m128i half = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    uint64_t quarter = (uint64_t)_mm_cvtsi128_si64(_mm_or_si128(half, _mm_unpackhi_epi64(half, half)));
    return (uint32_t)(quarter | quarter >> 32);
}

/* The union of each vector's lanes. Four at a time share their shuffles. */
ES_INLINE ES_AVX2 void es_lanes_unions(const __m256i *v, int count, uint32_t *unions) {
    int i = 0;
    for (; i + 4 <= count; i += 4) {
        __m256i ab =
            _mm256_or_si256(_mm256_unpacklo_epi32(v[i], v[i + 1]), _mm256_unpackhi_epi32(v[i], v[i + 1]));
        __m256i cd = _mm256_or_si256(_mm256_unpacklo_epi32(v[i + 2], v[i + 3]),
                                     _mm256_unpackhi_epi32(v[i + 2], v[i + 3]));
        __m256i all = _mm256_or_si256(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
        _mm_storeu_si128((__m128i *)(unions + i),
                         _mm_or_si128(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1)));
    }
    for (; i < count; i++)
        unions[i] = es_lanes_union(v[i]);
}
#endif

#endif
