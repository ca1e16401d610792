/* What each quad of a chunk shows, so that its pixels run only the part of the shader that they need. */
#include "render/chunk.h"

#include "render/support.h"

/* Bytes of the ground map. Up to these, terrain.glsl shows no sand or rock, and no water; from that, no land.
 */
enum { FAINT_WATER = 10, FAINT_BARE = 20, DRY = 25, OFFSHORE = 84 };

static es_quad_kind kind_of_texels(const uint8_t *map, int32_t side, const int32_t low[2],
                                   const int32_t high[2]) {
    int32_t driest = 255, wettest = 0, barest = 0;
    for (int32_t y = low[1]; y <= high[1]; y++)
        for (int32_t x = low[0]; x <= high[0]; x++) {
            const uint8_t *texel = &map[4 * ((size_t)y * side + x)];
            driest = es_min_int(driest, texel[0]);
            wettest = es_max_int(wettest, texel[0]);
            barest = es_max_int(barest, es_max_int(texel[1], texel[2]));
        }
    if (wettest > DRY)
        return driest >= OFFSHORE ? ES_QUAD_WATER : ES_QUAD_SHORE;
    return wettest > FAINT_WATER || barest > FAINT_BARE ? ES_QUAD_MIXED : ES_QUAD_GRASS;
}

/* `place` counts from the first quad within the skirt. */
static es_quad_kind kind_of_quad(es_chunk chunk, const uint32_t *words, const uint8_t *map,
                                 const int32_t place[2]) {
    int32_t side = es_ground_map_side(chunk), row = es_chunk_row_vertices(chunk.lod), low[2], high[2];
    float stride = (float)es_chunk_stride(chunk), texel = (float)es_ground_map_texel(chunk);
    for (int axis = 0; axis < 2; axis++) {
        float start = ((float)place[axis] * stride - 0.5f) / texel + 1.5f;
        low[axis] = (int32_t)start;
        high[axis] = es_min_int((int32_t)ceilf(start + stride / texel), side - 1);
    }
    es_quad_kind kind = kind_of_texels(map, side, low, high);
    for (int corner = 0; corner < 4 && kind == ES_QUAD_GRASS; corner++)
        if (es_chunk_is_steep(words[(place[1] + 1 + corner / 2) * row + place[0] + 1 + corner % 2]))
            kind = ES_QUAD_MIXED;
    return kind;
}

/* As is_side in terrain.glsl, for either end of a quad. */
static bool is_side(int32_t first, int32_t place, int32_t stride, int32_t cells) {
    return first + place * stride < 0 || first + place * stride > cells;
}

void es_chunk_quad_kinds(const es_rasters *rasters, es_chunk chunk, const uint32_t *words, const uint8_t *map,
                         uint8_t *kinds) {
    int32_t quads = es_chunk_quads(chunk.lod), span = es_chunk_span(chunk), stride = es_chunk_stride(chunk);
    for (int32_t y = -1; y <= quads; y++)
        for (int32_t x = -1; x <= quads; x++) {
            const int32_t inner[2] = {clampi(x, 0, quads - 1), clampi(y, 0, quads - 1)};
            bool side = is_side(chunk.column * span, x, stride, rasters->columns) ||
                        is_side(chunk.row * span, y, stride, rasters->rows);
            *kinds++ = side ? ES_QUAD_SIDE : kind_of_quad(chunk, words, map, inner);
        }
}

int32_t es_chunk_indices_of_kind(int32_t lod, const uint8_t *kinds, es_quad_kind kind, uint16_t *indices) {
    int32_t side = es_chunk_row_vertices(lod), count = 0;
    for (int32_t y = 0; y < side - 1; y++)
        for (int32_t x = 0; x < side - 1; x++)
            if (*kinds++ == kind)
                count += es_chunk_quad_indices(lod, x, y, &indices[count]);
    return count;
}
