/* Shores as stretches one cell long, so that the nearest drinking place is exact at any cell size. */
#include "terrain/terrain.h"

#include "core/lanes.h"

enum { RUNS_EAST, RUNS_NORTH };

typedef struct {
    ES_LIST(float) x, y;
    ES_LIST(uint8_t) tag;
    bool failed;
} stretches;

static void add_stretch(stretches *found, float x, float y, uint8_t direction) {
    found->failed |= !(ES_PUSH(found->x, x) && ES_PUSH(found->y, y) && ES_PUSH(found->tag, direction));
}

static void add_cell_shores(const es_terrain *terrain, int32_t column, int32_t row, stretches *found) {
    const es_rasters *r = &terrain->rasters;
    const uint8_t *ground = r->ground + row * r->columns + column;
    float x = ((float)column + 0.5f) * r->cell_size, y = ((float)row + 0.5f) * r->cell_size;
    float half = r->cell_size / 2 - terrain->inset;
    if (column > 0 && ground[-1] == ES_GROUND_WATER)
        add_stretch(found, x - half, y, RUNS_NORTH);
    if (column + 1 < r->columns && ground[1] == ES_GROUND_WATER)
        add_stretch(found, x + half, y, RUNS_NORTH);
    if (row > 0 && ground[-r->columns] == ES_GROUND_WATER)
        add_stretch(found, x, y - half, RUNS_EAST);
    if (row + 1 < r->rows && ground[r->columns] == ES_GROUND_WATER)
        add_stretch(found, x, y + half, RUNS_EAST);
}

es_status es_shores_build(es_terrain *terrain) {
    const es_rasters *r = &terrain->rasters;
    terrain->inset = es_min(es_max(0.01f, terrain->blur), r->cell_size / 8);
    stretches found = {0};
    for (int32_t row = 0, cell = 0; row < r->rows; row++)
        for (int32_t column = 0; column < r->columns; column++, cell++)
            if (terrain->water_gap[cell] == 1 && terrain->obstacle_gap[cell])
                add_cell_shores(terrain, column, row, &found);
    /* It only shapes the grid: fine cells make many stretches, which pays for more strips. */
    float search_radius = es_clamp(5 * r->cell_size, 9, 18);
    es_points points = {found.x.items,  found.y.items,   found.tag.items, (int32_t)found.tag.count,
                        terrain->width, terrain->height, search_radius,   false};
    es_status status = found.failed || found.tag.count > ES_MAX_ROWS
                           ? es_fail(ES_ERROR_MEMORY, "out of memory for the shores")
                           : es_grid_build(&terrain->shores, &points, 1, true);
    free(found.x.items);
    free(found.y.items);
    free(found.tag.items);
    return status;
}

ES_INLINE float half_length(const es_terrain *terrain) {
    return terrain->rasters.cell_size / 2 - terrain->inset;
}

ES_INLINE es_window shore_window(const es_terrain *terrain, es_vec at, float radius) {
    return es_grid_window(&terrain->shores, at, radius + terrain->rasters.cell_size / 2);
}

ES_INLINE void prefetch_run(const es_grid *shores, int32_t first) {
    for (int32_t entry = first + 7; entry < first + 32; entry += 16) {
        es_prefetch(shores->x + entry);
        es_prefetch(shores->y + entry);
        es_prefetch(shores->tag + entry);
    }
}

void es_shore_prefetch(const es_terrain *terrain, const es_survey *surveys, int count) {
    const es_grid *shores = &terrain->shores;
    int32_t entries[2 * ES_BLOCK];
    for (int i = 0; i < count; i++) {
        es_window window = shore_window(terrain, surveys[i].at, surveys[i].radius);
        entries[2 * i] = shores->start[window.first];
        entries[2 * i + 1] = shores->start[window.last];
        es_prefetch(shores->start + window.first + window.span);
        es_prefetch(shores->start + window.last + window.span);
    }
    for (int i = 0; i < count; i++) {
        prefetch_run(shores, entries[2 * i]);
        prefetch_run(shores, entries[2 * i + 1]);
    }
}

/* The nearest point of one stretch. */
ES_INLINE es_hit nearest_point(const es_terrain *terrain, int32_t entry, es_vec at) {
    const es_grid *shores = &terrain->shores;
    float north = (float)shores->tag[entry] * half_length(terrain), east = half_length(terrain) - north;
    es_vec point = {es_clamp(at.x, shores->x[entry] - east, shores->x[entry] + east),
                    es_clamp(at.y, shores->y[entry] - north, shores->y[entry] + north)};
    return (es_hit){entry, es_distance2(point, at), point};
}

