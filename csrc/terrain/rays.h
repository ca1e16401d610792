/* The surface that rays hit and that the renderer draws. */
#ifndef ES_RAYS_H
#define ES_RAYS_H

#include "ray_casting.h"

/* At a cell's centre; cells past the edge repeat the edge. */
static inline float es_surface_cell(const es_rasters *rasters, int32_t column, int32_t row) {
    column = column < 0 ? 0 : column >= rasters->columns ? rasters->columns - 1 : column;
    row = row < 0 ? 0 : row >= rasters->rows ? rasters->rows - 1 : row;
    size_t cell = (size_t)row * (size_t)rasters->columns + (size_t)column;
    float height = rasters->height[cell];
    return height < rasters->water_level && rasters->ground[cell] == ES_GROUND_WATER ? rasters->water_level
                                                                                     : height;
}

/* Bilinear between cell centres, and level beyond the outermost. */
static inline double es_surface_at(const es_rasters *rasters, double x, double y) {
    double u = x / rasters->cell_size + 0.5, v = y / rasters->cell_size + 0.5;
    u = u > 0 ? (u < rasters->columns ? u : rasters->columns) : 0;
    v = v > 0 ? (v < rasters->rows ? v : rasters->rows) : 0;
    int32_t east = (int32_t)u, north = (int32_t)v;
    u -= east;
    v -= north;
    double below = es_surface_cell(rasters, east - 1, north - 1) * (1 - u) +
                   es_surface_cell(rasters, east, north - 1) * u;
    double above =
        es_surface_cell(rasters, east - 1, north) * (1 - u) + es_surface_cell(rasters, east, north) * u;
    return below * (1 - v) + above * v;
}

#endif
