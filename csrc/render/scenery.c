/* Trees and boulders from the cover raster, and grass and wildflowers near the eye. Nothing is stored:
 * each is placed anew from a hash of where it stands. */
#include "render/instances.h"

#include "terrain/rays.h"

enum { FOR_COVER = 11, FOR_STANDS, FOR_TUFTS, FOR_MEADOWS, FOR_PETALS };

static const float TUFT_SPACING = 0.42f;    /* metres */
static const float PIXELS_A_TREE = 14;      /* a denser forest is thinned: more would only hide each other */
static const float MOST_TUFTS_ACROSS = 400; /* bounds the work in a very large picture */
static const float VEIL_METRES = 3.5f;      /* a tree that is this near the line of sight begins to fade */
static const float HANDOVER = 1.35f;  /* times a band's least size: where the next begins to take over */
static const float HIDDEN_BY = 0.45f; /* a mesh that is this much smaller lies within another */

typedef struct {
    es_instances *all;
    const es_look *look;
    const es_frustum *view;
    const es_rasters *rasters;
    es_render_stats *stats;
} planting;

static void set_color(es_instance *instance, const float from[3], const float to[3], float share) {
    for (int channel = 0; channel < 3; channel++)
        instance->color[channel] = (uint8_t)(from[channel] + (to[channel] - from[channel]) * share);
}

/* The metres by which a tree's crown is clear of the line from the eye to what it looks at. */
static float clearance_of(const es_frustum *view, es_v3 root, float height) {
    es_v3 sight = v3_scale(view->forward, view->focus);
    float length = es_max(hypotf(sight.x, sight.y), 1e-3f), crown = 0.35f * height;
    float along = (root.x * sight.x + root.y * sight.y) / length;
    float aside = fabsf(root.x * sight.y - root.y * sight.x) / length;
    float below_top = root.z + height - sight.z * es_clamp((along + crown) / length, 0, 1);
    /* Crowns behind the subject hide it too if it is seen from above, or if it flies into them. */
    float behind = es_max(view->forward.z * view->forward.z, es_clamp(sight.z - root.z - 0.9f, 0, 1));
    float before = length + crown * behind - along;
    return es_max(es_max(aside - crown, 0.5f - below_top),
                  es_max(1.4f * (1.2f - before), -along - crown - 0.5f));
}

static float smooth_ramp(float from, float to, float value) {
    float share = es_clamp((value - from) / (to - from), 0, 1);
    return share * share * (3 - 2 * share);
}

/* Whole until `gone` is 0.4, and then ever faster out of sight. */
static float inner_share(float gone) {
    float share = es_max(0, gone - 0.4f) / 0.6f;
    return 1 - HIDDEN_BY * share * share;
}

static void push_shrunk(const planting *job, int32_t slot, int band, es_instance instance, float share) {
    float middle = 0.55f * job->all->batches[slot].shape.size * instance.scale;
    instance.position.z += (1 - share) * middle;
    instance.scale *= share;
    es_instances_push(job->all, slot, band, &instance);
}

/* Near a change of detail the coarser mesh grows out of the finer, which then shrinks into it. */
static void push_tree(const planting *job, int32_t slot, es_instance *tree, float size) {
    const es_batch *batch = &job->all->batches[slot];
    const es_look *look = job->look;
    float pixels = size * es_frustum_scale(job->view, tree->position);
    if (job->view->clear_view) {
        float clearance = clearance_of(job->view, tree->position, size);
        /* Only the finest mesh can be see-through, so a tree first changes to that. */
        float finest = HANDOVER * batch->shape.band_pixels[0] / look->detail;
        if (pixels < finest)
            pixels *= powf(finest / pixels, smooth_ramp(2 * VEIL_METRES, VEIL_METRES, clearance));
        tree->veil = smooth_ramp(VEIL_METRES, 0, clearance);
    }
    int band = es_batch_band(batch, look, pixels);
    float kept = (pixels * look->detail / batch->shape.band_pixels[band] - 1) / (HANDOVER - 1);
    if (tree->veil > 0 || kept >= 1 || !look->lod) {
        es_instances_push(job->all, slot, tree->veil > 0 ? ES_VEILED : band, tree);
    } else if (band + 1 == ES_FAR_BAND) {
        push_shrunk(job, slot, band, *tree, sqrtf(es_max(kept, 0)));
    } else {
        push_shrunk(job, slot, band, *tree, inner_share(1 - kept));
        push_shrunk(job, slot, band + 1, *tree, inner_share(kept));
    }
}

