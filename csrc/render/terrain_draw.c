/* Chunks are meshed when first drawn, and the least recently drawn make room. */
#include "render/terrain_mesh.h"

/* A chunk that is wider than this on screen is drawn one kind of quad at a time. */
static const float PIXELS_WORTH_SORTING = 200;

typedef struct {
    es_terrain_mesh *land;
    es_gpu *gpu;
    const es_frustum *view;
    const es_look *look;
    es_draw_pass pass;
} drawing;

static int32_t *place_of(const es_terrain_mesh *land, es_chunk chunk) {
    return &es_terrain_mesh_summary(land, chunk)->resident[chunk.lod];
}

static void account(es_terrain_mesh *land, const es_resident_chunk *entry, int sign) {
    land->bytes += sign * entry->bytes;
    land->vertices += sign * entry->vertices;
    land->vertex_bytes += sign * entry->vertex_bytes;
}

static void evict(es_terrain_mesh *land, size_t place) {
    es_resident_chunk *cache = land->cache.items;
    glDeleteBuffers(1, &cache[place].words);
    glDeleteTextures(1, &cache[place].ground_map);
    free(cache[place].quad_kinds);
    account(land, &cache[place], -1);
    es_chunk evicted = cache[place].chunk;
    cache[place] = cache[--land->cache.count];
    *place_of(land, cache[place].chunk) = (int32_t)place + 1;
    *place_of(land, evicted) = 0;
}

static void make_room(es_terrain_mesh *land, int64_t bytes) {
    const es_resident_chunk *cache = land->cache.items;
    while (land->cache.count && land->bytes + bytes > land->byte_limit) {
        size_t oldest = 0;
        for (size_t place = 1; place < land->cache.count; place++)
            oldest = cache[place].used < cache[oldest].used ? place : oldest;
        evict(land, oldest);
    }
}

void es_terrain_mesh_evict_all(es_terrain_mesh *land) {
    while (land->cache.count)
        evict(land, land->cache.count - 1);
}

static es_resident_chunk *mesh_chunk(es_terrain_mesh *land, es_chunk chunk) {
    uint32_t words[ES_CHUNK_MAX_VERTICES];
    int32_t side = es_ground_map_side(chunk), row = es_chunk_row_vertices(chunk.lod);
    es_resident_chunk made = {
        .chunk = chunk, .vertices = row * row, .vertex_bytes = row * row * (int64_t)sizeof *words};
    made.bytes = made.vertex_bytes + (int64_t)side * side * 4;
    make_room(land, made.bytes);
    uint8_t *map = es_ground_map_create(&land->rasters, chunk);
    made.quad_kinds = malloc((size_t)(row - 1) * (row - 1));
    if (!map || !made.quad_kinds || !ES_PUSH(land->cache, made)) {
        free(made.quad_kinds);
        free(map);
        return NULL;
    }
    es_resident_chunk *entry = &land->cache.items[land->cache.count - 1];
    entry->ground_map = es_texture_create(GL_RGBA8, side, side, GL_LINEAR, map);
    es_chunk_vertices(&land->rasters, chunk, land->low, land->high, words);
    es_chunk_quad_kinds(&land->rasters, chunk, words, map, made.quad_kinds);
    free(map);
    glGenBuffers(1, &entry->words);
    glBindBuffer(GL_ARRAY_BUFFER, entry->words);
    glBufferData(GL_ARRAY_BUFFER, entry->vertex_bytes, words, GL_STATIC_DRAW);
    *place_of(land, chunk) = (int32_t)land->cache.count;
    account(land, entry, 1);
    return entry;
}

static void bind_indices(es_terrain_mesh *land) {
    bool first = !land->vertex_array;
    if (first) {
        glGenVertexArrays(1, &land->vertex_array);
        glGenBuffers(ES_CHUNK_LODS, land->index_buffers);
        glGenBuffers(1, &land->sorted_indices);
    }
    glBindVertexArray(land->vertex_array);
    for (int32_t lod = 0; first && lod < ES_CHUNK_LODS; lod++) {
        uint16_t indices[ES_CHUNK_MAX_INDICES];
        land->index_counts[lod] = es_chunk_indices(lod, indices);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, land->index_buffers[lod]);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, land->index_counts[lod] * (GLsizeiptr)sizeof *indices, indices,
                     GL_STATIC_DRAW);
    }
}

static void set_arguments(const drawing *job, es_chunk chunk) {
    const es_terrain_mesh *land = job->land;
    const es_chunk_summary *summary = es_terrain_mesh_summary(land, chunk);
    const es_rasters *rasters = &land->rasters;
    int32_t span = es_chunk_span(chunk);
    float texel = (float)es_ground_map_texel(chunk), side = (float)es_ground_map_side(chunk);
    float drop = summary->high - summary->low + (float)es_chunk_stride(chunk) * rasters->cell_size;
    float eye = (float)job->view->eye[2], skirt = es_max(land->base, summary->low - drop);
    const float arguments[4][4] = {
        {(float)(chunk.column * span), (float)(chunk.row * span), (float)span, rasters->cell_size},
        {(float)rasters->columns, (float)rasters->rows, 1 / (texel * side), 2 / side},
        {land->low - eye, land->high - land->low, skirt - eye, land->base - eye},
        {(float)chunk.tier, es_max(job->look->exaggeration, 1e-3f)},
    };
    es_gpu_arguments(job->gpu, 4, &arguments[0][0]);
}

