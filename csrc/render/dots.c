/* The farthest band: discs, light with a dark rim or dark with a white one, so that they show on
 * any ground. They are painted into the pixels as read back, which is quicker than a software driver draws
 * points. */
#include "render/state.h"

#include <string.h>

enum { PHASES = 8 }; /* places within a pixel, across and down, for which a disc is worked out */
enum { PERCENTS = 101 };
enum { DARK = 112 }; /* the luma below which a dot has a white rim */

/* Of 256: how much of a pixel stays as it was, and how much it takes of the dot's colour and of its rim's. */
typedef struct {
    uint16_t kept, taken, rim;
} blend;

typedef struct {
    int32_t reach, side;
    blend *blends; /* PHASES x PHASES x side x side */
} stamp;

/* A dot too small for the pixels is drawn larger and fainter, so that a vast herd shows as its density. */
static stamp make_stamp(float largest, float share, es_draw_pass pass) {
    float wanted = largest * share;
    float diameter = es_max(wanted, 1.5f),
          opacity = pass == ES_PASS_ID ? 1 : wanted * wanted / (diameter * diameter);
    float radius = diameter / 2, rim = 0.15f * diameter;
    /* Lesser dots have a fainter rim, so that the largest stand out, and tiny ones have no room for any. */
    float strength = 0.85f * es_max(share, 0.6f) * es_clamp(diameter - 2.5f, 0, 1);
    stamp made = {.reach = (int32_t)ceilf(radius)};
    made.side = 2 * made.reach + 1;
    blend *next = made.blends = malloc((size_t)PHASES * PHASES * made.side * made.side * sizeof(blend));
    for (int phase = 0; made.blends && phase < PHASES * PHASES; phase++) {
        int across = phase % PHASES, up = phase / PHASES;
        float shift_x = ((float)across + 0.5f) / PHASES - 0.5f, shift_y = ((float)up + 0.5f) / PHASES - 0.5f;
        for (int32_t y = -made.reach; y <= made.reach; y++)
            for (int32_t x = -made.reach; x <= made.reach; x++) {
                float inside = radius - v3_length((es_v3){(float)x - shift_x, (float)y - shift_y, 0});
                int cover = (int)(256 * opacity * es_clamp(inside + 0.5f, 0, 1));
                int core = (int)((float)cover * (1 - strength * es_clamp(rim + 0.5f - inside, 0, 1)));
                *next++ = (blend){(uint16_t)(256 - cover), (uint16_t)core, (uint16_t)(cover - core)};
            }
    }
    return made;
}

/* Two channels at a time, each with 16 bits of room. */
static inline uint32_t mix_colors(uint32_t below, uint32_t above, uint32_t rim, blend share) {
    const uint32_t even = 0x00ff00ff, halves = 0x00800080;
    uint32_t low =
        (below & even) * share.kept + (above & even) * share.taken + (rim & even) * share.rim + halves;
    uint32_t high = (below >> 8 & even) * share.kept + (above >> 8 & even) * share.taken +
                    (rim >> 8 & even) * share.rim + halves;
    return (low >> 8 & even) | (high & ~even);
}

static uint32_t rim_color(const uint8_t color[4]) {
    uint8_t level = 30 * color[0] + 59 * color[1] + 11 * color[2] < 100 * DARK ? 255 : 16;
    uint32_t word;
    memcpy(&word, (uint8_t[4]){level, level, level, 255}, sizeof word);
    return word;
}

static void paint(const es_tile_pixels *tile, const stamp *disc, const es_dot *dot, float x, float y,
                  es_draw_pass pass) {
    int32_t column = (int32_t)floorf(x), row = (int32_t)floorf(y), side = disc->side;
    int phase = es_min_int((int)((y - (float)row) * PHASES), PHASES - 1) * PHASES +
                es_min_int((int)((x - (float)column) * PHASES), PHASES - 1);
    int32_t left = column - disc->reach, bottom = row - disc->reach;
    int32_t first = clampi(-left, 0, side), last = clampi(tile->width - left, 0, side);
    uint32_t color, rim = rim_color(dot->color);
    memcpy(&color, dot->color, sizeof color);
    for (int32_t j = clampi(-bottom, 0, side); j < clampi(tile->height - bottom, 0, side); j++) {
        const blend *shares = &disc->blends[((size_t)phase * side + j) * side];
        ptrdiff_t start = (ptrdiff_t)(bottom + j) * tile->width + left;
        for (int32_t i = first; i < last; i++)
            if (pass == ES_PASS_COLOR)
                tile->words[start + i] = mix_colors(tile->words[start + i], color, rim, shares[i]);
            else if (shares[i].kept <= 128)
                tile->words[2 * (start + i)] = dot->pick; /* a dot has an id, but no depth */
    }
}

/* As is_hidden in trails.glsl. */
static bool is_hidden(const es_frustum *view, float stored, float depth, float scale) {
    float range = view->far - view->near;
    float slack = view->orthographic
                      ? ES_MARK_SLACK_METRES
                      : es_min(ES_MARK_SLACK_METRES, 0.03f * depth + 0.3f * es_max(depth - 30, 0));
    float surface = view->orthographic ? view->near + stored * range
                                       : view->near * view->far / (view->far - stored * range);
    return surface < depth - slack - 4 / scale;
}

bool es_dots_paint(const es_renderer *renderer, const es_tile_pixels *tile, float diameter,
                   es_draw_pass pass) {
    const es_frustum *view = &renderer->view;
    const es_target *depths = &renderer->depth;
    const es_dot *dots = renderer->instances.dots.items;
    stamp discs[PERCENTS] = {0};
    bool painted = true;
    float texels = (float)depths->width / (float)tile->whole.width, margin = (float)tile->whole.margin;
    float center_x = (float)renderer->options.width / 2 - (float)tile->whole.x;
    float center_y = (float)renderer->options.height / 2 - (float)tile->whole.y;
    for (size_t index = 0; painted && index < renderer->instances.dots.count; index++) {
        es_v3 position = dots[index].position;
        float depth = v3_dot(position, view->forward);
        float scale = view->orthographic ? view->pixel_scale : view->pixel_scale / depth;
        float x = center_x + scale * v3_dot(position, view->right),
              y = center_y + scale * v3_dot(position, view->up);
        if (!(scale > 0 && x >= 0 && y >= 0 && x < (float)tile->whole.width && y < (float)tile->whole.height))
            continue;
        size_t texel = (size_t)es_min_int((int32_t)(y * texels), depths->height - 1) * depths->width +
                       (size_t)es_min_int((int32_t)(x * texels), depths->width - 1);
        if (is_hidden(view, tile->depths[texel], depth, scale))
            continue;
        int percent = es_min_int(dots[index].percent, 100);
        if (!discs[percent].blends)
            discs[percent] = make_stamp(diameter, (float)percent / 100, pass);
        painted = discs[percent].blends;
        if (painted)
            paint(tile, &discs[percent], &dots[index], x - margin, y - margin, pass);
    }
    for (int percent = 0; percent < PERCENTS; percent++)
        free(discs[percent].blends);
    return painted;
}
