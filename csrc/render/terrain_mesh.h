/* The terrain as tiers of chunks: which to draw, and a bounded cache of those on the device. */
#ifndef ES_RENDER_TERRAIN_MESH_H
#define ES_RENDER_TERRAIN_MESH_H

#include "render/chunk.h"
#include "render/gpu.h"
#include "render/view.h"

enum { ES_TIER_LIMIT = 8 };

typedef struct {
    float low, high, steepest;
    float error[ES_CHUNK_LODS];      /* negative until needed */
    int32_t resident[ES_CHUNK_LODS]; /* 1 + its place in the cache, or 0 */
    int32_t covered;                 /* cells with a tree or a boulder; tier 0 only */
    bool water, grass_only;
} es_chunk_summary;

typedef struct {
    es_chunk chunk;
    float scale; /* pixels a metre */
    float distance;
    bool visible, casts_shadow;
} es_chosen_chunk;

typedef struct {
    es_chunk chunk;
    GLuint words, ground_map;
    uint8_t *quad_kinds;
    int64_t vertices, vertex_bytes, bytes;
    uint64_t used;
} es_resident_chunk;

typedef struct {
    es_rasters rasters;
    float low, high, base; /* base: where the sides of the world end */
    int32_t tier_count;
    struct {
        int32_t columns, rows;
        es_chunk_summary *chunks;
    } tiers[ES_TIER_LIMIT];
    ES_LIST(es_chosen_chunk) chosen; /* nearest first */
    bool ripples;                    /* whether any water is near enough to move */

    ES_LIST(es_resident_chunk) cache;
    int64_t bytes, byte_limit, vertices, vertex_bytes;
    uint64_t clock;
    GLuint vertex_array, index_buffers[ES_CHUNK_LODS], sorted_indices;
    int32_t index_counts[ES_CHUNK_LODS];
} es_terrain_mesh;

static inline es_chunk_summary *es_terrain_mesh_summary(const es_terrain_mesh *land, es_chunk chunk) {
    return &land->tiers[chunk.tier]
                .chunks[(size_t)chunk.row * land->tiers[chunk.tier].columns + chunk.column];
}

static inline bool es_terrain_mesh_is_border(const es_terrain_mesh *land, es_chunk chunk) {
    return !chunk.column || !chunk.row || chunk.column == land->tiers[chunk.tier].columns - 1 ||
           chunk.row == land->tiers[chunk.tier].rows - 1;
}

es_status es_terrain_mesh_survey(es_terrain_mesh *land, const es_rasters *rasters);
void es_terrain_mesh_free(es_terrain_mesh *land);
es_bounds es_terrain_mesh_chunk_box(const es_terrain_mesh *land, const es_frustum *view, es_chunk chunk);
/* Out of view, steep chunks within `shadow_reach` of the eye are chosen too. False without memory. */
bool es_terrain_mesh_choose(es_terrain_mesh *land, const es_frustum *view, const es_look *look,
                            float shadow_reach);

void es_terrain_mesh_evict_all(es_terrain_mesh *land);
void es_terrain_mesh_draw(es_terrain_mesh *land, es_gpu *gpu, const es_frustum *view, const es_look *look,
                          es_draw_pass pass);

/* Where a metre spans fewer pixels than these, ground is untextured and water still. Also in terrain.glsl. */
#define ES_DETAIL_PIXELS 2.f
#define ES_RIPPLE_PIXELS 4.f
/* Likewise, water is left to the land cover. */
#define ES_WATER_PIXELS 0.5f

#endif
