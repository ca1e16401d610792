#include "render/terrain_mesh.h"

#include "core/error.h"
#include "terrain/rays.h"

enum { FAN_OUT = 1 << ES_CHUNK_LODS };

/* A mesh will do if its quads are this small on screen, or if they are fairly small and this true. */
static const float TINY_QUAD_PIXELS = 5, LARGEST_QUAD_PIXELS = 40, ERROR_PIXELS = 0.5f;

static const es_chunk_summary UNSURVEYED = {
    .low = INFINITY, .high = -INFINITY, .error = {-1, -1, -1}, .grass_only = true};

static es_chunk_summary survey_cells(const es_rasters *rasters, int32_t column, int32_t row) {
    es_chunk_summary summary = UNSURVEYED;
    int32_t west = column * ES_CHUNK_STEPS, south = row * ES_CHUNK_STEPS;
    float steepest = 0;
    /* Two cells more on each side: the mesh and the shoreline reach that far. */
    for (int32_t y = south - 2; y <= es_min_int(south + ES_CHUNK_STEPS + 1, rasters->rows); y++)
        for (int32_t x = west - 2; x <= es_min_int(west + ES_CHUNK_STEPS + 1, rasters->columns); x++) {
            float height = es_surface_cell(rasters, x, y);
            float east = es_surface_cell(rasters, x + 1, y) - height;
            float north = es_surface_cell(rasters, x, y + 1) - height;
            summary.low = es_min(summary.low, height);
            summary.high = es_max(summary.high, isnan(height) ? INFINITY : height);
            steepest = es_max(steepest, east * east + north * north);
            size_t cell = (size_t)clampi(y, 0, rasters->rows - 1) * rasters->columns +
                          (size_t)clampi(x, 0, rasters->columns - 1);
            summary.water |= rasters->ground[cell] == ES_GROUND_WATER;
            summary.grass_only &=
                rasters->ground[cell] == ES_GROUND_GRASS || rasters->cover[cell] == ES_COVER_BOULDER;
            summary.covered +=
                rasters->cover[cell] == ES_COVER_TREE || rasters->cover[cell] == ES_COVER_BOULDER;
        }
    summary.steepest = sqrtf(steepest) / rasters->cell_size;
    return summary;
}

static bool child_of(const es_terrain_mesh *land, es_chunk parent, int index, es_chunk *child) {
    *child = (es_chunk){parent.tier - 1, parent.column * FAN_OUT + index % FAN_OUT,
                        parent.row * FAN_OUT + index / FAN_OUT, 0};
    return child->column < land->tiers[child->tier].columns && child->row < land->tiers[child->tier].rows;
}

static es_chunk_summary survey_children(const es_terrain_mesh *land, es_chunk parent) {
    es_chunk_summary summary = UNSURVEYED;
    for (int index = 0; index < FAN_OUT * FAN_OUT; index++) {
        es_chunk child;
        if (!child_of(land, parent, index, &child))
            continue;
        const es_chunk_summary *part = es_terrain_mesh_summary(land, child);
        summary.low = es_min(summary.low, part->low);
        summary.high = es_max(summary.high, part->high);
        summary.steepest = es_max(summary.steepest, part->steepest);
        summary.water |= part->water;
        summary.grass_only &= part->grass_only;
    }
    return summary;
}

static void free_tiers(es_terrain_mesh *land) {
    while (land->tier_count)
        free(land->tiers[--land->tier_count].chunks);
}

static es_status add_tier(es_terrain_mesh *land) {
    es_chunk chunk = {.tier = land->tier_count};
    int32_t columns = land->rasters.columns / es_chunk_span(chunk) + 1;
    int32_t rows = land->rasters.rows / es_chunk_span(chunk) + 1;
    es_chunk_summary *chunks = calloc((size_t)columns * rows, sizeof *chunks);
    if (!chunks)
        return es_fail(ES_ERROR_MEMORY, "no memory for %d x %d chunks of terrain", columns, rows);
    land->tiers[chunk.tier].columns = columns;
    land->tiers[chunk.tier].rows = rows;
    land->tiers[land->tier_count++].chunks = chunks;
    for (chunk.row = 0; chunk.row < rows; chunk.row++)
        for (chunk.column = 0; chunk.column < columns; chunk.column++)
            *chunks++ = chunk.tier ? survey_children(land, chunk)
                                   : survey_cells(&land->rasters, chunk.column, chunk.row);
    return ES_OK;
}

static es_status add_tiers(es_terrain_mesh *land) {
    do
        ES_TRY(add_tier(land));
    while (land->tiers[land->tier_count - 1].columns > 1 || land->tiers[land->tier_count - 1].rows > 1);
    const es_chunk_summary *whole = land->tiers[land->tier_count - 1].chunks;
    if (!isfinite(whole->high - whole->low))
        return es_fail(ES_ERROR_VALUE, "the terrain's heights must be finite");
    land->low = whole->low;
    land->high = es_max(whole->high, whole->low + 1);
    float side = sqrtf((float)land->rasters.columns * (float)land->rasters.rows) * land->rasters.cell_size;
    land->base = land->low - 0.022f * side - 0.5f;
    return ES_OK;
}

