/* The exported functions of the renderer. Like ecosim.h, it holds plain declarations only. */
#ifndef ECOSIM_RENDERING_H
#define ECOSIM_RENDERING_H

#include "crowds.h"

#pragma GCC visibility push(default)

/* ---- Scenes ---- */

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

enum { ES_DRAPE_LIMIT = 3 };

/* A picture that lies on the terrain. */
typedef struct {
    int32_t columns, rows;
    const uint8_t *texels;             /* RGBA, multiplied by alpha, southern row first */
    double west, south, width, height; /* of its outer edges, in metres */
    bool is_ground;                    /* it has the ground's grain, and water that is near lies over it */
    bool smooth;                       /* whether neighbouring texels run into each other */
} es_drape;

typedef struct {
    int32_t antialias, supersample;
    int32_t drapes;      /* how many of the renderer's drapes show; the first is the lowest */
    float exaggeration;  /* by which the terrain's heights have been multiplied */
    float sun[3];        /* towards it */
    float background[4]; /* alpha 0 for the sky */
    float wind_strength, wind_direction[2], wind_wavelength, wind_speed;
    float outline_pixels, dot_pixels, trail_pixels;
    float occlusion, haze, detail;
    bool toon, shadows, textures, scenery, grass, wildflowers, animate, lod, show_bands;
    bool covered;     /* the lowest drape hides all the ground */
    bool transparent; /* there is no sky, and pictures have four channels */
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
/* The texels are copied. */
es_status es_renderer_set_drape(es_renderer *renderer, int32_t slot, const es_drape *drape);

/* Pictures have their top row first. */
es_status es_renderer_draw(es_renderer *renderer, const es_scene *scene, uint8_t *pixels);
/* Two words a pixel: 1 + the row, counted through all crowds, or 0; and the bits of the float depth. */
es_status es_renderer_draw_ids(es_renderer *renderer, const es_scene *scene, uint32_t *words);

#pragma GCC visibility pop

#endif
