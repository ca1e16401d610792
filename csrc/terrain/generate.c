/* A landscape from noise. Lakes are the lows of one field, and rivers follow the zero line of another.
 * Their thresholds are quantiles, so the share of water is what was asked for on any seed. */
#include "terrain/rasters.h"

#include "core/list.h"
#include "core/machine.h"
#include "core/random.h"
#include "terrain/noise.h"

enum { LAKES, RIVERS, FLOW, HILLS, FIELDS };
enum { SAMPLES_A_SIDE = 192, BAND = 16 };

#define RIVER_SIZE 1.7f     /* in lake sizes */
#define FIELD_GRADIENT 2.0f /* typical, for each unit of the noise; it turns field values into metres */
#define DEEPEST 3.0f        /* m */

typedef struct {
    float value[FIELDS];
} fields;

typedef struct {
    const es_rasters *rasters;
    const es_landscape *landscape;
    float lake_level, river_width;
    int32_t stride; /* cells between the nodes at which the noise is taken */
    int32_t nodes;  /* in a row */
    fields *scratch;
} generator;

static fields fields_at(const es_landscape *land, double x, double y) {
    const float sizes[FIELDS] = {land->lake_size, RIVER_SIZE * land->lake_size, RIVER_SIZE * land->lake_size,
                                 land->hill_size};
    const int octaves[FIELDS] = {2, 2, 1, 3};
    fields at;
    for (int f = 0; f < FIELDS; f++)
        at.value[f] = es_fbm(es_key(land->seed, f), x / sizes[f], y / sizes[f], octaves[f]);
    return at;
}

static fields blend(fields a, fields b, float share) {
    for (int f = 0; f < FIELDS; f++)
        a.value[f] += (b.value[f] - a.value[f]) * share;
    return a;
}

/* Low on a river. Rivers dry out where the flow is low, or their loops would cut the land into islands. */
static float river_score(fields at) {
    float dry = es_max(-at.value[FLOW], 0);
    return fabsf(at.value[RIVERS]) + dry * dry;
}

static int compare_floats(const void *a, const void *b) {
    return ES_ORDER(*(const float *)a, *(const float *)b);
}

/* The value below which that share of the scores lies. */
static float quantile(float *scores, size_t count, float share) {
    qsort(scores, count, sizeof *scores, compare_floats);
    size_t rank = (size_t)((double)share * (double)count);
    return rank == 0 ? -2 : rank >= count ? 3 : scores[rank];
}

static es_status choose_levels(generator *g) {
    const es_rasters *r = g->rasters;
    int columns = es_min_int(r->columns, SAMPLES_A_SIDE), rows = es_min_int(r->rows, SAMPLES_A_SIDE);
    size_t count = (size_t)columns * rows;
    fields *samples = malloc(count * (sizeof *samples + sizeof(float)));
    if (samples == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the landscape");
    float *scores = (float *)(samples + count);
    double across = (double)r->columns * r->cell_size / columns, up = (double)r->rows * r->cell_size / rows;
    for (size_t i = 0; i < count; i++) {
        size_t column = i % columns, row = i / columns;
        samples[i] = fields_at(g->landscape, ((double)column + 0.5) * across, ((double)row + 0.5) * up);
        scores[i] = river_score(samples[i]);
    }
    g->river_width = quantile(scores, count, g->landscape->water * g->landscape->rivers);
    for (size_t i = 0; i < count; i++)
        scores[i] = river_score(samples[i]) < g->river_width ? -2 : samples[i].value[LAKES];
    g->lake_level = quantile(scores, count, g->landscape->water);
    free(samples);
    return ES_OK;
}

/* Roughly the metres to the water's edge; negative in the water. */
static float dryness(const generator *g, fields at) {
    float lake = at.value[LAKES] - g->lake_level, river = RIVER_SIZE * (river_score(at) - g->river_width);
    return es_min(lake, river) * g->landscape->lake_size / FIELD_GRADIENT;
}

/* The water's surface is at 0. The land climbs from it over a low bank, then into the hills. */
static float height_at(const es_landscape *land, fields at, float dry) {
    float inland = es_max(dry, 0), wet = es_max(-dry, 0), valley = 0.12f * land->lake_size;
    float hills = land->relief * es_max(0.5f + 0.7f * at.value[HILLS], 0);
    return 0.6f * inland / (inland + 3) + hills * inland * inland / (inland * inland + valley * valley) -
           DEEPEST * wet / (wet + 5 * DEEPEST);
}

static void fill_row(const generator *g, int32_t row, const fields *south, const fields *north, float share) {
    const es_rasters *r = g->rasters;
    float step = 1 / (float)g->stride;
    for (int32_t node = 0, column = 0; column < r->columns; node++) {
        fields west = blend(south[node], north[node], share),
               east = blend(south[node + 1], north[node + 1], share);
        for (int32_t k = 0; k < g->stride && column < r->columns; k++, column++) {
            fields at = blend(west, east, (float)k * step);
            float dry = dryness(g, at);
            int32_t cell = row * r->columns + column;
            r->height[cell] = height_at(g->landscape, at, dry);
            r->ground[cell] = dry < 0                     ? ES_GROUND_WATER
                              : dry < g->landscape->beach ? ES_GROUND_BARE
                                                          : ES_GROUND_GRASS;
        }
    }
}

static void take_nodes(const generator *g, int32_t row, fields *nodes) {
    double cell = g->rasters->cell_size;
    for (int32_t node = 0; node < g->nodes; node++)
        nodes[node] = fields_at(g->landscape, (node * g->stride + 0.5) * cell, (row + 0.5) * cell);
}

static void generate_part(void *context, int part, int parts) {
    const generator *g = context;
    int32_t rows = g->rasters->rows, band = BAND * g->stride;
    fields *south = g->scratch + (size_t)2 * part * g->nodes, *north = south + g->nodes;
    for (int32_t first = part * band; first < rows; first += parts * band) {
        take_nodes(g, first, north);
        for (int32_t row = first; row < es_min_int(first + band, rows); row++) {
            if (row % g->stride == 0) {
                fields *older = south;
                south = north;
                north = older;
                take_nodes(g, row + g->stride, north);
            }
            fill_row(g, row, south, north, (float)(row % g->stride) / (float)g->stride);
        }
    }
}

es_status es_rasters_generate(const es_rasters *rasters, const es_landscape *landscape, int32_t threads) {
    ES_TRY(es_rasters_check(rasters));
    if (!(landscape->lake_size >= 5 && landscape->hill_size >= 5 && landscape->water >= 0 &&
          landscape->water <= 1 && landscape->rivers >= 0 && landscape->rivers <= 1))
        return es_fail(ES_ERROR_VALUE, "lakes and hills must be 5 m across or more, and shares from 0 to 1");
    generator g = {.rasters = rasters, .landscape = landscape};
    ES_TRY(choose_levels(&g));
    /* Noise is the dear part, so cells share it where that leaves five nodes to its finest features. */
    float finest = es_min(landscape->lake_size / 2, landscape->hill_size / 4);
    g.stride = (int32_t)es_clamp(finest / 5 / rasters->cell_size, 1, 3);
    g.nodes = rasters->columns / g.stride + 2;
    int parts = es_usable_threads(threads);
    g.scratch = malloc((size_t)2 * parts * g.nodes * sizeof *g.scratch);
    if (g.scratch == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the landscape");
    es_parallel(parts, generate_part, &g);
    free(g.scratch);
    return ES_OK;
}
