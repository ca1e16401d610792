/* One picture: choose what to draw, then draw it tile by tile. */
#include "render/picture.h"

#include "core/error.h"
#include "terrain/rays.h"

#include <string.h>

enum { TAA_SAMPLES = 8, EDGE_SEARCH_TEXELS = 24 };

static es_bounds world_bounds(const es_terrain_mesh *land) {
    const es_rasters *rasters = &land->rasters;
    const float treetops = 40;
    return (es_bounds){{-treetops, -treetops, land->base},
                       {(float)rasters->columns * rasters->cell_size + treetops,
                        (float)rasters->rows * rasters->cell_size + treetops, land->high + treetops}};
}

static es_status gather(es_renderer *renderer, const es_scene *scene) {
    es_terrain_mesh *land = &renderer->land;
    es_render_stats *stats = &renderer->gpu.stats;
    const double *eye = scene->camera.eye;
    float clearance = (float)(eye[2] - es_surface_at(&land->rasters, eye[0], eye[1]));
    renderer->view = es_frustum_make(&scene->camera, renderer->options.width, renderer->options.height,
                                     world_bounds(land), clearance);
    renderer->sunlight = es_sunlight_fit(renderer, &scene->look, world_bounds(land));
    es_instances_clear(&renderer->instances);
    ES_TRY(es_instances_add_crowds(&renderer->instances, scene, &renderer->view, land, stats));
    es_instances_add_scenery(&renderer->instances, &scene->look, &renderer->view, land, stats);
    if (!es_terrain_mesh_choose(land, &renderer->view, &scene->look, renderer->sunlight.reach) ||
        renderer->instances.out_of_memory)
        return es_fail(ES_ERROR_MEMORY, "no memory for what is in view");
    const es_chosen_chunk *chosen = land->chosen.items;
    for (size_t index = 0; index < land->chosen.count; index++)
        stats->chunks[chosen[index].chunk.lod] += chosen[index].visible;
    es_uniforms_begin(renderer, scene);
    return ES_OK;
}

static uint64_t mix_in(uint64_t key, const void *bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + offset, size - offset < 8 ? size - offset : 8);
        key = scramble(key ^ word);
    }
    return scramble(key + size);
}

/* A digest of all that the world's pixels depend on. Changing the terrain, a drape or a texture clears it. */
static uint64_t world_key(const es_renderer *renderer, const es_scene *scene) {
    es_look look;
    memcpy(&look, &scene->look, sizeof look);
    look.dot_pixels = look.trail_pixels = 0;
    uint64_t key = mix_in(mix_in(0, &scene->camera, sizeof scene->camera), &look, sizeof look);
    key = mix_in(key, &renderer->uniforms, sizeof renderer->uniforms);
    for (int32_t slot = 0; slot < ES_MODEL_LIMIT; slot++)
        for (int band = 0; band < ES_PILES; band++) {
            const es_pile *pile = &renderer->instances.batches[slot].instances[band];
            key = scramble(key + pile->count);
            for (size_t index = 0; index < pile->count; index++)
                key = mix_in(key, &pile->items[index], offsetof(es_instance, pick));
        }
    return key | 1;
}

/* The inside of a slightly larger hull shows round the model. */
static void draw_outlines(es_renderer *renderer, const es_look *look) {
    if (look->outline_pixels <= 0)
        return;
    glCullFace(GL_FRONT);
    es_instances_draw(&renderer->instances, &renderer->gpu, look, ES_PASS_OUTLINE, 0, 1);
    glCullFace(GL_BACK);
}

static void draw_veiled(es_renderer *renderer, const es_look *look) {
    es_texture_bind(ES_UNIT_DEPTH, 0);
    es_attach_depth(renderer->depth.texture);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    es_blend_over();
    es_instances_draw_veiled(&renderer->instances, &renderer->gpu, look);
    glDisable(GL_BLEND);
    glDepthFunc(GL_LESS);
    glDisable(GL_DEPTH_TEST);
    es_attach_depth(0);
}

static void draw_solids(es_renderer *renderer, const es_look *look, es_draw_pass pass, int32_t width,
                        int32_t height) {
    es_gpu *gpu = &renderer->gpu;
    es_target_bind(gpu, &renderer->depth, GL_DEPTH_COMPONENT32F, width, height);
    if (pass == ES_PASS_ID)
        es_target_bind(gpu, &renderer->ids, GL_RG32UI, width, height);
    else
        es_target_bind(gpu, &renderer->scene, GL_RGBA8, width, height);
    es_texture_bind(ES_UNIT_DEPTH, 0);
    es_attach_depth(renderer->depth.texture);
    glClear(GL_DEPTH_BUFFER_BIT);
    if (pass == ES_PASS_ID)
        glClearBufferuiv(GL_COLOR, 0, (GLuint[4]){0, 0x7f800000}); /* nothing, at infinity */
    else if (look->transparent)
        glClearBufferfv(GL_COLOR, 0, (GLfloat[4]){0});
    glEnable(GL_DEPTH_TEST);
    es_instances_draw(&renderer->instances, gpu, look, pass, 0, 2);
    if (pass == ES_PASS_COLOR)
        draw_outlines(renderer, look);
    es_terrain_mesh_draw(&renderer->land, gpu, &renderer->view, look, pass);
    if (pass == ES_PASS_COLOR && !look->transparent &&
        es_gpu_use(gpu, ES_SHADER_sky, (es_variant){.textured = look->textures})) {
        glDepthFunc(GL_LEQUAL);
        es_gpu_fill_target(gpu);
        glDepthFunc(GL_LESS);
    }
    glDisable(GL_DEPTH_TEST);
    es_attach_depth(0); /* later passes read it */
}