static void plant(const planting *job, int32_t slot, es_instance *instance, double x, double y,
                  uint64_t bits) {
    const es_batch *batch = &job->all->batches[slot];
    float size = batch->shape.size * instance->scale;
    instance->position = es_frustum_relative(job->view, x, y, es_surface_at(job->rasters, x, y));
    if (!batch->loaded || !es_frustum_sees(job->view, instance->position, es_reach_of(job->look, size)))
        return;
    int band = es_batch_band(batch, job->look, size * es_frustum_scale(job->view, instance->position));
    if (band == ES_FAR_BAND)
        return;
    float angle = 2 * ES_PI * next_unit(&bits);
    instance->heading_x = cosf(angle);
    instance->heading_y = sinf(angle);
    if (slot == ES_MODEL_CONIFER || slot == ES_MODEL_BROADLEAF)
        push_tree(job, slot, instance, size);
    else
        es_instances_push(job->all, slot, band, instance);
    job->stats->scenery++;
}

/* A tree that stands for a large cell is larger too. */
static float tree_scale(const es_rasters *rasters) {
    return es_clamp(rasters->cell_size / 6, 1, 3.5f);
}

static float boulder_scale(const es_rasters *rasters) {
    return es_min(rasters->cell_size, 6);
}

static void plant_cover(const planting *job, int32_t column, int32_t row, uint8_t cover, float share_kept) {
    uint64_t bits = scramble_cell(column, row, FOR_COVER);
    float spare = share_kept - next_unit(&bits);
    if (spare <= 0)
        return;
    float spread = cover == ES_COVER_TREE ? 0.8f : 0.2f;
    double x = (column + 0.5 + spread * (next_unit(&bits) - 0.5)) * job->rasters->cell_size;
    double y = (row + 0.5 + spread * (next_unit(&bits) - 0.5)) * job->rasters->cell_size;
    float size = next_unit(&bits), hue = next_unit(&bits);
    es_instance instance = {.scale = tree_scale(job->rasters) * (0.7f + 0.55f * size)};
    int32_t slot = ES_MODEL_BOULDER;
    if (cover == ES_COVER_BOULDER) {
        instance.scale = boulder_scale(job->rasters) * (0.8f + 0.5f * size);
        set_color(&instance, (float[]){140, 141, 142}, (float[]){172, 166, 154}, hue);
    } else if (patch_noise((float)x / 90, (float)y / 90, FOR_STANDS) + 0.5f * next_unit(&bits) > 0.78f) {
        slot = ES_MODEL_CONIFER;
        set_color(&instance, (float[]){44, 100, 72}, (float[]){72, 126, 72}, hue);
    } else {
        slot = ES_MODEL_BROADLEAF;
        set_color(&instance, (float[]){78, 136, 62}, (float[]){156, 172, 66}, hue * hue);
    }
    instance.scale *= es_min(1, spare / (0.1f * share_kept)); /* one that is thinned out shrinks away */
    plant(job, slot, &instance, x, y, bits);
}

static void plant_chunk(const planting *job, const es_terrain_mesh *land, es_chunk chunk) {
    const es_rasters *rasters = job->rasters;
    const es_render_model *tree = &job->all->batches[ES_MODEL_CONIFER].shape;
    float tallest = 1.3f * es_max(tree->size * tree_scale(rasters), 2 * boulder_scale(rasters));
    float reach = es_reach_of(job->look, tallest);
    es_bounds box = es_terrain_mesh_chunk_box(land, job->view, chunk);
    float scale = es_frustum_box_scale(job->view, box) * job->look->detail;
    box = (es_bounds){v3_add(box.low, (es_v3){-reach, -reach, 0}),
                      v3_add(box.high, (es_v3){reach, reach, reach})};
    if (tallest * scale < tree->band_pixels[2] || !es_frustum_sees_box(job->view, box))
        return;
    float side = ES_CHUNK_STEPS * rasters->cell_size * scale;
    float share_kept = side * side / (PIXELS_A_TREE * (float)es_terrain_mesh_summary(land, chunk)->covered);
    int32_t west = chunk.column * ES_CHUNK_STEPS, south = chunk.row * ES_CHUNK_STEPS;
    for (int32_t row = south; row < es_min_int(south + ES_CHUNK_STEPS, rasters->rows); row++)
        for (int32_t column = west; column < es_min_int(west + ES_CHUNK_STEPS, rasters->columns); column++) {
            uint8_t cover = rasters->cover[(size_t)row * rasters->columns + column];
            if (cover == ES_COVER_TREE || cover == ES_COVER_BOULDER)
                plant_cover(job, column, row, cover, share_kept);
        }
}