/* The quad that asks most of the shader. */
static es_quad_kind kind_of_chunk(const es_terrain_mesh *land, es_chunk chunk) {
    const es_chunk_summary *summary = es_terrain_mesh_summary(land, chunk);
    if (es_terrain_mesh_is_border(land, chunk))
        return ES_QUAD_SIDE;
    if (summary->water)
        return ES_QUAD_SHORE;
    return summary->grass_only && summary->steepest < ES_GRASSY_SLOPE ? ES_QUAD_GRASS : ES_QUAD_MIXED;
}

static es_variant variant_for(const drawing *job, const es_chosen_chunk *chosen, es_quad_kind kind) {
    static const unsigned steps[ES_QUAD_KINDS] = {0, 1, 1, 3, 2};
    if (job->pass != ES_PASS_COLOR)
        return (es_variant){.pass = job->pass};
    const es_look *look = job->look;
    bool water = kind >= ES_QUAD_SHORE && es_terrain_mesh_summary(job->land, chosen->chunk)->water;
    bool covered = look->covered && kind != ES_QUAD_SIDE && !(water && chosen->scale > ES_WATER_PIXELS);
    water = water && !covered;
    return (es_variant){.step = covered ? 0 : steps[kind],
                        .covered = covered,
                        .shadows = look->shadows,
                        .textured =
                            look->textures && chosen->scale > ES_DETAIL_PIXELS && kind != ES_QUAD_WATER,
                        .water = water,
                        .drapes = (unsigned)look->drapes,
                        .moving = water && look->textures && chosen->scale > ES_RIPPLE_PIXELS};
}

/* From the indices that are bound. */
static void draw_quads(const drawing *job, const es_chosen_chunk *chosen, es_quad_kind kind, int32_t count) {
    if (!es_gpu_use(job->gpu, ES_SHADER_terrain, variant_for(job, chosen, kind)))
        return;
    set_arguments(job, chosen->chunk);
    glDrawElements(GL_TRIANGLES, count, GL_UNSIGNED_SHORT, NULL);
    es_gpu_count_draw(job->gpu, count / 3);
}

static void draw_by_kind(const drawing *job, const es_chosen_chunk *chosen, const uint8_t *kinds) {
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, job->land->sorted_indices);
    for (es_quad_kind kind = 0; kind < ES_QUAD_KINDS; kind++) {
        uint16_t indices[ES_CHUNK_MAX_INDICES];
        int32_t count = es_chunk_indices_of_kind(chosen->chunk.lod, kinds, kind, indices);
        if (!count)
            continue;
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, count * (GLsizeiptr)sizeof *indices, indices, GL_STREAM_DRAW);
        draw_quads(job, chosen, kind, count);
    }
}

static void draw_chunk(const drawing *job, const es_chosen_chunk *chosen, const es_resident_chunk *entry) {
    es_chunk chunk = chosen->chunk;
    es_texture_bind(ES_UNIT_SOURCE, job->pass == ES_PASS_COLOR ? entry->ground_map : 0);
    glBindBuffer(GL_ARRAY_BUFFER, entry->words);
    es_attribute(0, 1, GL_UNSIGNED_INT, sizeof(uint32_t), 0, 0);
    float pixels = chosen->scale * (float)es_chunk_span(chunk) * job->land->rasters.cell_size;
    if (job->pass == ES_PASS_COLOR && pixels > PIXELS_WORTH_SORTING) {
        draw_by_kind(job, chosen, entry->quad_kinds);
        return;
    }
    int32_t quads = es_chunk_quads(chunk.lod);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, job->land->index_buffers[chunk.lod]);
    draw_quads(job, chosen, kind_of_chunk(job->land, chunk),
               job->pass == ES_PASS_SHADOW ? 6 * quads * quads : job->land->index_counts[chunk.lod]);
}

void es_terrain_mesh_draw(es_terrain_mesh *land, es_gpu *gpu, const es_frustum *view, const es_look *look,
                          es_draw_pass pass) {
    const drawing job = {land, gpu, view, look, pass};
    bind_indices(land);
    const es_chosen_chunk *chosen = land->chosen.items;
    for (size_t index = 0; index < land->chosen.count && gpu->status == ES_OK; index++) {
        es_chunk chunk = chosen[index].chunk;
        if (!(pass == ES_PASS_SHADOW ? chosen[index].casts_shadow : chosen[index].visible))
            continue;
        int32_t place = *place_of(land, chunk);
        es_resident_chunk *entry = place ? &land->cache.items[place - 1] : mesh_chunk(land, chunk);
        gpu->stats.chunks_meshed += !place;
        if (!entry) {
            es_gpu_out_of_memory(gpu);
            return;
        }
        entry->used = ++land->clock;
        draw_chunk(&job, &chosen[index], entry);
    }
}
