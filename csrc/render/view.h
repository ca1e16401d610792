/* What a camera sees. Positions here are relative to the eye, which keeps floats exact far from the origin.
 */
#ifndef ES_RENDER_VIEW_H
#define ES_RENDER_VIEW_H

#include "render/support.h"
#include "rendering.h"

typedef struct {
    es_v3 low, high;
} es_bounds;

typedef struct {
    double eye[3];
    es_v3 right, up, forward;
    float half_width, half_height, near, far, focus;
    float pixel_scale; /* pixels that a metre spans: at a distance of 1, or anywhere if orthographic */
    bool orthographic, clear_view;
    es_v3 normals[5]; /* of the sides and the near plane, pointing in */
    float offsets[5];
} es_frustum;

/* A part of the picture, in its normalised coordinates from -1 to 1. */
typedef struct {
    float center_x, center_y, half_width, half_height;
} es_window;

/* `world` is in world coordinates; `clearance` is the eye's height over the ground. */
es_frustum es_frustum_make(const es_camera *camera, int32_t width, int32_t height, es_bounds world,
                           float clearance);
void es_frustum_matrix(const es_frustum *view, es_window window, float matrix[16]);
bool es_frustum_sees_box(const es_frustum *view, es_bounds box);
/* Pixels that a metre spans at the nearest point of the box. */
float es_frustum_box_scale(const es_frustum *view, es_bounds box);

static inline es_v3 es_frustum_relative(const es_frustum *view, double x, double y, double z) {
    return (es_v3){(float)(x - view->eye[0]), (float)(y - view->eye[1]), (float)(z - view->eye[2])};
}

static inline bool es_frustum_sees(const es_frustum *view, es_v3 center, float radius) {
    for (int side = 0; side < 5; side++)
        if (!(v3_dot(view->normals[side], center) + view->offsets[side] >= -radius))
            return false;
    return true;
}

/* By distance, not depth, so that turning the camera changes no LOD. */
static inline float es_frustum_scale(const es_frustum *view, es_v3 point) {
    return view->orthographic ? view->pixel_scale : view->pixel_scale / es_max(v3_length(point), 1e-3f);
}

#endif
