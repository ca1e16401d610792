/* Searching a grid. Each search has a plain form, which defines it, and an AVX2 form without branches
 * on the data. */
#include "core/grid.h"

#include "core/lanes.h"

ES_INLINE es_vec entry_place(const es_grid *grid, int32_t entry) {
    return (es_vec){grid->x[entry], grid->y[entry]};
}

ES_INLINE bool counts(const es_grid *grid, const es_search *search, int32_t entry) {
    int tag = grid->tag[entry];
    return (search->kinds >> (tag >> 2) & 1) && (search->variant == 0 || search->variant == (tag & 3)) &&
           grid->row[entry] != search->self;
}

ES_INLINE bool precedes(const es_search *search, es_hit a, es_hit b) {
    return a.distance2 < b.distance2 ||
           (a.distance2 == b.distance2 && search->ids[a.row] < search->ids[b.row]);
}

static es_hit nearest_plain(const es_grid *grid, const es_search *search, es_hit previous) {
    es_window window = es_grid_window(grid, search->at, search->radius);
    float radius2 = search->radius * search->radius;
    es_hit best = ES_NO_HIT;
    for (int32_t cell = window.first; cell <= window.last; cell += grid->columns)
        for (int32_t entry = grid->start[cell]; entry < grid->start[cell + window.span]; entry++) {
            es_vec at = entry_place(grid, entry);
            es_hit hit = {grid->row[entry], es_distance2(at, search->at), at};
            if (hit.distance2 <= radius2 && counts(grid, search, entry) && precedes(search, previous, hit) &&
                (best.row < 0 || precedes(search, hit, best)))
                best = hit;
        }
    return best;
}

static uint32_t scan_plain(const es_grid *grid, es_vec at, float radius) {
    es_window window = es_grid_window(grid, at, radius);
    uint32_t seen = 0;
    for (int32_t cell = window.first; cell <= window.last; cell += grid->columns)
        for (int32_t entry = grid->start[cell]; entry < grid->start[cell + window.span]; entry++)
            if (es_distance2(entry_place(grid, entry), at) <= radius * radius)
                seen |= ES_TAG_BIT(grid->tag[entry]);
    return seen;
}

#if ES_HAS_AVX2
typedef struct {
    __m256 x, y, radius2;
} circle;

ES_INLINE ES_AVX2 circle make_circle(float x, float y, float radius) {
    return (circle){_mm256_set1_ps(x), _mm256_set1_ps(y), _mm256_set1_ps(radius * radius)};
}

ES_INLINE ES_AVX2 __m256 distances2(const es_grid *grid, int32_t entry, const circle *around) {
    return es_lanes_length2(_mm256_sub_ps(_mm256_loadu_ps(grid->x + entry), around->x),
                            _mm256_sub_ps(_mm256_loadu_ps(grid->y + entry), around->y));
}

ES_INLINE ES_AVX2 __m256i inside(__m256 distance2, const circle *around) {
    return _mm256_castps_si256(_mm256_cmp_ps(distance2, around->radius2, _CMP_LE_OQ));
}

/* A bit for each of the 256 tags that the search refuses. */
ES_INLINE ES_AVX2 __m256i refused_tags(const es_search *search) {
    __m256i bits = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)search->kinds));
    bits =
        _mm256_and_si256(_mm256_or_si256(bits, _mm256_slli_epi32(bits, 12)), _mm256_set1_epi32(0x000f000f));
    bits = _mm256_and_si256(_mm256_or_si256(bits, _mm256_slli_epi32(bits, 6)), _mm256_set1_epi32(0x03030303));
    bits = _mm256_and_si256(_mm256_or_si256(bits, _mm256_slli_epi32(bits, 3)), _mm256_set1_epi32(0x11111111));
    __m256i variants = _mm256_set1_epi32(search->variant ? 1 << search->variant : 15);
    return _mm256_xor_si256(_mm256_mullo_epi32(bits, variants), _mm256_set1_epi32(-1));
}

