/* Full-screen passes: ambient occlusion, anti-aliasing, and the mean of several samples. */
#include "render/picture.h"

static void run_filter(es_renderer *renderer, es_shader shader, unsigned step, const float arguments[4]) {
    if (!es_gpu_use(&renderer->gpu, shader, (es_variant){.step = step}))
        return;
    if (arguments)
        es_gpu_arguments(&renderer->gpu, 1, arguments);
    es_gpu_fill_target(&renderer->gpu);
}

static void filter_into(es_renderer *renderer, es_target *target, const es_target *source) {
    es_target_bind(&renderer->gpu, target, GL_RGBA8, source->width, source->height);
    es_texture_bind(ES_UNIT_SOURCE, source->texture);
}

int32_t es_occlusion_reach(const es_renderer *renderer, const es_look *look) {
    return clampi(renderer->options.height * look->supersample / 36, 4, 160);
}

void es_occlusion_apply(es_renderer *renderer, const es_look *look) {
    es_target *raw = &renderer->occlusion[0], *blurred = &renderer->occlusion[1];
    const es_target *scene = &renderer->scene;
    es_target_bind(&renderer->gpu, raw, GL_RGBA8, (scene->width + 1) / 2, (scene->height + 1) / 2);
    es_texture_bind(ES_UNIT_DEPTH, renderer->depth.texture);
    run_filter(renderer, ES_SHADER_occlusion, 0,
               (float[4]){look->occlusion, (float)es_occlusion_reach(renderer, look)});
    filter_into(renderer, blurred, raw);
    run_filter(renderer, ES_SHADER_occlusion, 1, NULL);

    es_target_bind(&renderer->gpu, &renderer->scene, GL_RGBA8, scene->width, scene->height);
    es_texture_bind(ES_UNIT_SOURCE, blurred->texture);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_SRC_COLOR);
    run_filter(renderer, ES_SHADER_occlusion, 2, NULL);
    glDisable(GL_BLEND);
}

const es_target *es_edges_smooth(es_renderer *renderer, const es_target *source, es_antialias method) {
    if (method == ES_ANTIALIAS_FXAA) {
        filter_into(renderer, &renderer->smoothed, source);
        run_filter(renderer, ES_SHADER_fxaa, 0, NULL);
    } else if (method == ES_ANTIALIAS_SMAA) {
        filter_into(renderer, &renderer->edges, source);
        run_filter(renderer, ES_SHADER_smaa, 0, NULL);
        filter_into(renderer, &renderer->weights, &renderer->edges);
        run_filter(renderer, ES_SHADER_smaa, 1, NULL);
        filter_into(renderer, &renderer->smoothed, source);
        es_texture_bind(ES_UNIT_SECOND, renderer->weights.texture);
        run_filter(renderer, ES_SHADER_smaa, 2, NULL);
    } else {
        return source;
    }
    return &renderer->smoothed;
}

const es_target *es_samples_add(es_renderer *renderer, const es_target *source, int32_t supersample,
                                int32_t sample, int32_t samples) {
    if (supersample == 1 && samples == 1)
        return source;
    es_target_bind(&renderer->gpu, &renderer->sum, GL_RGBA32F, source->width / supersample,
                   source->height / supersample);
    es_texture_bind(ES_UNIT_SOURCE, source->texture);
    if (sample > 0)
        glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    run_filter(renderer, ES_SHADER_resolve, 0, (float[4]){(float)supersample, 1 / (float)samples});
    glDisable(GL_BLEND);
    if (sample == samples - 1) {
        filter_into(renderer, &renderer->resolved, &renderer->sum);
        run_filter(renderer, ES_SHADER_resolve, 0, (float[4]){1, 1});
    }
    return &renderer->resolved;
}
