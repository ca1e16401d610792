#include "render/chunk.h"

#include "render/support.h"
#include "terrain/rays.h"

static float point_height(const es_rasters *rasters, int32_t i, int32_t j) {
    return es_surface_cell(rasters, i - 1, j - 1);
}

/* The square root spends the 7 bits on gentle slopes, where steps would show. */
static uint32_t pack_tilt(float component) {
    return (uint32_t)lrintf(63 + 63 * copysignf(sqrtf(fabsf(component)), component));
}

static uint32_t pack_normal(const es_rasters *rasters, int32_t i, int32_t j, int32_t stride) {
    int32_t reach = (stride + 1) / 2;
    float run = 2 * (float)reach * rasters->cell_size;
    es_v3 normal =
        v3_unit((es_v3){point_height(rasters, i - reach, j) - point_height(rasters, i + reach, j),
                        point_height(rasters, i, j - reach) - point_height(rasters, i, j + reach), run});
    return pack_tilt(normal.x) | pack_tilt(normal.y) << 7;
}

void es_chunk_vertices(const es_rasters *rasters, es_chunk chunk, float low, float high, uint32_t *words) {
    int32_t quads = es_chunk_quads(chunk.lod), stride = es_chunk_stride(chunk), span = es_chunk_span(chunk);
    for (int32_t y = -1; y <= quads + 1; y++)
        for (int32_t x = -1; x <= quads + 1; x++) {
            int32_t i = es_min_int(chunk.column * span + clampi(x, 0, quads) * stride, rasters->columns + 1);
            int32_t j = es_min_int(chunk.row * span + clampi(y, 0, quads) * stride, rasters->rows + 1);
            float share = es_clamp((point_height(rasters, i, j) - low) / (high - low), 0, 1);
            *words++ = (uint32_t)lrintf(share * 65535) | pack_normal(rasters, i, j, stride) << 16 |
                       (uint32_t)chunk.lod << 30;
        }
}

bool es_chunk_is_steep(uint32_t word) {
    float x = ((float)(word >> 16 & 127) - 63) / 63, y = ((float)(word >> 23 & 127) - 63) / 63;
    return x * x * x * x + y * y * y * y >
           ES_GRASSY_SLOPE * ES_GRASSY_SLOPE / (1 + ES_GRASSY_SLOPE * ES_GRASSY_SLOPE);
}

int32_t es_chunk_quad_indices(int32_t lod, int32_t x, int32_t y, uint16_t *indices) {
    int32_t side = es_chunk_row_vertices(lod);
    const int32_t corners[] = {0, 1, side + 1, 0, side + 1, side};
    for (int corner = 0; corner < 6; corner++)
        indices[corner] = (uint16_t)(y * side + x + corners[corner]);
    return 6;
}

int32_t es_chunk_indices(int32_t lod, uint16_t *indices) {
    int32_t side = es_chunk_row_vertices(lod), count = 0;
    for (int skirt = 0; skirt < 2; skirt++)
        for (int32_t y = 0; y < side - 1; y++)
            for (int32_t x = 0; x < side - 1; x++)
                if ((x == 0 || y == 0 || x == side - 2 || y == side - 2) == skirt)
                    count += es_chunk_quad_indices(lod, x, y, &indices[count]);
    return count;
}

float es_chunk_error(const es_rasters *rasters, es_chunk chunk) {
    int32_t stride = es_chunk_stride(chunk), half = stride / 2, span = es_chunk_span(chunk);
    float error = 0;
    for (int32_t j = chunk.row * span; half && j < (chunk.row + 1) * span; j += stride)
        for (int32_t i = chunk.column * span; i < (chunk.column + 1) * span; i += stride)
            for (int edge = 1; edge < 4; edge++) {
                int32_t x = (edge & 1) * half, y = (edge >> 1) * half;
                float mesh = (point_height(rasters, i, j) + point_height(rasters, i + 2 * x, j + 2 * y)) / 2;
                error = es_max(error, fabsf(point_height(rasters, i + x, j + y) - mesh));
            }
    return error;
}