/* Squared distances order as their bits do. Each lane keeps its two least, so that ties show. */
typedef struct {
    circle around;
    __m256i refused, least, second, where;
} contest;

ES_INLINE ES_AVX2 void enter_eight(const es_grid *grid, int32_t entry, int32_t end, contest *c) {
    __m256i tag = es_lanes_bytes(grid->tag + entry), entries = es_lanes_from(entry);
    __m256i word = _mm256_permutevar8x32_epi32(c->refused, _mm256_srli_epi32(tag, 5));
    __m256i refused = _mm256_sllv_epi32(word, _mm256_andnot_si256(tag, _mm256_set1_epi32(31)));
    __m256i out = _mm256_srai_epi32(
        _mm256_or_si256(refused, _mm256_sub_epi32(_mm256_set1_epi32(end - 1), entries)), 31);
    __m256i key = _mm256_or_si256(_mm256_castps_si256(distances2(grid, entry, &c->around)), out);
    c->second = _mm256_min_epu32(c->second, _mm256_max_epu32(c->least, key));
    c->least = _mm256_min_epu32(c->least, key);
    c->where = _mm256_blendv_epi8(c->where, entries, _mm256_cmpeq_epi32(c->least, key));
}

/* Two strips share a loop, whose end is the one branch that the processor cannot foresee. */
ES_INLINE ES_AVX2 void enter_window(const es_grid *grid, es_window window, contest *c) {
    for (int32_t cell = window.first; cell <= window.last; cell += 2 * grid->columns) {
        int32_t next = es_min_int(cell + grid->columns, window.last);
        int32_t south = grid->start[cell], south_end = grid->start[cell + window.span];
        int32_t north = grid->start[next], north_end = grid->start[next + (next > cell) * window.span];
        int32_t longest = es_max_int(south_end - south, north_end - north), done = 0;
        do {
            enter_eight(grid, es_min_int(south + done, south_end), south_end, c);
            enter_eight(grid, es_min_int(north + done, north_end), north_end, c);
        } while ((done += 8) < longest);
    }
}

static ES_AVX2 es_hit nearest_avx2(const es_grid *grid, const es_search *search) {
    __m256i none = _mm256_set1_epi32(-1);
    contest c = {make_circle(search->at.x, search->at.y, search->radius), refused_tags(search), none, none,
                 none};
    enter_window(grid, es_grid_window(grid, search->at, search->radius), &c);
    __m256i best = es_lanes_least(c.least);
    float distance2 = _mm256_cvtss_f32(_mm256_castsi256_ps(best));
    if (!(distance2 <= search->radius * search->radius))
        return ES_NO_HIT;
    unsigned winners = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(c.least, best)));
    int32_t entry =
        _mm256_cvtsi256_si32(_mm256_permutevar8x32_epi32(c.where, _mm256_set1_epi32(__builtin_ctz(winners))));
    bool tie = (winners & (winners - 1)) || _mm256_movemask_epi8(_mm256_cmpeq_epi32(c.second, best));
    if (tie || grid->row[entry] == search->self)
        return nearest_plain(grid, search, ES_NO_HIT);
    return (es_hit){grid->row[entry], distance2, entry_place(grid, entry)};
}

/* Entries past the end of a run need no mask: they are real points, so if one is in the circle it counts. */
ES_INLINE ES_AVX2 __m256i tags_inside(const es_grid *grid, int32_t entry, const circle *around) {
    __m256i shift = _mm256_and_si256(es_lanes_bytes(grid->tag + entry), _mm256_set1_epi32(31));
    return _mm256_sllv_epi32(_mm256_srli_epi32(inside(distances2(grid, entry, around), around), 31), shift);
}

/* The rest of a window that eight entries of its first and last strip do not cover. */
static ES_AVX2 uint32_t scan_further(const es_grid *grid, es_window window, const circle *around) {
    __m256i tags = _mm256_setzero_si256();
    for (int32_t cell = window.first; cell <= window.last; cell += grid->columns) {
        int32_t entry = grid->start[cell] + (cell == window.first || cell == window.last ? 8 : 0);
        for (; entry < grid->start[cell + window.span]; entry += 8)
            tags = _mm256_or_si256(tags, tags_inside(grid, entry, around));
    }
    return es_lanes_union(tags);
}

