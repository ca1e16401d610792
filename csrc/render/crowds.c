/* Turns the rows of tables into instances and dots. */
#include "render/instances.h"

#include "core/error.h"
#include "terrain/rays.h"

#include <string.h>

/* A mesh smaller than this many dots across is harder to see than a dot. */
static const float DOTS_ACROSS_SMALLEST_MESH = 2;

typedef struct {
    es_instances *all;
    const es_scene *scene;
    const es_frustum *view;
    const es_terrain_mesh *land;
    const es_crowd *crowd;
    es_render_stats *stats;
    uint32_t first_pick;
} gathering;

static void set_heading(es_instance *instance, const es_crowd *crowd, int64_t row) {
    float x = crowd->heading_x ? crowd->heading_x[row] : 0, y = crowd->heading_y ? crowd->heading_y[row] : 0;
    float length = hypotf(x, y);
    if (length > 0 && length < INFINITY) {
        instance->heading_x = x / length;
        instance->heading_y = y / length;
        return;
    }
    uint64_t bits = (uint64_t)crowd->id[row];
    float angle = 2 * ES_PI * next_unit(&bits);
    instance->heading_x = cosf(angle);
    instance->heading_y = sinf(angle);
}

static float climb_at(const es_rasters *rasters, const es_instance *instance, float x, float y, float reach) {
    float dx = instance->heading_x * reach, dy = instance->heading_y * reach;
    double rise = es_surface_at(rasters, x + dx, y + dy) - es_surface_at(rasters, x - dx, y - dy);
    return es_clamp((float)rise / (2 * reach), -1, 1);
}

/* An unknown phase comes from the time and the id, so that no picture depends on an earlier one. */
static float keyframe_of(const gathering *job, const es_render_model *shape, int64_t row, int32_t clip,
                         double phase) {
    int32_t count = shape->keyframes;
    if (clip == ES_CLIP_DIE || clip == ES_CLIP_POUNCE)
        return (float)(clip * count) + (isnan(phase) ? 1 : es_clamp((float)phase, 0, 1)) * (float)(count - 1);
    if (!isfinite(phase)) {
        uint64_t bits = ~(uint64_t)job->crowd->id[row];
        phase = job->scene->time / shape->clip_seconds[clip] + next_unit(&bits);
    }
    return (float)(clip * count) + es_min((float)((phase - floor(phase)) * count), (float)count - 1e-3f);
}

static int compare_rows(const void *row, const void *stance) {
    int64_t wanted = *(const int64_t *)row, own = ((const es_stance *)stance)->row;
    return (wanted > own) - (wanted < own);
}

static void set_keyframes(es_instance *instance, const gathering *job, const es_render_model *shape,
                          int64_t row) {
    const es_crowd *crowd = job->crowd;
    const es_stance *stance = crowd->stance_count ? bsearch(&row, crowd->stances, (size_t)crowd->stance_count,
                                                            sizeof *stance, compare_rows)
                                                  : NULL;
    if (stance) {
        for (int which = 0; which < 2; which++)
            instance->keyframes[which] =
                keyframe_of(job, shape, row, stance->clips[which], stance->phases[which]);
        instance->share = stance->share;
        return;
    }
    int32_t clip = crowd->clip ? crowd->clip[row] : ES_CLIP_IDLE;
    double phase = crowd->clip_time ? (double)crowd->clip_time[row] / shape->clip_seconds[clip] : NAN;
    instance->keyframes[0] = instance->keyframes[1] = keyframe_of(job, shape, row, clip, phase);
}

static void add_mesh(const gathering *job, int64_t row, const es_crowd_kind *kind, int band, es_v3 position) {
    const es_crowd *crowd = job->crowd;
    const es_batch *batch = &job->all->batches[kind->model];
    es_instance instance = {.position = position,
                            .scale = crowd->scale ? crowd->scale[row] : 1,
                            .stock = crowd->stock && band < 2 ? crowd->stock[row] : 0,
                            .pick = job->first_pick + (uint32_t)row};
    memcpy(instance.color, crowd->paint ? &crowd->paint[4 * row] : kind->color, 4);
    set_heading(&instance, crowd, row);
    if (batch->shape.leans && (!crowd->z || kind->on_ground))
        instance.climb = climb_at(&job->land->rasters, &instance, crowd->x[row], crowd->y[row],
                                  0.3f * batch->shape.size * instance.scale);
    if (job->scene->look.animate && batch->meshes[0].poses && band < 2)
        set_keyframes(&instance, job, &batch->shape, row);
    es_instances_push(job->all, kind->model, band, &instance);
}