static bool is_grass(const es_rasters *rasters, double x, double y) {
    double column = x / rasters->cell_size, row = y / rasters->cell_size;
    return column >= 0 && row >= 0 && column < rasters->columns && row < rasters->rows &&
           rasters->ground[(size_t)row * rasters->columns + (size_t)column] == ES_GROUND_GRASS;
}

static void plant_tuft(const planting *job, int32_t column, int32_t row, float least_scale) {
    static const float petals[][3] = {{250, 250, 240}, {252, 214, 66}, {176, 140, 226}, {240, 130, 150}};
    uint64_t bits = scramble_cell(column, row, FOR_TUFTS);
    double x = (column + (double)next_unit(&bits)) * TUFT_SPACING;
    double y = (row + (double)next_unit(&bits)) * TUFT_SPACING;
    if (!is_grass(job->rasters, x, y))
        return;
    es_v3 root = es_frustum_relative(job->view, x, y, es_surface_at(job->rasters, x, y));
    /* Each tuft has its own distance at which it shrinks away, so the meadow thins out with no edge. */
    float nearness = es_frustum_scale(job->view, root) / (least_scale * (1 + 2.5f * next_unit(&bits)));
    if (nearness <= 1 || !es_frustum_sees(job->view, root, 0.6f))
        return;
    float meadow = patch_noise((float)x / 5, (float)y / 5, FOR_MEADOWS);
    es_instance instance = {.scale = es_min(1, 0.4f + 2 * (nearness - 1)) *
                                     (0.45f + 0.5f * meadow + 0.35f * next_unit(&bits))};
    bool blooms = job->look->wildflowers && next_unit(&bits) < 0.5f * (meadow - 0.5f);
    if (blooms) {
        float choice = 0.8f * patch_noise((float)x / 7, (float)y / 7, FOR_PETALS) + 0.2f * next_unit(&bits);
        const float *color = petals[(int)(6 * choice) % 4];
        set_color(&instance, color, color, 0);
    } else {
        set_color(&instance, (float[]){116, 162, 80}, (float[]){152, 180, 94}, next_unit(&bits));
    }
    plant(job, blooms ? ES_MODEL_WILDFLOWER : ES_MODEL_GRASS, &instance, x, y, bits);
}

static void plant_meadow(const planting *job) {
    const es_frustum *view = job->view;
    const es_batch *grass = &job->all->batches[ES_MODEL_GRASS];
    if (!grass->loaded)
        return;
    float widest = MOST_TUFTS_ACROSS * TUFT_SPACING / 2;
    float extent = view->orthographic ? hypotf(view->half_width, view->half_height) : 1;
    float least_scale = es_max(2 * grass->shape.band_pixels[2] / (grass->shape.size * job->look->detail),
                               view->pixel_scale * extent / widest);
    if (view->orthographic && view->pixel_scale < least_scale)
        return;
    float radius = view->orthographic ? extent : view->pixel_scale / least_scale;
    float ahead = view->orthographic ? view->focus : 0, cell = job->rasters->cell_size;
    float x = (float)view->eye[0] + ahead * view->forward.x,
          y = (float)view->eye[1] + ahead * view->forward.y;
    float width = (float)job->rasters->columns * cell, height = (float)job->rasters->rows * cell;
    int32_t west = (int32_t)(es_clamp(x - radius, 0, width) / TUFT_SPACING);
    int32_t east = (int32_t)(es_clamp(x + radius, 0, width) / TUFT_SPACING);
    int32_t south = (int32_t)(es_clamp(y - radius, 0, height) / TUFT_SPACING);
    int32_t north = (int32_t)(es_clamp(y + radius, 0, height) / TUFT_SPACING);
    for (int32_t row = south; row <= north; row++)
        for (int32_t column = west; column <= east; column++)
            plant_tuft(job, column, row, least_scale);
}

void es_instances_add_scenery(es_instances *all, const es_look *look, const es_frustum *view,
                              const es_terrain_mesh *land, es_render_stats *stats) {
    planting job = {all, look, view, &land->rasters, stats};
    es_chunk chunk = {0};
    for (chunk.row = 0; look->scenery && chunk.row < land->tiers[0].rows; chunk.row++)
        for (chunk.column = 0; chunk.column < land->tiers[0].columns; chunk.column++)
            if (es_terrain_mesh_summary(land, chunk)->covered)
                plant_chunk(&job, land, chunk);
    if (look->grass)
        plant_meadow(&job);
}
