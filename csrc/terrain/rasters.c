/* What generated and imported landscapes share: boulders, trees and the slope limit. */
#include "terrain/rasters.h"

#include "core/machine.h"
#include "core/random.h"
#include "terrain/noise.h"

enum { MAX_SIDE = 32768, SCATTER = 100, WOODS };
#define WOOD_SIZE 110.0 /* m */

es_status es_rasters_check(const es_rasters *rasters) {
    if (!rasters->height || !rasters->ground || !rasters->cover)
        return es_fail(ES_ERROR_VALUE, "a raster is missing");
    if (rasters->columns < 1 || rasters->rows < 1 || rasters->columns > MAX_SIDE || rasters->rows > MAX_SIDE)
        return es_fail(ES_ERROR_VALUE, "a raster must have 1 to %d cells a side, not %d by %d", MAX_SIDE,
                       rasters->columns, rasters->rows);
    if (!(rasters->cell_size >= 0.01f && rasters->cell_size <= 1e5f))
        return es_fail(ES_ERROR_VALUE, "cells must be 0.01 to 100000 m wide, not %g", rasters->cell_size);
    return ES_OK;
}

typedef struct {
    const es_rasters *rasters;
    const es_landscape *landscape;
} scattering;

/* Trees gather in woods: from almost none to 3 times their mean density. */
static float woodedness(const es_landscape *landscape, double x, double y) {
    float noise = es_fbm(es_key(landscape->seed, WOODS), x / WOOD_SIZE, y / WOOD_SIZE, 2);
    return es_clamp(0.5f + 6 * noise, 0.06f, 3);
}

static void scatter_part(void *context, int part, int parts) {
    const es_rasters r = *((scattering *)context)->rasters;
    const es_landscape *landscape = ((scattering *)context)->landscape;
    float hectares = r.cell_size * r.cell_size / 1e4f;
    float boulders = landscape->boulders * hectares, trees = landscape->trees * hectares;
    es_range rows = es_share(r.rows, part, parts);
    for (int32_t row = rows.begin; row < rows.end; row++) {
        es_random random = {es_key(es_key(landscape->seed, SCATTER), row)};
        for (int32_t column = 0, cell = row * r.columns; column < r.columns; column++, cell++) {
            float draw = es_uniform(&random);
            if (draw >= boulders + 3 * trees || !es_ground_walkable(r.ground[cell]) || r.cover[cell])
                continue;
            if (draw < boulders) {
                if (landscape->boulders_block)
                    r.ground[cell] = ES_GROUND_BLOCKED;
                r.cover[cell] = ES_COVER_BOULDER;
            } else if (r.ground[cell] == ES_GROUND_GRASS &&
                       draw <
                           boulders + trees * woodedness(landscape, column * r.cell_size, row * r.cell_size))
                r.cover[cell] = ES_COVER_TREE;
        }
    }
}

es_status es_rasters_scatter(const es_rasters *rasters, const es_landscape *landscape, int32_t threads) {
    ES_TRY(es_rasters_check(rasters));
    es_parallel(es_usable_threads(threads), scatter_part, &(scattering){rasters, landscape});
    return ES_OK;
}

/* The rise a metre between a cell's two neighbours; one-sided at an edge of the raster or of its data. */
static float gradient(const es_rasters *r, int32_t cell, int32_t stride, bool has_before, bool has_after) {
    int before = has_before && r->cover[cell - stride] != ES_COVER_NODATA;
    int after = has_after && r->cover[cell + stride] != ES_COVER_NODATA;
    float rise = r->height[cell + after * stride] - r->height[cell - before * stride];
    return before + after ? rise / ((float)(before + after) * r->cell_size) : 0;
}

es_status es_rasters_block_slopes(const es_rasters *r, float degrees) {
    ES_TRY(es_rasters_check(r));
    if (!(degrees >= 0 && degrees <= 90))
        return es_fail(ES_ERROR_VALUE, "world.slope_limit must be from 0 to 90 degrees, not %g", degrees);
    es_vec limit = es_direction(degrees * ES_DEGREE);
    for (int32_t row = 0, cell = 0; row < r->rows; row++)
        for (int32_t column = 0; column < r->columns; column++, cell++) {
            es_vec slope = {gradient(r, cell, 1, column > 0, column + 1 < r->columns),
                            gradient(r, cell, r->columns, row > 0, row + 1 < r->rows)};
            if (es_ground_walkable(r->ground[cell]) &&
                es_length2(slope) * limit.x * limit.x > limit.y * limit.y)
                r->ground[cell] = ES_GROUND_BLOCKED;
        }
    return ES_OK;
}