es_status es_terrain_mesh_survey(es_terrain_mesh *land, const es_rasters *rasters) {
    const int32_t longest = 1 << 22; /* keeps cell numbers exact in a float */
    free_tiers(land);
    if (rasters->columns < 1 || rasters->rows < 1 || rasters->columns > longest || rasters->rows > longest ||
        !(rasters->cell_size > 0) || !rasters->height || !rasters->ground || !rasters->cover)
        return es_fail(ES_ERROR_VALUE, "cannot draw a terrain of %d x %d cells of %g m", rasters->columns,
                       rasters->rows, rasters->cell_size);
    land->rasters = *rasters;
    es_status status = add_tiers(land);
    if (status != ES_OK)
        free_tiers(land);
    return status;
}

void es_terrain_mesh_free(es_terrain_mesh *land) {
    free_tiers(land);
    free(land->chosen.items);
    for (size_t place = 0; place < land->cache.count; place++)
        free(land->cache.items[place].quad_kinds);
    free(land->cache.items);
}

es_bounds es_terrain_mesh_chunk_box(const es_terrain_mesh *land, const es_frustum *view, es_chunk chunk) {
    const es_chunk_summary *summary = es_terrain_mesh_summary(land, chunk);
    int32_t span = es_chunk_span(chunk), west = chunk.column * span, south = chunk.row * span;
    double cell = land->rasters.cell_size;
    return (es_bounds){es_frustum_relative(view, (west - 1) * cell, (south - 1) * cell, summary->low),
                       es_frustum_relative(view, es_min_int(west + span, land->rasters.columns) * cell,
                                           es_min_int(south + span, land->rasters.rows) * cell,
                                           summary->high)};
}

static bool is_fine_enough(const es_terrain_mesh *land, es_chunk chunk, float scale) {
    float quad_pixels = (float)es_chunk_stride(chunk) * land->rasters.cell_size * scale;
    if (quad_pixels <= TINY_QUAD_PIXELS || quad_pixels > LARGEST_QUAD_PIXELS)
        return quad_pixels <= TINY_QUAD_PIXELS;
    float *error = &es_terrain_mesh_summary(land, chunk)->error[chunk.lod];
    if (*error < 0)
        *error = es_chunk_error(&land->rasters, chunk);
    return *error * scale <= ERROR_PIXELS;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are tiers */
static bool choose_within(es_terrain_mesh *land, const es_frustum *view, const es_look *look,
                          float shadow_reach, es_chunk chunk) {
    const es_chunk_summary *summary = es_terrain_mesh_summary(land, chunk);
    es_bounds box = es_terrain_mesh_chunk_box(land, view, chunk), with_sides = box;
    if (es_terrain_mesh_is_border(land, chunk))
        with_sides.low.z = (float)(land->base - view->eye[2]);
    float distance = hypotf(es_clamp(0, box.low.x, box.high.x), es_clamp(0, box.low.y, box.high.y));
    /* Only a slope that faces away from the sun can begin a shadow. */
    bool casts = look->shadows && distance < shadow_reach &&
                 summary->steepest * hypotf(look->sun[0], look->sun[1]) > look->sun[2];
    bool visible = es_frustum_sees_box(view, with_sides);
    if (!visible && !casts)
        return true;
    float scale = es_frustum_box_scale(view, box);
    chunk.lod = look->lod ? ES_CHUNK_LODS - 1 : -1;
    while (chunk.lod >= 0 && !is_fine_enough(land, chunk, scale * look->detail))
        chunk.lod--;
    if (chunk.lod < 0 && chunk.tier > 0) {
        es_chunk child;
        for (int index = 0; index < FAN_OUT * FAN_OUT; index++)
            if (child_of(land, chunk, index, &child) && !choose_within(land, view, look, shadow_reach, child))
                return false;
        return true;
    }
    chunk.lod = chunk.lod < 0 ? 0 : chunk.lod;
    land->ripples |= visible && summary->water && scale > ES_RIPPLE_PIXELS;
    return ES_PUSH(land->chosen, (es_chosen_chunk){chunk, scale, distance, visible, casts});
}

static int by_distance(const void *first, const void *second) {
    const es_chosen_chunk *a = first, *b = second;
    return ES_ORDER(a->distance, b->distance);
}

bool es_terrain_mesh_choose(es_terrain_mesh *land, const es_frustum *view, const es_look *look,
                            float shadow_reach) {
    land->chosen.count = 0;
    land->ripples = false;
    if (!choose_within(land, view, look, shadow_reach, (es_chunk){.tier = land->tier_count - 1}))
        return false;
    ES_SORT(land->chosen, by_distance);
    return true;
}