/* TAA's jittered samples all come from this instant: a history would tie a picture to earlier ones. */
static const es_target *draw_world(es_renderer *renderer, const es_look *look, es_tile tile) {
    int32_t samples = look->antialias == ES_ANTIALIAS_TAA ? TAA_SAMPLES : 1, factor = look->supersample;
    const es_target *result = NULL;
    for (int32_t sample = 0; sample < samples; sample++) {
        /* One sample in each row and column of the pixel. */
        float x = ((float)sample + 0.5f) / (float)samples - 0.5f;
        float y = ((float)((3 * sample + 1) % samples) + 0.5f) / (float)samples - 0.5f;
        es_uniforms_aim(renderer, tile, factor, x / (float)factor, y / (float)factor);
        draw_solids(renderer, look, ES_PASS_COLOR, tile.width * factor, tile.height * factor);
        if (look->occlusion > 0)
            es_occlusion_apply(renderer, look);
        if (renderer->view.clear_view)
            draw_veiled(renderer, look);
        result = es_edges_smooth(renderer, &renderer->scene, look->antialias);
        result = es_samples_add(renderer, result, factor, sample, samples);
    }
    return result;
}

/* Leaves the finished tile bound for reading. */
static void draw_color_tile(es_renderer *renderer, const es_scene *scene, es_tile tile) {
    if (!renderer->gpu.stats.reused)
        renderer->world = draw_world(renderer, &scene->look, tile);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->world->framebuffer);
    if (!scene->trail_count)
        return;
    es_target_bind(&renderer->gpu, &renderer->marked, GL_RGBA8, tile.width, tile.height);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->world->framebuffer);
    glBlitFramebuffer(0, 0, tile.width, tile.height, 0, 0, tile.width, tile.height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->marked.framebuffer);
    es_uniforms_aim(renderer, tile, scene->look.supersample, 0, 0);
    es_trails_draw(renderer, scene);
}

static void draw_id_tile(es_renderer *renderer, const es_scene *scene, es_tile tile) {
    es_uniforms_aim(renderer, tile, 1, 0, 0);
    draw_solids(renderer, &scene->look, ES_PASS_ID, tile.width, tile.height);
}

static void drop_alpha(uint8_t *restrict rgb, const uint8_t *restrict rgba, size_t pixels) {
    for (size_t pixel = 0; pixel + 1 < pixels; pixel++)
        memcpy(rgb + 3 * pixel, rgba + 4 * pixel,
               4); /* a whole word is quicker; the next overwrites its end */
    memcpy(rgb + 3 * (pixels - 1), rgba + 4 * (pixels - 1), 3);
}

/* Colours are drawn multiplied by their alpha, so that they blend. Where there is nothing, they are white. */
static void divide_by_alpha(uint8_t *restrict plain, const uint8_t *restrict drawn, size_t pixels) {
    for (size_t at = 0; at < 4 * pixels; at += 4) {
        int alpha = plain[at + 3] = drawn[at + 3];
        for (size_t channel = at; channel < at + 3; channel++)
            plain[channel] =
                (uint8_t)(alpha ? es_min_int(255, (255 * drawn[channel] + alpha / 2) / alpha) : 255);
    }
}

/* Room for this many bytes, or NULL. What it held is lost if it has to grow. */
static void *reserve(es_readback *buffer, size_t bytes) {
    if (buffer->capacity < bytes) {
        free(buffer->bytes);
        buffer->bytes = malloc(bytes);
        buffer->capacity = buffer->bytes ? bytes : 0;
    }
    return buffer->bytes;
}

static bool add_dots(es_renderer *renderer, es_tile_pixels *pixels, float diameter, es_draw_pass pass) {
    const es_target *target = &renderer->depth;
    float *depths = reserve(&renderer->depths, (size_t)target->width * target->height * sizeof *depths);
    if (!depths)
        return false;
    if (!renderer->gpu.stats.reused || !renderer->depths_are_read) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, target->framebuffer);
        glReadPixels(0, 0, target->width, target->height, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
        renderer->depths_are_read = true;
    }
    pixels->depths = depths;
    return es_dots_paint(renderer, pixels, diameter, pass);
}

