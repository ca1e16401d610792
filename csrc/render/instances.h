/* Models on the device, and the instances of each that a picture shows, sorted by band. */
#ifndef ES_RENDER_INSTANCES_H
#define ES_RENDER_INSTANCES_H

#include "render/gpu.h"
#include "render/terrain_mesh.h"

/* A model has a pile of instances for each band with a mesh, and one for those that are see-through. */
enum { ES_MESH_BANDS = 3, ES_FAR_BAND = 3, ES_VEILED = 3, ES_PILES = 4 };

typedef struct {
    es_v3 position;
    float scale;
    float heading_x, heading_y, climb, stock; /* climb: rise over run */
    float keyframes[2], share; /* places among the pose texture's rows, and how much the second counts */
    float veil;                /* from 0 for solid to 1 for unseen */
    uint8_t color[4];          /* alpha: how far it covers the model's own markings */
    uint32_t pick;             /* 1 + its row, or 0 for scenery */
} es_instance;

typedef ES_LIST(es_instance) es_pile;

typedef struct {
    es_v3 position;
    uint8_t color[4];
    uint32_t pick;
    uint8_t percent; /* of the look's dot_pixels */
} es_dot;

typedef struct {
    GLuint vertex_array, buffers[2], poses;
    int32_t index_count;
} es_device_mesh;

typedef struct {
    es_render_model shape; /* without its arrays */
    bool loaded, sways;
    es_device_mesh meshes[ES_MESH_BANDS];
    es_pile instances[ES_PILES];
    GLuint instance_buffers[ES_PILES];
} es_batch;

typedef struct {
    es_batch batches[ES_MODEL_LIMIT];
    ES_LIST(es_dot) dots;
    bool out_of_memory;
} es_instances;

es_status es_instances_load_model(es_instances *all, int32_t slot, const es_render_model *model);
void es_instances_free(es_instances *all);
void es_instances_clear(es_instances *all);
void es_instances_upload(es_instances *all);

void es_instances_draw(const es_instances *all, es_gpu *gpu, const es_look *look, es_draw_pass pass,
                       int first_pile, int last_pile);
/* One by one and the farthest first, so that a faded tree cuts no hole into those behind it. */
void es_instances_draw_veiled(const es_instances *all, es_gpu *gpu, const es_look *look);
/* Whether the wind moves any of them. */
bool es_instances_sway(const es_instances *all);

es_status es_instances_add_crowds(es_instances *all, const es_scene *scene, const es_frustum *view,
                                  const es_terrain_mesh *land, es_render_stats *stats);
void es_instances_add_scenery(es_instances *all, const es_look *look, const es_frustum *view,
                              const es_terrain_mesh *land, es_render_stats *stats);

/* The band of a model that spans this many pixels. */
static inline int es_batch_band(const es_batch *batch, const es_look *look, float pixels) {
    int band = 0;
    while (band < ES_FAR_BAND && pixels * look->detail < batch->shape.band_pixels[band])
        band++;
    return look->lod || band == ES_FAR_BAND ? band : 0;
}

/* How far outside the picture a thing of this size can stand and still show, or its shadow. */
static inline float es_reach_of(const es_look *look, float size) {
    return size * (look->shadows ? 1 / es_max(look->sun[2], 0.25f) + 0.3f : 1.2f);
}

static inline void es_instances_push(es_instances *all, int32_t slot, int pile, const es_instance *instance) {
    all->out_of_memory |= !ES_PUSH(all->batches[slot].instances[pile], *instance);
}

#endif
