/* What one chunk of terrain is made of, worked out from the rasters alone.
 *
 * Grid point i lies at the centre of cell i - 1; points 0 and columns + 1 lie on the world's edges.
 * A chunk spans 32 x 32 steps of its tier, and has three meshes, of 32, 16 and 8 quads a side. A step
 * of tier 0 is a cell, and a chunk of the next tier covers 8 x 8 chunks, so the LODs go on without end. */
#ifndef ES_RENDER_CHUNK_H
#define ES_RENDER_CHUNK_H

#include "ecosim.h"

enum {
    ES_CHUNK_STEPS = 32,
    ES_CHUNK_LODS = 3,
    ES_CHUNK_MAX_VERTICES = (ES_CHUNK_STEPS + 3) * (ES_CHUNK_STEPS + 3),
    ES_CHUNK_MAX_INDICES = (ES_CHUNK_STEPS + 2) * (ES_CHUNK_STEPS + 2) * 6,
};

/* Rise over run, up to which no rock shows through the grass. */
#define ES_GRASSY_SLOPE 0.45f

typedef struct {
    int32_t tier, column, row, lod;
} es_chunk;

static inline int32_t es_chunk_span(es_chunk chunk) { /* in cells */
    return ES_CHUNK_STEPS << (ES_CHUNK_LODS * chunk.tier);
}

static inline int32_t es_chunk_quads(int32_t lod) {
    return ES_CHUNK_STEPS >> lod;
}

static inline int32_t es_chunk_stride(es_chunk chunk) { /* cells from vertex to vertex */
    return es_chunk_span(chunk) / es_chunk_quads(chunk.lod);
}

/* A ring round the mesh repeats its edge, and hangs down as a skirt that hides cracks. */
static inline int32_t es_chunk_row_vertices(int32_t lod) {
    return es_chunk_quads(lod) + 3;
}

/* Words of 16 bits of height between `low` and `high`, 7 + 7 of normal and 2 of LOD. */
void es_chunk_vertices(const es_rasters *rasters, es_chunk chunk, float low, float high, uint32_t *words);
/* Whether rock can show through the grass at such a vertex. */
bool es_chunk_is_steep(uint32_t word);
/* Lists the two triangles of a quad, counted from the skirt's, and returns the number of indices. */
int32_t es_chunk_quad_indices(int32_t lod, int32_t x, int32_t y, uint16_t *indices);
/* Lists the triangles, with the skirt's last, and returns the number of indices. */
int32_t es_chunk_indices(int32_t lod, uint16_t *indices);
/* Metres by which the mesh misses the heights midway between its vertices. */
float es_chunk_error(const es_rasters *rasters, es_chunk chunk);

/* The ground map keeps shores sharp on a coarse mesh. It begins 2 texels before the chunk. */
int32_t es_ground_map_texel(es_chunk chunk); /* in cells */
int32_t es_ground_map_side(es_chunk chunk);  /* in texels */
/* RGBA: water, bare ground, rock, lushness; both bare and rock is no data. NULL without memory. */
uint8_t *es_ground_map_create(const es_rasters *rasters, es_chunk chunk);

typedef enum {
    ES_QUAD_GRASS,
    ES_QUAD_MIXED, /* with sand or rock */
    ES_QUAD_SHORE,
    ES_QUAD_WATER,
    ES_QUAD_SIDE, /* of the world */
    ES_QUAD_KINDS
} es_quad_kind;

/* A byte for each quad, with the skirt's. */
void es_chunk_quad_kinds(const es_rasters *rasters, es_chunk chunk, const uint32_t *words, const uint8_t *map,
                         uint8_t *kinds);
int32_t es_chunk_indices_of_kind(int32_t lod, const uint8_t *kinds, es_quad_kind kind, uint16_t *indices);

#endif
