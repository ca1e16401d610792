/* Full-screen passes: ambient occlusion, anti-aliasing, and the mean of several samples. */
#include "render/state.h"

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
               (float[4]){look->occlusion, (float)es_occlusion_reach(renderer, look),
                          4.f * (float)look->supersample});
    filter_into(renderer, blurred, raw);
    run_filter(renderer, ES_SHADER_occlusion, 1, NULL);

    es_target_bind(&renderer->gpu, &renderer->scene, GL_RGBA8, scene->width, scene->height);
    es_texture_bind(ES_UNIT_SOURCE, blurred->texture);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_ZERO, GL_SRC_COLOR, GL_ZERO, GL_ONE);
    run_filter(renderer, ES_SHADER_occlusion, 2, NULL);
    glDisable(GL_BLEND);
}

static void filter_edges_into(es_renderer *renderer, es_target *target, const es_target *source) {
    filter_into(renderer, target, source);
    es_attach_depth(renderer->edge_mask.texture);
}

static void run_smaa(es_renderer *renderer, const es_target *source) {
    es_target *stages[] = {&renderer->edges, &renderer->weights};
    for (unsigned step = 0; step < 2; step++) {
        filter_edges_into(renderer, stages[step], step ? stages[0] : source);
        glClear(GL_COLOR_BUFFER_BIT);
        run_filter(renderer, ES_SHADER_smaa, step, NULL);
    }
    filter_edges_into(renderer, &renderer->smoothed, source);
    es_texture_bind(ES_UNIT_SECOND, renderer->weights.texture);
    run_filter(renderer, ES_SHADER_smaa, 2, NULL);
}

const es_target *es_edges_smooth(es_renderer *renderer, const es_target *source, es_antialias method) {
    if (method != ES_ANTIALIAS_FXAA && method != ES_ANTIALIAS_SMAA)
        return source;
    es_target_bind(&renderer->gpu, &renderer->edge_mask, GL_DEPTH_COMPONENT32F, source->width,
                   source->height);
    filter_edges_into(renderer, &renderer->smoothed, source);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_ALWAYS);
    run_filter(renderer, ES_SHADER_contrast, 0, NULL);
    glDepthFunc(GL_LEQUAL);
    glDepthMask(GL_FALSE);
    if (method == ES_ANTIALIAS_FXAA)
        run_filter(renderer, ES_SHADER_fxaa, 0, NULL);
    else
        run_smaa(renderer, source);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
    glDisable(GL_DEPTH_TEST);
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
