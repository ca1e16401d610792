#include "render/instances.h"

#include "core/error.h"

enum { TRIANGLES_WORTH_FLUSHING = 4000 };

static es_status check_mesh(const es_model_mesh *mesh) {
    GLint widest = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &widest);
    bool valid = mesh->vertices && mesh->indices && mesh->vertex_count > 0 && mesh->index_count > 0 &&
                 (!mesh->poses || mesh->vertex_count <= widest);
    for (int32_t index = 0; valid && index < mesh->index_count; index++)
        valid = mesh->indices[index] < mesh->vertex_count;
    return valid ? ES_OK : es_fail(ES_ERROR_VALUE, "a model's mesh is empty, too large or badly indexed");
}

static es_status check_model(const es_instances *all, int32_t slot, const es_render_model *model) {
    if (slot < 0 || slot >= ES_MODEL_LIMIT || all->batches[slot].loaded)
        return es_fail(ES_ERROR_VALUE, "model slot %d is taken or does not exist", slot);
    for (int band = 0; band < ES_MESH_BANDS; band++)
        ES_TRY(check_mesh(&model->meshes[band]));
    bool valid = model->size > 0 && model->keyframes > 0 && model->keyframes <= 128;
    for (int clip = 0; clip < ES_CLIP_COUNT; clip++)
        valid = valid && model->clip_seconds[clip] > 0;
    return valid ? ES_OK : es_fail(ES_ERROR_VALUE, "a model needs a size, keyframes and clips that last");
}

static es_device_mesh upload_mesh(const es_model_mesh *mesh, int32_t keyframes) {
    es_device_mesh made = {.index_count = mesh->index_count};
    const size_t stride = sizeof(es_model_vertex);
    glGenVertexArrays(1, &made.vertex_array);
    glBindVertexArray(made.vertex_array);
    glGenBuffers(2, made.buffers);
    glBindBuffer(GL_ARRAY_BUFFER, made.buffers[0]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertex_count * stride), mesh->vertices, GL_STATIC_DRAW);
    es_attribute(0, 3, GL_FLOAT, stride, offsetof(es_model_vertex, position), 0);
    es_attribute(1, 3, GL_FLOAT, stride, offsetof(es_model_vertex, normal), 0);
    es_attribute(2, 2, GL_FLOAT, stride, offsetof(es_model_vertex, sway), 0);
    es_attribute(3, 4, GL_UNSIGNED_BYTE, stride, offsetof(es_model_vertex, color), 0);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, made.buffers[1]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, mesh->index_count * (GLsizeiptr)sizeof(uint16_t), mesh->indices,
                 GL_STATIC_DRAW);
    if (mesh->poses) /* a column a vertex, a row a keyframe */
        made.poses = es_texture_create(GL_RGBA32F, mesh->vertex_count, ES_CLIP_COUNT * keyframes, GL_NEAREST,
                                       mesh->poses);
    return made;
}

es_status es_instances_load_model(es_instances *all, int32_t slot, const es_render_model *model) {
    ES_TRY(check_model(all, slot, model));
    es_batch *batch = &all->batches[slot];
    batch->shape = *model;
    batch->loaded = true;
    for (int32_t vertex = 0; vertex < model->meshes[0].vertex_count; vertex++)
        batch->sways |= model->meshes[0].vertices[vertex].sway != 0;
    for (int band = 0; band < ES_MESH_BANDS; band++) {
        batch->meshes[band] = upload_mesh(&model->meshes[band], model->keyframes);
        batch->shape.meshes[band] = (es_model_mesh){0};
    }
    glGenBuffers(ES_PILES, batch->instance_buffers);
    return ES_OK;
}

void es_instances_free(es_instances *all) {
    for (int32_t slot = 0; slot < ES_MODEL_LIMIT; slot++)
        for (int pile = 0; pile < ES_PILES; pile++)
            free(all->batches[slot].instances[pile].items);
    free(all->dots.items);
}

void es_instances_clear(es_instances *all) {
    for (int32_t slot = 0; slot < ES_MODEL_LIMIT; slot++)
        for (int pile = 0; pile < ES_PILES; pile++)
            all->batches[slot].instances[pile].count = 0;
    all->dots.count = 0;
    all->out_of_memory = false;
}

bool es_instances_sway(const es_instances *all) {
    for (const es_batch *batch = all->batches; batch < all->batches + ES_MODEL_LIMIT; batch++)
        if (batch->sways &&
            (batch->instances[0].count || batch->instances[1].count || batch->instances[ES_VEILED].count))
            return true;
    return false;
}

static int farther_first(const void *one, const void *other) {
    float own = v3_length(((const es_instance *)one)->position);
    float others = v3_length(((const es_instance *)other)->position);
    return (own < others) - (own > others);
}

