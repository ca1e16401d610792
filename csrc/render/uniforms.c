#include "render/state.h"

#include <string.h>

static const double RIPPLE_SECONDS = 240; /* after which the water's pattern repeats */

static float phase_of(double cycles) {
    return (float)(cycles - floor(cycles));
}

/* Time enters only where something in view moves, so that a still world is recognised as such. */
static void set_motion(es_frame_uniforms *uniforms, const es_renderer *renderer, const es_scene *scene) {
    const es_look *look = &scene->look;
    if (look->animate && look->textures && renderer->land.ripples)
        uniforms->ripple_phase = phase_of(scene->time / RIPPLE_SECONDS);
    if (!look->animate || look->wind_strength == 0 || !es_instances_sway(&renderer->instances))
        return;
    const double *eye = renderer->view.eye;
    double downwind = eye[0] * look->wind_direction[0] + eye[1] * look->wind_direction[1];
    uniforms->wind[0] = look->wind_direction[0];
    uniforms->wind[1] = look->wind_direction[1];
    uniforms->wind[2] = 1 / look->wind_wavelength;
    uniforms->wind[3] = phase_of((downwind - look->wind_speed * scene->time) / look->wind_wavelength);
    uniforms->wind_strength = look->wind_strength;
}

static void place_drapes(es_frame_uniforms *uniforms, const es_renderer *renderer, int32_t count) {
    const double *eye = renderer->view.eye;
    for (int32_t slot = 0; slot < count; slot++) {
        const es_drape *drape = &renderer->drapes[slot].place;
        double across = drape->columns / drape->width, up = drape->rows / drape->height;
        const float place[4] = {(float)across, (float)up, (float)((eye[0] - drape->west) * across),
                                (float)((eye[1] - drape->south) * up)};
        const float facts[4] = {(float)drape->columns, (float)drape->rows, drape->is_ground, drape->smooth};
        memcpy(uniforms->drape_places[slot], place, sizeof place);
        memcpy(uniforms->drape_facts[slot], facts, sizeof facts);
    }
}

void es_uniforms_begin(es_renderer *renderer, const es_scene *scene) {
    const es_frustum *view = &renderer->view;
    const es_look *look = &scene->look;
    es_frame_uniforms *uniforms = &renderer->uniforms;
    *uniforms = (es_frame_uniforms){
        .eye = v3_from(view->eye),
        .perspective = !view->orthographic,
        .forward = view->forward,
        .pixel_scale = view->pixel_scale,
        .sun = {look->sun[0], look->sun[1], look->sun[2]},
        .toon = look->toon,
        .near = view->near,
        .far = view->far,
        /* The air thins as the camera draws back, or an overview would be all haze. */
        .haze = view->orthographic ? 0 : look->haze / (420 + 5 * view->focus),
        .outline_pixels = look->outline_pixels,
        .show_bands = look->show_bands,
    };
    memcpy(uniforms->background, look->background, sizeof uniforms->background);
    set_motion(uniforms, renderer, scene);
    place_drapes(uniforms, renderer, look->drapes);
}

void es_uniforms_aim(es_renderer *renderer, es_tile tile, int32_t supersample, float shift_x, float shift_y) {
    const es_frustum *view = &renderer->view;
    es_frame_uniforms *uniforms = &renderer->uniforms;
    float width = (float)renderer->options.width, height = (float)renderer->options.height;
    es_window window = {((float)(2 * tile.x + tile.width) + 2 * shift_x - width) / width,
                        ((float)(2 * tile.y + tile.height) + 2 * shift_y - height) / height,
                        (float)tile.width / width, (float)tile.height / height};
    es_frustum_matrix(view, window, uniforms->to_clip);
    float spread = view->orthographic ? 0 : 1;
    es_v3 right = v3_scale(view->right, spread * view->half_width);
    es_v3 up = v3_scale(view->up, spread * view->half_height);
    uniforms->ray_center =
        v3_add(view->forward, v3_add(v3_scale(right, window.center_x), v3_scale(up, window.center_y)));
    uniforms->ray_right = v3_scale(right, window.half_width);
    uniforms->ray_up = v3_scale(up, window.half_height);
    uniforms->target_size[0] = (float)tile.width;
    uniforms->target_size[1] = (float)tile.height;
    uniforms->supersample = (float)supersample;
    es_uniforms_upload(renderer);
}

void es_uniforms_upload(const es_renderer *renderer) {
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, renderer->uniform_buffer);
    glBufferData(GL_UNIFORM_BUFFER, sizeof renderer->uniforms, &renderer->uniforms, GL_STREAM_DRAW);
}