/* Short passes with no branches, so that the processor can work on several circles at once. */
static ES_AVX2 void scan_avx2(const es_grid *shared, int count, const float *x, const float *y,
                              const float *radius, uint32_t *restrict seen) {
    const es_grid grid = *shared;
    int32_t first[ES_BLOCK], last[ES_BLOCK], span[ES_BLOCK], south[ES_BLOCK], north[ES_BLOCK];
    ES_INDEPENDENT
    for (int i = 0; i < count; i++) {
        es_window window = es_grid_window(&grid, (es_vec){x[i], y[i]}, radius[i]);
        first[i] = window.first;
        last[i] = window.last;
        span[i] = window.span;
    }
    es_subset rest = {.count = 0};
    for (int i = 0; i < count; i++) {
        south[i] = grid.start[first[i]];
        north[i] = grid.start[last[i]];
        int32_t longest =
            es_max_int(grid.start[first[i] + span[i]] - south[i], grid.start[last[i] + span[i]] - north[i]);
        es_subset_add_if(&rest, i, (longest > 8) | (last[i] - first[i] > grid.columns));
    }
    __m256i tags[ES_BLOCK];
    for (int i = 0; i < count; i++) {
        circle around = make_circle(x[i], y[i], radius[i]);
        tags[i] =
            _mm256_or_si256(tags_inside(&grid, south[i], &around), tags_inside(&grid, north[i], &around));
    }
    es_lanes_unions(tags, count, seen);
    for (int k = 0; k < rest.count; k++) {
        int i = rest.index[k];
        circle around = make_circle(x[i], y[i], radius[i]);
        seen[i] |= scan_further(&grid, (es_window){first[i], last[i], span[i]}, &around);
    }
}

/* A bit for each of eight entries that has the tag and lies on the spot. */
static ES_AVX2 unsigned matches_avx2(const es_grid *grid, int32_t entry, es_vec at, uint8_t tag) {
    circle spot = make_circle(at.x, at.y, 0);
    __m256i tagged = _mm256_cmpeq_epi32(es_lanes_bytes(grid->tag + entry), _mm256_set1_epi32(tag));
    return _mm256_movemask_ps(
        _mm256_castsi256_ps(_mm256_and_si256(tagged, inside(distances2(grid, entry, &spot), &spot))));
}
#endif

int32_t es_grid_entry_at(const es_grid *grid, es_vec at, uint8_t tag, const int64_t *ids) {
    const int32_t *start =
        grid->start + es_grid_strip(grid, at.y) * grid->columns + es_grid_column(grid, at.x);
#if ES_HAS_AVX2
    unsigned matches = grid->vector && start[1] - start[0] <= 8 ? matches_avx2(grid, start[0], at, tag) : 0;
    if (matches && !(matches & (matches - 1)))
        return start[0] + __builtin_ctz(matches);
#endif
    int32_t found = -1;
    for (int32_t entry = start[0]; entry < start[1]; entry++)
        if (es_distance2(entry_place(grid, entry), at) == 0 && grid->tag[entry] == tag &&
            (found < 0 || ids[grid->row[entry]] < ids[grid->row[found]]))
            found = entry;
    return found;
}

es_hit es_grid_nearest(const es_grid *grid, const es_search *search, es_hit previous) {
#if ES_HAS_AVX2
    if (grid->vector && previous.row < 0)
        return nearest_avx2(grid, search);
#endif
    return nearest_plain(grid, search, previous);
}

void es_grid_scan(const es_grid *grid, int count, const float *x, const float *y, const float *radius,
                  uint32_t *seen) {
#if ES_HAS_AVX2
    if (grid->vector) {
        scan_avx2(grid, count, x, y, radius, seen);
        return;
    }
#endif
    for (int i = 0; i < count; i++)
        seen[i] = scan_plain(grid, (es_vec){x[i], y[i]}, radius[i]);
}
