#include "render/chunk.h"

#include "render/support.h"

enum { WATER, BARE, ROCK, FOREST, DEPTH, CHANNELS };
enum { APRON = 2, TEXELS_A_QUAD = 16, MOST_TEXELS = 256, MOST_SAMPLES = 4 };

typedef struct {
    float share[CHANNELS];
} mixture;

int32_t es_ground_map_texel(es_chunk chunk) {
    int32_t texels = es_min_int(es_chunk_quads(chunk.lod) * TEXELS_A_QUAD, MOST_TEXELS);
    return es_chunk_span(chunk) / es_min_int(es_chunk_span(chunk), texels);
}

int32_t es_ground_map_side(es_chunk chunk) {
    return es_chunk_span(chunk) / es_ground_map_texel(chunk) + 3;
}

static void add_cell(mixture *sum, const es_rasters *rasters, int32_t column, int32_t row, float weight) {
    size_t cell = (size_t)clampi(row, 0, rasters->rows - 1) * rasters->columns +
                  (size_t)clampi(column, 0, rasters->columns - 1);
    uint8_t ground = rasters->ground[cell], cover = rasters->cover[cell];
    if (ground == ES_GROUND_WATER) {
        float depth = rasters->water_level - rasters->height[cell];
        sum->share[WATER] += weight;
        sum->share[DEPTH] += weight * (depth > 0 ? depth / (depth + 0.8f) : 0.5f);
    }
    if (ground == ES_GROUND_BARE || cover == ES_COVER_NODATA)
        sum->share[BARE] += weight;
    if (ground == ES_GROUND_BLOCKED && cover != ES_COVER_BOULDER)
        sum->share[ROCK] += weight;
    if (cover == ES_COVER_TREE)
        sum->share[FOREST] += weight;
}

static mixture sample_texel(const es_rasters *rasters, int32_t column, int32_t row, int32_t texel) {
    int32_t samples = es_min_int(texel, MOST_SAMPLES), step = texel / samples;
    mixture sum = {0};
    for (int32_t y = 0; y < samples; y++)
        for (int32_t x = 0; x < samples; x++)
            add_cell(&sum, rasters, column + x * step + step / 2, row + y * step + step / 2,
                     1 / (float)(samples * samples));
    return sum;
}

static inline mixture blur(const mixture *center, ptrdiff_t step) {
    mixture sum;
    for (int channel = 0; channel < CHANNELS; channel++)
        sum.share[channel] =
            (6 * center->share[channel] + 4 * (center[-step].share[channel] + center[step].share[channel]) +
             center[-2 * step].share[channel] + center[2 * step].share[channel]) /
            16;
    return sum;
}

/* Blurring rounds a border's corners, but a texel must stay on its own side of one half. */
static float rounded(const mixture *own, const mixture *blurred, int channel) {
    float share = own->share[channel];
    return es_clamp(blurred->share[channel], 0.56f * share, 0.44f + 0.56f * share);
}

static float lushness(float x, float y, float texel_metres, float forest) {
    static const float wavelengths[] = {640, 150, 37, 9}, weights[] = {0.2f, 0.34f, 0.24f, 0.13f};
    float sum = 0.42f + 0.45f * sqrtf(forest);
    for (int octave = 0; octave < 4 && wavelengths[octave] > 2 * texel_metres; octave++) {
        float u = (0.8f * x + 0.6f * y) / wavelengths[octave],
              v = (0.8f * y - 0.6f * x) / wavelengths[octave];
        sum += weights[octave] * (patch_noise(u, v, (uint64_t)octave) - 0.5f);
    }
    return sum;
}

static uint8_t to_byte(float share) {
    return (uint8_t)(255 * es_clamp(share, 0, 1) + 0.5f);
}

uint8_t *es_ground_map_create(const es_rasters *rasters, es_chunk chunk) {
    int32_t texel = es_ground_map_texel(chunk), side = es_ground_map_side(chunk), wide = side + 2 * APRON;
    int32_t west = chunk.column * es_chunk_span(chunk) - 2 * texel;
    int32_t south = chunk.row * es_chunk_span(chunk) - 2 * texel;
    uint8_t *map = malloc((size_t)side * side * 4);
    mixture *own = calloc((size_t)wide * wide * 2, sizeof(mixture));
    if (!map || !own) {
        free(map);
        free(own);
        return NULL;
    }
    mixture *across = own + (size_t)wide * wide;
    for (int32_t y = 0; y < wide; y++) {
        for (int32_t x = 0; x < wide; x++)
            own[y * wide + x] =
                sample_texel(rasters, west + (x - APRON) * texel, south + (y - APRON) * texel, texel);
        for (int32_t x = APRON; x < wide - APRON; x++)
            across[y * wide + x] = blur(&own[y * wide + x], 1);
    }
    float metres = (float)texel * rasters->cell_size;
    for (int32_t y = 0; y < side; y++)
        for (int32_t x = 0; x < side; x++) {
            int32_t index = (y + APRON) * wide + x + APRON;
            mixture soft = blur(&across[index], wide);
            float water = rounded(&own[index], &soft, WATER), offshore = es_max(0, 2 * water - 1);
            uint8_t *out = &map[4 * (y * side + x)];
            out[0] = to_byte(0.5f * water + 0.5f * offshore * soft.share[DEPTH]); /* the shore is at 1/4 */
            out[1] = to_byte(rounded(&own[index], &soft, BARE));
            out[2] = to_byte(rounded(&own[index], &soft, ROCK));
            out[3] = to_byte(lushness((float)west * rasters->cell_size + ((float)x + 0.5f) * metres,
                                      (float)south * rasters->cell_size + ((float)y + 0.5f) * metres, metres,
                                      soft.share[FOREST]));
        }
    free(own);
    return map;
}