static es_status read_tile(es_renderer *renderer, const es_look *look, es_tile tile, es_draw_pass pass,
                           uint8_t *picture) {
    ES_TRY(renderer->gpu.status);
    const es_renderer_options *whole = &renderer->options;
    int32_t x = tile.x + tile.margin, y = tile.y + tile.margin;
    es_tile_pixels pixels = {.whole = tile,
                             .width = es_min_int(tile.width - 2 * tile.margin, whole->width - x),
                             .height = es_min_int(tile.height - 2 * tile.margin, whole->height - y)};
    bool ids = pass == ES_PASS_ID;
    size_t row_bytes = (size_t)pixels.width * (ids ? 8 : 4);
    pixels.words = reserve(&renderer->pixels, row_bytes * pixels.height);
    if (pixels.words)
        glReadPixels(tile.margin, tile.margin, pixels.width, pixels.height, ids ? GL_RG_INTEGER : GL_RGBA,
                     ids ? GL_UNSIGNED_INT : GL_UNSIGNED_BYTE, pixels.words);
    if (!pixels.words ||
        (renderer->instances.dots.count && !add_dots(renderer, &pixels, look->dot_pixels, pass)))
        return es_fail(ES_ERROR_MEMORY, "no memory for %d x %d pixels", tile.width, tile.height);
    for (int32_t row = 0; row < pixels.height; row++) {
        const uint8_t *from = (const uint8_t *)pixels.words + row * row_bytes;
        size_t start = (size_t)(whole->height - 1 - y - row) * whole->width + x;
        if (ids)
            memcpy(picture + 8 * start, from, row_bytes);
        else if (look->transparent)
            divide_by_alpha(picture + 4 * start, from, (size_t)pixels.width);
        else
            drop_alpha(picture + 3 * start, from, (size_t)pixels.width);
    }
    return ES_OK;
}

static int32_t round_up(int32_t value, int32_t step) {
    return (value + step - 1) / step * step;
}

/* Tiles start at multiples of 8 pixels, which keeps the occlusion's pattern in step across them. */
static es_status first_tile(const es_renderer *renderer, const es_look *look, es_tile *tile) {
    const es_renderer_options *whole = &renderer->options;
    int32_t limit = whole->tile_size / look->supersample;
    *tile = (es_tile){0, 0, whole->width, whole->height, 0};
    if (whole->width <= limit && whole->height <= limit)
        return ES_OK;
    int32_t filters = (es_occlusion_reach(renderer, look) + EDGE_SEARCH_TEXELS) / look->supersample + 1;
    int32_t margin = round_up((int32_t)es_max((float)filters, look->dot_pixels / 2 + 2), 8);
    int32_t room = (limit - 2 * margin) / 8 * 8;
    if (room < 8)
        return es_fail(ES_ERROR_VALUE, "tile_size must be at least %d for this picture and style",
                       (2 * margin + 8) * look->supersample);
    int32_t across = (whole->width + room - 1) / room, down = (whole->height + room - 1) / room;
    *tile = (es_tile){-margin, -margin, round_up((whole->width + across - 1) / across, 8) + 2 * margin,
                      round_up((whole->height + down - 1) / down, 8) + 2 * margin, margin};
    return ES_OK;
}

es_status es_picture_draw(es_renderer *renderer, const es_scene *scene, es_draw_pass pass, void *picture) {
    es_render_stats *stats = &renderer->gpu.stats;
    *stats = (es_render_stats){0};
    es_tile tile;
    ES_TRY(first_tile(renderer, &scene->look, &tile));
    ES_TRY(gather(renderer, scene));
    uint64_t key = pass == ES_PASS_COLOR && !tile.margin ? world_key(renderer, scene) : 0;
    stats->reused = key && key == renderer->world_key;
    renderer->world_key = key;
    if (!stats->reused) {
        renderer->depths_are_read = false;
        es_instances_upload(&renderer->instances);
    }
    if (!stats->reused && pass == ES_PASS_COLOR && scene->look.shadows)
        es_shadows_draw(renderer, &scene->look);
    for (; tile.y + tile.margin < renderer->options.height; tile.y += tile.height - 2 * tile.margin)
        for (tile.x = -tile.margin; tile.x + tile.margin < renderer->options.width;
             tile.x += tile.width - 2 * tile.margin) {
            (pass == ES_PASS_ID ? draw_id_tile : draw_color_tile)(renderer, scene, tile);
            ES_TRY(read_tile(renderer, &scene->look, tile, pass, picture));
            stats->tiles++;
        }
    stats->terrain_bytes = renderer->land.bytes;
    stats->terrain_vertices = renderer->land.vertices;
    stats->terrain_vertex_bytes = renderer->land.vertex_bytes;
    return ES_OK;
}
