/* The exported functions of the renderer. Like ecosim.h, it holds plain declarations only. */
#ifndef ECOSIM_RENDERING_H
#define ECOSIM_RENDERING_H

#include "ecosim.h"

#pragma GCC visibility push(default)

/* ---- Models ---- */

typedef enum {
    ES_CLIP_IDLE,
    ES_CLIP_WALK,
    ES_CLIP_RUN,
    ES_CLIP_EAT,
    ES_CLIP_ATTACK,
    ES_CLIP_DIE,
    ES_CLIP_FLY,
    ES_CLIP_COUNT,
} es_clip;

/* The first model slots hold what the renderer scatters by itself. */
typedef enum {
    ES_MODEL_CONIFER,
    ES_MODEL_BROADLEAF,
    ES_MODEL_BOULDER,
    ES_MODEL_GRASS,
    ES_MODEL_WILDFLOWER,
    ES_MODEL_SCENERY_COUNT,
    ES_MODEL_LIMIT = 32,
} es_model_slot;

typedef struct {
    float position[3], normal[3]; /* x forward, z up, in metres from the point on the ground */
    float sway;                   /* metres that a wind of strength 1 moves it */
    float stock;                  /* shown only on instances whose stock is at least this */
    uint8_t color[4];             /* alpha: how far the instance's colour tints it */
} es_model_vertex;

typedef struct {
    int32_t vertex_count, index_count;
    const es_model_vertex *vertices;
    const uint16_t *indices;
    const float *poses; /* ES_CLIP_COUNT x keyframes x vertex_count x (position, packed normal), or NULL */
} es_model_mesh;

typedef struct {
    es_model_mesh meshes[3]; /* finest first */
    float band_pixels[3];    /* the least size on screen of each band */
    float size;              /* the longest extent, in metres */
    float grain;             /* repeats of the detail texture in a metre */
    int32_t keyframes;
    float clip_seconds[ES_CLIP_COUNT];
    bool outlined, casts_shadow, two_sided, leans; /* leans: pitches with the slope */
} es_render_model;

/* ---- Scenes ---- */

enum { ES_SMALL_DOT_PERCENT = 60 };

typedef struct {
    int32_t model;
    uint8_t color[4], dot_color[4];
    bool small_dot; /* ES_SMALL_DOT_PERCENT as wide as the others */
    bool on_ground; /* it leans with the slope even if its crowd has z */
} es_crowd_kind;

/* The rows of one table. Every column but id, x and y may be NULL. */
typedef struct {
    int64_t count;
    const int64_t *id;
    const float *x, *y, *z, *heading_x, *heading_y, *scale, *stock;
    const float *clip_time; /* seconds into a clip that plays once */
    const uint8_t *kind, *clip;
    const uint8_t *paint; /* RGBA a row: covers the body and the dot */
    const es_crowd_kind *kinds;
    int32_t kind_count;
    bool dots; /* whether the farthest band is drawn as dots */
} es_crowd;

typedef struct {
    float from[3], to[3];
    uint8_t color[4];
} es_trail_segment;

typedef struct {
    double eye[3], right[3], up[3], forward[3];
    double focus;       /* the distance to what it looks at */
    double half_height; /* of the picture: in metres if orthographic, else at a distance of 1 */
    bool orthographic;
    bool clear_view; /* whether trees before what it looks at turn see-through */
} es_camera;

typedef enum { ES_ANTIALIAS_NONE, ES_ANTIALIAS_FXAA, ES_ANTIALIAS_SMAA, ES_ANTIALIAS_TAA } es_antialias;

typedef struct {
    int32_t antialias, supersample;
    float sun[3];        /* towards it */
    float background[4]; /* alpha 0 for the sky */
    float wind_strength, wind_direction[2], wind_wavelength, wind_speed;
    float outline_pixels, dot_pixels, trail_pixels;
    float occlusion, haze, detail;
    bool toon, shadows, textures, scenery, grass, wildflowers, animate, lod, show_bands;
} es_look;

typedef struct {
    double time;
    es_camera camera;
    es_look look;
    const es_crowd *crowds;
    int32_t crowd_count;
    int64_t hidden_id; /* whose eyes the camera looks through, or -1 */
    const es_trail_segment *trails;
    int64_t trail_count;
} es_scene;

/* ---- Renderer: any thread may use one, but only one thread at a time ---- */

typedef struct es_renderer es_renderer;

typedef struct {
    int32_t width, height;
    int32_t device;        /* -1 for the first that works, hardware before software */
    int32_t tile_size;     /* the largest side of a render target */
    int64_t terrain_bytes; /* chunks are evicted beyond this */
} es_renderer_options;

/* What the last picture took. */
typedef struct {
    int64_t draw_calls, triangles, tiles;
    int64_t bands[4];  /* rows of the tables in view, by band */
    int64_t scenery;   /* instances */
    int64_t chunks[3]; /* in view, by LOD */
    int64_t chunks_meshed, terrain_bytes, terrain_vertices, terrain_vertex_bytes;
    bool reused; /* whether only dots and trails were drawn anew */
} es_render_stats;

es_status es_render_device_count(int32_t *count);
es_status es_render_device_name(int32_t device, char *name, size_t size);

es_status es_renderer_create(const es_renderer_options *options, es_renderer **renderer);
void es_renderer_destroy(es_renderer *renderer);
const char *es_renderer_device(const es_renderer *renderer);
const es_render_stats *es_renderer_stats(const es_renderer *renderer);

/* The tiling detail texture: grass, sand, rock and ripples in its four channels. */
es_status es_renderer_set_texture(es_renderer *renderer, int32_t size, const uint8_t *rgba);
es_status es_renderer_set_model(es_renderer *renderer, int32_t slot, const es_render_model *model);
/* The rasters' arrays must stay alive and unchanged until the next call. */
es_status es_renderer_set_terrain(es_renderer *renderer, const es_rasters *rasters);

/* Pictures have their top row first. */
es_status es_renderer_draw(es_renderer *renderer, const es_scene *scene, uint8_t *rgb);
/* Two words a pixel: 1 + the row, counted through all crowds, or 0; and the bits of the float depth. */
es_status es_renderer_draw_ids(es_renderer *renderer, const es_scene *scene, uint32_t *words);

#pragma GCC visibility pop

#endif
