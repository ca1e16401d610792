/* Trails and dots. They go on top of the finished world, and read its depth to hide behind hills. */
#include "render/picture.h"

static void stream(const es_renderer *renderer, const void *items, size_t bytes) {
    glBindVertexArray(renderer->mark_array);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->mark_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, items, GL_STREAM_DRAW);
}

static void draw_trails(es_renderer *renderer, const es_scene *scene) {
    const size_t stride = sizeof(es_trail_segment);
    if (!es_gpu_use(&renderer->gpu, ES_SHADER_trails, (es_variant){0}))
        return;
    es_gpu_arguments(&renderer->gpu, 1, (float[4]){scene->look.trail_pixels});
    stream(renderer, scene->trails, (size_t)scene->trail_count * stride);
    es_attribute(0, 3, GL_FLOAT, stride, offsetof(es_trail_segment, from), 1);
    es_attribute(1, 4, GL_UNSIGNED_BYTE, stride, offsetof(es_trail_segment, color), 1);
    es_attribute(2, 3, GL_FLOAT, stride, offsetof(es_trail_segment, to), 1);
    glDisable(GL_CULL_FACE);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)scene->trail_count);
    glEnable(GL_CULL_FACE);
    es_gpu_count_draw(&renderer->gpu, 2 * scene->trail_count);
}

static void draw_dots(es_renderer *renderer, const es_look *look, es_draw_pass pass) {
    const es_pile *dots = &renderer->instances.dots;
    if (!es_gpu_use(&renderer->gpu, ES_SHADER_dots, (es_variant){.pass = pass}))
        return;
    es_gpu_arguments(&renderer->gpu, 1, (float[4]){look->dot_pixels});
    stream(renderer, dots->items, dots->count * sizeof(es_dot));
    es_attribute(0, 3, GL_FLOAT, sizeof(es_dot), offsetof(es_dot, position), 0);
    es_attribute(1, 4, GL_UNSIGNED_BYTE, sizeof(es_dot), offsetof(es_dot, color), 0);
    es_attribute(2, 1, GL_UNSIGNED_INT, sizeof(es_dot), offsetof(es_dot, pick), 0);
    glDrawArrays(GL_POINTS, 0, (GLsizei)dots->count);
    es_gpu_count_draw(&renderer->gpu, 0);
}

void es_marks_draw(es_renderer *renderer, const es_scene *scene, es_draw_pass pass) {
    es_texture_bind(ES_UNIT_DEPTH, renderer->depth.texture);
    if (pass == ES_PASS_COLOR)
        glEnable(GL_BLEND);
    else
        glColorMask(GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE); /* a dot has an id, but no depth */
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    if (scene->trail_count && pass == ES_PASS_COLOR)
        draw_trails(renderer, scene);
    if (renderer->instances.dots.count)
        draw_dots(renderer, &scene->look, pass);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDisable(GL_BLEND);
}