void es_instances_upload(es_instances *all) {
    for (es_batch *batch = all->batches; batch < all->batches + ES_MODEL_LIMIT; batch++)
        for (int pile = 0; pile < ES_PILES; pile++) {
            es_pile *instances = &batch->instances[pile];
            if (!instances->count)
                continue;
            if (pile == ES_VEILED)
                qsort(instances->items, instances->count, sizeof(es_instance), farther_first);
            glBindBuffer(GL_ARRAY_BUFFER, batch->instance_buffers[pile]);
            glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instances->count * sizeof(es_instance)),
                         instances->items, GL_STREAM_DRAW);
        }
}

static void bind_instances(GLuint buffer, size_t first) {
    const size_t stride = sizeof(es_instance), start = first * stride;
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    es_attribute(4, 4, GL_FLOAT, stride, start + offsetof(es_instance, position), 1);
    es_attribute(5, 4, GL_FLOAT, stride, start + offsetof(es_instance, heading_x), 1);
    es_attribute(6, 4, GL_FLOAT, stride, start + offsetof(es_instance, keyframes), 1);
    es_attribute(7, 4, GL_UNSIGNED_BYTE, stride, start + offsetof(es_instance, color), 1);
    es_attribute(8, 1, GL_UNSIGNED_INT, stride, start + offsetof(es_instance, pick), 1);
}

static void draw_some(const es_batch *batch, es_gpu *gpu, const es_look *look, es_draw_pass pass, int pile,
                      size_t first, size_t count) {
    int band = pile == ES_VEILED ? 0 : pile;
    const es_device_mesh *mesh = &batch->meshes[band];
    bool colored = pass == ES_PASS_COLOR;
    es_variant variant = {.pass = pass,
                          .step = band,
                          .shadows = colored && look->shadows,
                          .textured = colored && look->textures && band < 2 && batch->shape.grain > 0,
                          .moving = look->animate && mesh->poses && band < 2};
    if (!es_gpu_use(gpu, ES_SHADER_model, variant))
        return;
    es_gpu_arguments(gpu, 1,
                     (float[4]){batch->shape.size, batch->shape.grain, (float)batch->shape.keyframes});
    es_texture_bind(ES_UNIT_SOURCE, mesh->poses);
    if (batch->shape.two_sided)
        glDisable(GL_CULL_FACE);
    glBindVertexArray(mesh->vertex_array);
    bind_instances(batch->instance_buffers[pile], first);
    glDrawElementsInstanced(GL_TRIANGLES, mesh->index_count, GL_UNSIGNED_SHORT, NULL, (GLsizei)count);
    es_gpu_count_draw(gpu, (int64_t)count * mesh->index_count / 3);
    glEnable(GL_CULL_FACE);
    /* A software driver's threads then fill these triangles while this one prepares the next. */
    if (count * mesh->index_count / 3 > TRIANGLES_WORTH_FLUSHING)
        glFlush();
}

void es_instances_draw(const es_instances *all, es_gpu *gpu, const es_look *look, es_draw_pass pass,
                       int first_pile, int last_pile) {
    for (int pile = first_pile; pile <= last_pile; pile++)
        for (const es_batch *batch = all->batches; batch < all->batches + ES_MODEL_LIMIT; batch++) {
            bool wanted = pass == ES_PASS_SHADOW    ? batch->shape.casts_shadow
                          : pass == ES_PASS_OUTLINE ? batch->shape.outlined
                                                    : true;
            if (wanted && batch->instances[pile].count)
                draw_some(batch, gpu, look, pass, pile, 0, batch->instances[pile].count);
        }
}

/* Depth first, so that only its nearest surface is blended in. */
static void draw_see_through(const es_batch *batch, es_gpu *gpu, const es_look *look, size_t index) {
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    draw_some(batch, gpu, look, ES_PASS_COLOR, ES_VEILED, index, 1);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    draw_some(batch, gpu, look, ES_PASS_COLOR, ES_VEILED, index, 1);
    if (look->outline_pixels > 0 && batch->shape.outlined) {
        glCullFace(GL_FRONT);
        draw_some(batch, gpu, look, ES_PASS_OUTLINE, ES_VEILED, index, 1);
        glCullFace(GL_BACK);
    }
}

void es_instances_draw_veiled(const es_instances *all, es_gpu *gpu, const es_look *look) {
    size_t done[ES_MODEL_LIMIT] = {0};
    for (;;) {
        const es_instance *farthest = NULL;
        int32_t chosen = 0;
        for (int32_t slot = 0; slot < ES_MODEL_LIMIT; slot++) {
            const es_pile *pile = &all->batches[slot].instances[ES_VEILED];
            if (done[slot] < pile->count &&
                (!farthest || farther_first(&pile->items[done[slot]], farthest) < 0)) {
                farthest = &pile->items[done[slot]];
                chosen = slot;
            }
        }
        if (!farthest)
            return;
        if (farthest->veil < 1)
            draw_see_through(&all->batches[chosen], gpu, look, done[chosen]);
        done[chosen]++;
    }
}
