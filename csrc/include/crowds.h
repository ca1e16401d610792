/* The renderer's models, and the crowds that are drawn with them. Like ecosim.h, it holds plain declarations
 * only. */
#ifndef ECOSIM_CROWDS_H
#define ECOSIM_CROWDS_H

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
    ES_CLIP_POUNCE,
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

/* ---- Crowds ---- */

typedef struct {
    int32_t model;
    uint8_t color[4], dot_color[4];
    uint8_t dot_percent; /* of the look's dot_pixels */
    bool on_ground;      /* it leans with the slope even if its crowd has z */
} es_crowd_kind;

/* Two clips, and how far a row has got in each. */
typedef struct {
    int64_t row;
    int32_t clips[2];
    float phases[2]; /* in cycles, or from 0 to 1 in a clip that plays once; NaN goes by the scene's time */
    float share;     /* of the second */
} es_stance;

/* The rows of one table. Every column but id, x and y may be NULL. */
typedef struct {
    int64_t count;
    const int64_t *id;
    const float *x, *y, *z, *heading_x, *heading_y, *scale, *stock;
    const float *clip_time; /* seconds into the clip */
    const uint8_t *kind, *clip;
    const uint8_t *paint;     /* RGBA a row: covers the body and the dot */
    const es_stance *stances; /* in order of row; they overrule `clip` */
    int64_t stance_count;
    const es_crowd_kind *kinds;
    int32_t kind_count;
    bool dots; /* whether the farthest band is drawn as dots */
} es_crowd;

#pragma GCC visibility pop

#endif