static void add_dot(const gathering *job, int64_t row, const es_crowd_kind *kind, es_v3 position) {
    es_dot dot = {
        .position = position, .pick = job->first_pick + (uint32_t)row, .percent = kind->dot_percent};
    static const uint8_t band_color[4] = {204, 120, 166, 255}; /* as in common.glsl */
    const uint8_t *color = job->crowd->paint ? &job->crowd->paint[4 * row] : kind->dot_color;
    memcpy(dot.color, job->scene->look.show_bands ? band_color : color, 4);
    job->all->out_of_memory |= !ES_PUSH(job->all->dots, dot);
}

static void add_row(const gathering *job, int64_t row) {
    const es_crowd *crowd = job->crowd;
    const es_look *look = &job->scene->look;
    const es_crowd_kind *kind = &crowd->kinds[crowd->kind ? crowd->kind[row] : 0];
    const es_batch *batch = &job->all->batches[kind->model];
    float size = batch->shape.size * (crowd->scale ? crowd->scale[row] : 1), reach = es_reach_of(look, size);
    float x = crowd->x[row], y = crowd->y[row], half_terrain_mesh = (job->land->high - job->land->low) / 2;
    /* Most rows fail this first test, which spares them a read of the heights. */
    es_v3 position =
        es_frustum_relative(job->view, x, y, crowd->z ? crowd->z[row] : job->land->low + half_terrain_mesh);
    if (!(size > 0) || !es_frustum_sees(job->view, position, reach + half_terrain_mesh) ||
        crowd->id[row] == job->scene->hidden_id)
        return;
    if (!crowd->z)
        position.z = (float)(es_surface_at(&job->land->rasters, x, y) - job->view->eye[2]);
    if (!es_frustum_sees(job->view, position, reach))
        return;
    float pixels = size * es_frustum_scale(job->view, position);
    int band = es_batch_band(batch, look, pixels);
    if (crowd->dots && pixels < DOTS_ACROSS_SMALLEST_MESH * look->dot_pixels)
        band = ES_FAR_BAND;
    if (!look->lod)
        band = 0;
    job->stats->bands[band]++;
    if (band < ES_FAR_BAND)
        add_mesh(job, row, kind, band, position);
    else if (crowd->dots)
        add_dot(job, row, kind, position);
}

static uint8_t largest_code(const uint8_t *codes, int64_t count) {
    uint8_t largest = 0;
    for (int64_t row = 0; codes && row < count; row++)
        largest = codes[row] > largest ? codes[row] : largest;
    return largest;
}

static bool stances_are_known(const es_crowd *crowd) {
    bool known = crowd->stance_count == 0 || (crowd->stance_count > 0 && crowd->stances);
    for (int64_t index = 0; known && index < crowd->stance_count; index++)
        known = (uint32_t)crowd->stances[index].clips[0] < ES_CLIP_COUNT &&
                (uint32_t)crowd->stances[index].clips[1] < ES_CLIP_COUNT;
    return known;
}

static es_status check_crowd(const es_instances *all, const es_crowd *crowd) {
    if (crowd->count < 0 || (crowd->count && !(crowd->id && crowd->x && crowd->y)))
        return es_fail(ES_ERROR_VALUE, "a table to draw needs the columns id, x and y");
    if (largest_code(crowd->kind, crowd->count) >= crowd->kind_count ||
        largest_code(crowd->clip, crowd->count) >= ES_CLIP_COUNT || !stances_are_known(crowd))
        return es_fail(ES_ERROR_VALUE, "a table to draw holds an unknown species or animation");
    for (int32_t kind = 0; kind < crowd->kind_count; kind++) {
        int32_t slot = crowd->kinds[kind].model;
        if (slot < 0 || slot >= ES_MODEL_LIMIT || !all->batches[slot].loaded)
            return es_fail(ES_ERROR_VALUE, "model slot %d is empty", slot);
    }
    return ES_OK;
}

es_status es_instances_add_crowds(es_instances *all, const es_scene *scene, const es_frustum *view,
                                  const es_terrain_mesh *land, es_render_stats *stats) {
    gathering job = {all, scene, view, land, NULL, stats, 1};
    for (int32_t index = 0; index < scene->crowd_count; index++) {
        job.crowd = &scene->crowds[index];
        ES_TRY(check_crowd(all, job.crowd));
        if (job.crowd->count > INT32_MAX - (int64_t)job.first_pick)
            return es_fail(ES_ERROR_LIMIT, "cannot draw more than %d rows", INT32_MAX);
        for (int64_t row = 0; row < job.crowd->count; row++)
            add_row(&job, row);
        job.first_pick += (uint32_t)job.crowd->count;
    }
    return ES_OK;
}
