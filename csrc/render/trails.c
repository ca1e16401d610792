/* Trails go on top of the finished world, and read its depth to hide behind hills. */
#include "render/state.h"

void es_trails_draw(es_renderer *renderer, const es_scene *scene) {
    const size_t stride = sizeof(es_trail_segment);
    if (!es_gpu_use(&renderer->gpu, ES_SHADER_trails, (es_variant){0}))
        return;
    es_gpu_arguments(&renderer->gpu, 1, (float[4]){scene->look.trail_pixels, ES_MARK_SLACK_METRES});
    es_texture_bind(ES_UNIT_DEPTH, renderer->depth.texture);
    glBindVertexArray(renderer->trail_array);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->trail_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(scene->trail_count * stride), scene->trails, GL_STREAM_DRAW);
    es_attribute(0, 3, GL_FLOAT, stride, offsetof(es_trail_segment, from), 1);
    es_attribute(1, 4, GL_UNSIGNED_BYTE, stride, offsetof(es_trail_segment, color), 1);
    es_attribute(2, 3, GL_FLOAT, stride, offsetof(es_trail_segment, to), 1);
    glDisable(GL_CULL_FACE);
    es_blend_over();
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)scene->trail_count);
    glDisable(GL_BLEND);
    glEnable(GL_CULL_FACE);
    es_gpu_count_draw(&renderer->gpu, 2 * scene->trail_count);
}
