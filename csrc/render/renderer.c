/* The exported functions: each checks its arguments and holds the context while it works. */
#include "render/picture.h"

#include "core/error.h"

enum { LONGEST_SIDE = 16384 };

static es_status leave(es_renderer *renderer, es_status status) {
    es_status drawn = es_gpu_take_status(&renderer->gpu);
    status = status == ES_OK ? drawn : status;
    if (status != ES_OK)
        renderer->world_key = 0;
    es_gl_context_leave(&renderer->context);
    return status;
}

static es_status set_up(es_renderer *renderer) {
    ES_TRY(es_gl_context_open(&renderer->context, renderer->options.device));
    ES_TRY(es_gl_context_enter(&renderer->context));
    GLint texture = 0, viewport[2] = {0};
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &texture);
    glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
    renderer->options.tile_size =
        es_min_int(es_min_int(renderer->options.tile_size, texture), es_min_int(viewport[0], viewport[1]));
    glGenVertexArrays(1, &renderer->gpu.no_attributes);
    glGenVertexArrays(1, &renderer->trail_array);
    glGenBuffers(1, &renderer->trail_buffer);
    glGenBuffers(1, &renderer->uniform_buffer);
    glEnable(GL_CULL_FACE);
    glDisable(GL_DITHER);
    return leave(renderer, ES_OK);
}

es_status es_renderer_create(const es_renderer_options *options, es_renderer **renderer) {
    if (options->width < 1 || options->height < 1 || options->width > LONGEST_SIDE ||
        options->height > LONGEST_SIDE)
        return es_fail(ES_ERROR_VALUE, "width and height must be from 1 to %d, not %d and %d", LONGEST_SIDE,
                       options->width, options->height);
    es_renderer *made = calloc(1, sizeof *made);
    if (!made)
        return es_fail(ES_ERROR_MEMORY, "no memory for a renderer");
    made->options = *options;
    made->land.byte_limit = options->terrain_bytes;
    es_status status = set_up(made);
    if (status == ES_OK)
        *renderer = made;
    else
        es_renderer_destroy(made);
    return status;
}

void es_renderer_destroy(es_renderer *renderer) {
    if (!renderer)
        return;
    es_gl_context_close(&renderer->context); /* which takes every GL object with it */
    es_terrain_mesh_free(&renderer->land);
    es_instances_free(&renderer->instances);
    free(renderer->pixels.bytes);
    free(renderer->depths.bytes);
    free(renderer);
}

const char *es_renderer_device(const es_renderer *renderer) {
    return renderer->context.name;
}

const es_render_stats *es_renderer_stats(const es_renderer *renderer) {
    return &renderer->gpu.stats;
}

static void replace_tiling(GLuint *texture, es_texture_unit unit, int32_t size, const uint8_t *rgba) {
    glDeleteTextures(1, texture);
    *texture = es_texture_create(GL_RGBA8, size, size, GL_LINEAR, rgba);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_REPEAT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_REPEAT);
    es_texture_bind(unit, *texture);
}

es_status es_renderer_set_texture(es_renderer *renderer, int32_t size, const uint8_t *rgba) {
    if (size < 1 || size > 1024 || !rgba)
        return es_fail(ES_ERROR_VALUE, "the detail texture needs 1 to 1024 texels a side");
    ES_TRY(es_gl_context_enter(&renderer->context));
    replace_tiling(&renderer->fine_detail, ES_UNIT_FINE, size, rgba);
    replace_tiling(&renderer->detail, ES_UNIT_DETAIL, size, rgba);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    renderer->world_key = 0;
    return leave(renderer, ES_OK);
}

es_status es_renderer_set_model(es_renderer *renderer, int32_t slot, const es_render_model *model) {
    ES_TRY(es_gl_context_enter(&renderer->context));
    return leave(renderer, es_instances_load_model(&renderer->instances, slot, model));
}

es_status es_renderer_set_terrain(es_renderer *renderer, const es_rasters *rasters) {
    ES_TRY(es_gl_context_enter(&renderer->context));
    es_terrain_mesh_evict_all(&renderer->land);
    renderer->world_key = 0;
    return leave(renderer, es_terrain_mesh_survey(&renderer->land, rasters));
}

