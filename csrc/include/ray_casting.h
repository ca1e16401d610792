/* Rays against spheres and the terrain's surface. */
#ifndef ECOSIM_RAY_CASTING_H
#define ECOSIM_RAY_CASTING_H

#include "ecosim.h"

#pragma GCC visibility push(default)

typedef enum { ES_RAY_MISS = -1, ES_RAY_TERRAIN = -2 } es_ray_outcome;

typedef struct {
    int64_t count;
    const int64_t *id;
    const float *x, *y, *radius;
    const float *z; /* of the centre; NULL, or NaN, for a sphere that rests on the surface */
} es_spheres;

typedef struct {
    int64_t count;
    const double *origins, *directions; /* count x 3; the directions have length 1 */
    const double *max_distance;
    const int64_t *ignore; /* an id that each ray passes through; may be NULL */
    bool cone;             /* Algorithm 1 of "Be a Bee" in place of the nearest hit */
    bool terrain;          /* whether the surface stops a ray */
    int32_t threads;
} es_rays;

/* Gives for each ray the row of the sphere that it hits, or an es_ray_outcome, and how far away. */
es_status es_rays_cast(const es_rays *rays, const es_spheres *spheres, const es_rasters *rasters,
                       int64_t *rows, double *distances);
/* The height of the ground, or of the water on it, interpolated between cell centres. */
void es_surface_heights(const es_rasters *rasters, int64_t count, const double *x, const double *y,
                        double *heights);

#pragma GCC visibility pop

#endif
