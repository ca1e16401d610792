/* The sun's shadows: one map for all that is in view and, when the camera is close, one for its subject. */
#include "render/state.h"

#include <string.h>

static const float WIDE_OVER_CLOSE = 10;

/* Radii come in steps and centres in whole texels, so that edges do not crawl as the camera moves. */
static es_cascade fit_cascade(const es_sunlight *light, const es_frustum *view, es_v3 center, float radius) {
    radius = exp2f(ceilf(4 * log2f(radius)) / 4);
    double texel = 2.0 * radius / light->size, place[2];
    for (int axis = 0; axis < 2; axis++) {
        es_v3 along = axis ? light->up : light->right;
        double eye = view->eye[0] * along.x + view->eye[1] * along.y + view->eye[2] * along.z;
        place[axis] = round((eye + v3_dot(center, along)) / texel) * texel - eye;
    }
    return (es_cascade){(float)place[0], (float)place[1], radius};
}

static int32_t map_size(const es_renderer *renderer, const es_look *look) {
    int32_t size = 512, wanted = 2 * renderer->options.height * look->supersample;
    GLint widest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &widest);
    while (size < wanted && size < es_min_int(4096, widest / 2))
        size *= 2;
    return size;
}

es_sunlight es_sunlight_fit(const es_renderer *renderer, const es_look *look, es_bounds world) {
    const es_frustum *view = &renderer->view;
    es_sunlight light = {.toward = {look->sun[0], look->sun[1], look->sun[2]},
                         .size = map_size(renderer, look)};
    light.right =
        v3_unit(v3_cross(light.toward.z > 0.999f ? (es_v3){0, 1, 0} : (es_v3){0, 0, 1}, light.toward));
    light.up = v3_cross(light.toward, light.right);

    es_v3 half = v3_scale(v3_add(world.high, v3_scale(world.low, -1)), 0.5f);
    es_v3 middle =
        es_frustum_relative(view, world.low.x + half.x, world.low.y + half.y, world.low.z + half.z);
    es_v3 subject = v3_scale(view->forward, view->focus);
    float whole = 1.05f * v3_length(half), seen = hypotf(view->half_width, view->half_height);
    float close = view->orthographic ? 1.2f * seen : es_max(8, 2 * view->focus * seen);
    float wide = view->orthographic ? close : es_max(WIDE_OVER_CLOSE * close, 150);
    es_v3 center = wide < whole
                       ? v3_add(subject, v3_scale((es_v3){view->forward.x, view->forward.y, 0}, wide / 2))
                       : middle;
    wide = es_min(wide, whole);
    light.cascades[0] = fit_cascade(&light, view, center, wide);
    if (close < wide / 2)
        light.cascades[1] = fit_cascade(&light, view, subject, close);
    float depth = es_min(4 * wide, whole + v3_length(v3_add(center, v3_scale(middle, -1))));
    light.low = v3_dot(center, light.toward) - depth;
    light.high = v3_dot(center, light.toward) + depth;
    light.reach = hypotf(center.x, center.y) + 2 * wide;
    return light;
}

/* To metres across the sun's view, and depth from 0 to 1. */
static void set_light_matrix(const es_sunlight *light, float matrix[16]) {
    float range = light->high - light->low;
    es_v3 x = light->right, y = light->up, z = v3_scale(light->toward, -1 / range);
    const float columns[16] = {
        x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0, 0, 0, light->high / range, 1};
    memcpy(matrix, columns, sizeof columns);
}

static void aim_at_cascade(es_frame_uniforms *uniforms, es_cascade cascade) {
    for (size_t column = 0; column < 4; column++) {
        const float *from = &uniforms->to_light[4 * column];
        float *to = &uniforms->to_clip[4 * column];
        to[0] = (from[0] - cascade.x * from[3]) / cascade.radius;
        to[1] = (from[1] - cascade.y * from[3]) / cascade.radius;
        to[2] = 2 * from[2] - from[3];
        to[3] = from[3];
    }
}

void es_shadows_draw(es_renderer *renderer, const es_look *look) {
    const es_sunlight *light = &renderer->sunlight;
    es_frame_uniforms *uniforms = &renderer->uniforms;
    set_light_matrix(light, uniforms->to_light);
    uniforms->shadow_size = (float)light->size;
    es_texture_bind(ES_UNIT_SHADOW, 0);
    es_target_bind(&renderer->gpu, &renderer->shadow, GL_DEPTH_COMPONENT16, 2 * light->size, light->size);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_DEPTH_CLAMP);
    for (int index = 0; index < 2 && light->cascades[index].radius > 0; index++) {
        es_cascade cascade = light->cascades[index];
        const float packed[4] = {cascade.x, cascade.y, 1 / cascade.radius, 1 / (light->high - light->low)};
        memcpy(uniforms->cascades[index], packed, sizeof packed);
        aim_at_cascade(uniforms, cascade);
        es_uniforms_upload(renderer);
        glViewport(index * light->size, 0, light->size, light->size);
        glCullFace(GL_FRONT); /* ground that faces the sun cannot then shade itself */
        es_terrain_mesh_draw(&renderer->land, &renderer->gpu, &renderer->view, look, ES_PASS_SHADOW);
        glCullFace(GL_BACK);
        es_instances_draw(&renderer->instances, &renderer->gpu, look, ES_PASS_SHADOW, 0, ES_VEILED);
    }
    glDisable(GL_DEPTH_CLAMP);
    es_texture_bind(ES_UNIT_SHADOW, renderer->shadow.texture);
}