static es_status replace_drape(es_renderer *renderer, int32_t slot, const es_drape *drape) {
    GLint widest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &widest);
    if (drape->columns > widest || drape->rows > widest)
        return es_fail(ES_ERROR_RENDER, "the driver cannot drape more than %d cells a side", widest);
    GLuint *texture = &renderer->drapes[slot].texture;
    glDeleteTextures(1, texture);
    *texture = es_texture_create(GL_RGBA8, drape->columns, drape->rows, GL_LINEAR, drape->texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    es_texture_bind(ES_UNIT_DRAPES + slot, *texture);
    renderer->drapes[slot].place = *drape;
    renderer->drapes[slot].place.texels = NULL;
    renderer->world_key = 0;
    return ES_OK;
}

es_status es_renderer_set_drape(es_renderer *renderer, int32_t slot, const es_drape *drape) {
    if (slot < 0 || slot >= ES_DRAPE_LIMIT || drape->columns < 1 || drape->rows < 1 || !drape->texels ||
        !(drape->width > 0 && drape->height > 0))
        return es_fail(ES_ERROR_VALUE, "a drape needs a slot below %d, texels and an extent", ES_DRAPE_LIMIT);
    ES_TRY(es_gl_context_enter(&renderer->context));
    return leave(renderer, replace_drape(renderer, slot, drape));
}

static bool has_drapes(const es_renderer *renderer, int32_t count) {
    bool has = count >= 0 && count <= ES_DRAPE_LIMIT;
    for (int32_t slot = 0; has && slot < count; slot++)
        has = renderer->drapes[slot].texture;
    return has;
}

static bool is_valid_camera(const es_camera *camera) {
    bool valid =
        camera->focus > 0 && camera->focus < 1e9 && camera->half_height > 1e-6 && camera->half_height < 1e9;
    for (int axis = 0; axis < 3; axis++)
        valid = valid && fabs(camera->eye[axis]) < 1e9 && fabs(camera->right[axis]) < 2 &&
                fabs(camera->up[axis]) < 2 && fabs(camera->forward[axis]) < 2;
    return valid;
}

static es_status check_scene(const es_renderer *renderer, const es_scene *scene) {
    const es_look *look = &scene->look;
    if (!renderer->land.tier_count)
        return es_fail(ES_ERROR_VALUE, "the renderer has no terrain");
    if (!has_drapes(renderer, look->drapes))
        return es_fail(ES_ERROR_VALUE, "the renderer does not have %d drapes", look->drapes);
    if (!is_valid_camera(&scene->camera))
        return es_fail(ES_ERROR_VALUE, "the camera must be finite, and within a million kilometres");
    if (!isfinite(scene->time) || scene->trail_count < 0 || scene->trail_count > INT32_MAX)
        return es_fail(ES_ERROR_VALUE, "the scene's time or number of trail segments is out of range");
    if (look->supersample < 1 || look->supersample > 4 || !(look->detail > 0) || !(look->sun[2] > 0) ||
        !(look->wind_wavelength > 0) || !(look->dot_pixels >= 0 && look->dot_pixels < 1000))
        return es_fail(ES_ERROR_VALUE, "the style's supersample, detail, sun, wind or dots are out of range");
    return ES_OK;
}

static es_status draw(es_renderer *renderer, const es_scene *scene, es_draw_pass pass, void *picture) {
    ES_TRY(check_scene(renderer, scene));
    ES_TRY(es_gl_context_enter(&renderer->context));
    return leave(renderer, es_picture_draw(renderer, scene, pass, picture));
}

es_status es_renderer_draw(es_renderer *renderer, const es_scene *scene, uint8_t *pixels) {
    return draw(renderer, scene, ES_PASS_COLOR, pixels);
}

es_status es_renderer_draw_ids(es_renderer *renderer, const es_scene *scene, uint32_t *words) {
    return draw(renderer, scene, ES_PASS_ID, words);
}