/* Of equally near stretches, the first in the grid wins. */
static es_hit nearest_plain(const es_terrain *terrain, es_vec at, float radius, bool must_be_clear) {
    const es_grid *shores = &terrain->shores;
    es_window window = shore_window(terrain, at, radius);
    es_hit best = ES_NO_HIT;
    for (int32_t cell = window.first; cell <= window.last; cell += shores->columns)
        for (int32_t entry = shores->start[cell]; entry < shores->start[cell + window.span]; entry++) {
            es_hit hit = nearest_point(terrain, entry, at);
            if (hit.distance2 <= radius * radius && (best.row < 0 || hit.distance2 < best.distance2) &&
                (!must_be_clear || es_terrain_clear(terrain, at, hit.at)))
                best = hit;
        }
    return best;
}

#if ES_HAS_AVX2
ES_INLINE ES_AVX2 __m256 offsets(__m256 at, const float *centres, __m256 half) {
    __m256 centre = _mm256_loadu_ps(centres);
    __m256 point = _mm256_min_ps(_mm256_max_ps(at, _mm256_sub_ps(centre, half)), _mm256_add_ps(centre, half));
    return _mm256_sub_ps(point, at);
}

typedef struct {
    __m256 x, y, half, known_x, known_y, known2;
    __m256 least, news;
    __m256i where;
} lanes;

ES_INLINE ES_AVX2 void survey_eight(const es_grid *shores, int32_t entry, lanes *l) {
    __m256 north = _mm256_mul_ps(_mm256_cvtepi32_ps(es_lanes_bytes(shores->tag + entry)), l->half);
    __m256 distance2 = es_lanes_length2(offsets(l->x, shores->x + entry, _mm256_sub_ps(l->half, north)),
                                        offsets(l->y, shores->y + entry, north));
    __m256 nearer = _mm256_cmp_ps(distance2, l->least, _CMP_LT_OQ);
    l->where = _mm256_blendv_epi8(l->where, es_lanes_from(entry), _mm256_castps_si256(nearer));
    l->least = _mm256_min_ps(distance2, l->least);
    __m256 from_known = es_lanes_length2(_mm256_sub_ps(_mm256_loadu_ps(shores->x + entry), l->known_x),
                                         _mm256_sub_ps(_mm256_loadu_ps(shores->y + entry), l->known_y));
    l->news =
        _mm256_min_ps(_mm256_or_ps(distance2, _mm256_cmp_ps(from_known, l->known2, _CMP_LT_OQ)), l->news);
}

static ES_AVX2 es_hit nearest_avx2(const es_terrain *terrain, const es_survey *survey, float *news2) {
    const es_grid *shores = &terrain->shores;
    es_window window = shore_window(terrain, survey->at, survey->radius);
    float known = es_max(survey->known_radius - terrain->rasters.cell_size / 2 - terrain->blur, 0);
    lanes l = {_mm256_set1_ps(survey->at.x),
               _mm256_set1_ps(survey->at.y),
               _mm256_set1_ps(half_length(terrain)),
               _mm256_set1_ps(survey->known.x),
               _mm256_set1_ps(survey->known.y),
               _mm256_set1_ps(known * known),
               _mm256_set1_ps(INFINITY),
               _mm256_set1_ps(INFINITY),
               _mm256_set1_epi32(-1)};
    for (int32_t cell = window.first; cell <= window.last; cell += shores->columns) {
        int32_t entry = shores->start[cell], end = shores->start[cell + window.span];
        do {
            survey_eight(shores, entry, &l);
            survey_eight(shores, entry + 8, &l);
        } while ((entry += 16) < end);
    }
    *news2 = _mm256_cvtss_f32(_mm256_castsi256_ps(es_lanes_least(_mm256_castps_si256(l.news))));
    __m256i best = es_lanes_least(_mm256_castps_si256(l.least));
    if (!(_mm256_cvtss_f32(_mm256_castsi256_ps(best)) <= survey->radius * survey->radius))
        return ES_NO_HIT;
    __m256i farther = _mm256_cmpgt_epi32(_mm256_castps_si256(l.least), best);
    return nearest_point(terrain, _mm256_cvtsi256_si32(es_lanes_least(_mm256_or_si256(l.where, farther))),
                         survey->at);
}
#endif

es_hit es_shore_nearest(const es_terrain *terrain, const es_survey *survey, float *news2, bool vector) {
#if ES_HAS_AVX2
    if (vector)
        return nearest_avx2(terrain, survey, news2);
#endif
    (void)vector;
    es_hit shore = nearest_plain(terrain, survey->at, survey->radius, false);
    *news2 = shore.row < 0 ? INFINITY : shore.distance2;
    return shore;
}

es_hit es_shore_nearest_clear(const es_terrain *terrain, es_vec at, float radius) {
    return nearest_plain(terrain, at, radius, true);
}
