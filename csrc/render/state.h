/* The renderer's state, and the stages that make a picture from it. */
#ifndef ES_RENDER_STATE_H
#define ES_RENDER_STATE_H

#include "render/context.h"
#include "render/instances.h"

/* The block Frame of common.glsl, in std140 layout. */
typedef struct {
    float to_clip[16], to_light[16];
    es_v3 eye;
    float perspective;
    es_v3 forward;
    float pixel_scale;
    es_v3 sun;
    float toon;
    es_v3 ray_center;
    float near;
    es_v3 ray_right;
    float far;
    es_v3 ray_up;
    float haze;
    float background[4], cascades[2][4], wind[4];
    float target_size[2], wind_strength, ripple_phase;
    float supersample, outline_pixels, show_bands, shadow_size;
    float drape_places[ES_DRAPE_LIMIT][4], drape_facts[ES_DRAPE_LIMIT][4];
} es_frame_uniforms;

/* A square of the sun's view. */
typedef struct {
    float x, y, radius;
} es_cascade;

typedef struct {
    es_v3 right, up, toward;
    float low, high;        /* the range along `toward` */
    es_cascade cascades[2]; /* wide, then close; a radius of 0 is unused */
    float reach;            /* no caster is farther from the eye, on the level */
    int32_t size;           /* texels a side */
} es_sunlight;

/* A part of the picture in its pixels, from the bottom left, with a margin that filters may read. */
typedef struct {
    int32_t x, y, width, height, margin;
} es_tile;

/* A tile as read back, bottom row first. */
typedef struct {
    es_tile whole;
    int32_t width, height; /* without the margin */
    uint32_t *words;       /* one a pixel for colour, two for id and depth */
    const float *depths;   /* the depth buffer, with the margin */
} es_tile_pixels;

/* The world hides a distant dot or trail only from this far in front: a hill does, not the tree over it. */
#define ES_MARK_SLACK_METRES 25.f

typedef struct {
    void *bytes;
    size_t capacity;
} es_readback;

struct es_renderer {
    es_gl_context context;
    es_renderer_options options;
    es_gpu gpu;
    es_terrain_mesh land;
    es_instances instances;
    GLuint uniform_buffer, detail, fine_detail, trail_array, trail_buffer;
    es_target scene, ids, depth, shadow, occlusion[2], edge_mask, edges, weights, smoothed, sum, resolved,
        marked;
    struct {
        es_drape place; /* without its texels */
        GLuint texture;
    } drapes[ES_DRAPE_LIMIT];
    es_readback pixels, depths; /* of one tile */
    bool depths_are_read;

    /* The picture being drawn. */
    es_frustum view;
    es_sunlight sunlight;
    es_frame_uniforms uniforms;

    /* The world that `world` shows, without dots and trails; 0 if none. */
    uint64_t world_key;
    const es_target *world;
};

/* uniforms.c */
void es_uniforms_begin(es_renderer *renderer, const es_scene *scene);
/* Aims at a tile, shifted by part of a pixel, on a target with `supersample` texels a pixel. */
void es_uniforms_aim(es_renderer *renderer, es_tile tile, int32_t supersample, float shift_x, float shift_y);
void es_uniforms_upload(const es_renderer *renderer);

/* shadows.c */
es_sunlight es_sunlight_fit(const es_renderer *renderer, const es_look *look, es_bounds world);
void es_shadows_draw(es_renderer *renderer, const es_look *look);

/* filters.c: these two return the target that holds their result */
int32_t es_occlusion_reach(const es_renderer *renderer, const es_look *look); /* in texels of the scene */
void es_occlusion_apply(es_renderer *renderer, const es_look *look);
const es_target *es_edges_smooth(es_renderer *renderer, const es_target *source, es_antialias method);
/* Adds one of `samples` pictures to their mean, which is whole after the last. */
const es_target *es_samples_add(es_renderer *renderer, const es_target *source, int32_t supersample,
                                int32_t sample, int32_t samples);

/* trails.c */
void es_trails_draw(es_renderer *renderer, const es_scene *scene);

/* dots.c: false without memory */
bool es_dots_paint(const es_renderer *renderer, const es_tile_pixels *tile, float diameter,
                   es_draw_pass pass);

#endif
