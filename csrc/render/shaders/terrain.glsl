// Ground and water. `source` is the chunk's ground map. All light is worked out per vertex, and STEP says
// what a chunk needs per pixel: 0 grass alone, 1 also sand and rock, 2 also the sides of the world,
// 3 water alone. DRAPES pictures lie over all that, and hide it if it is COVERED.
VARYING vec3 position;
#if PASS == COLOR_PASS
VARYING vec4 coordinates;        // in the ground map; in the detail texture
VARYING vec3 in_sun, in_shade;   // the light that reaches the eye through the haze
VARYING vec3 glow;               // what the haze, or a band's false colour, adds
VARYING vec4 facts;              // pixels a metre, the normal's z, how far down the world's side, dryness
#if WATER
VARYING vec4 on_water;           // as in_sun; how grazing the view is
#endif
#if SHADOWS
VARYING vec3 in_light;
#endif
#endif

#ifdef VERTEX
layout(location = 0) in uint word;
uniform vec4 arguments[4];

const float DETAIL_METRES = 12.0;

#if PASS == COLOR_PASS
vec3 unpack_normal() {
    vec2 tilt = (vec2(uvec2(word >> 16, word >> 23) & 127u) - 63.0) / 63.0;
    tilt *= abs(tilt);
    return vec3(tilt, sqrt(max(0.0, 1.0 - dot(tilt, tilt))));
}

void light(vec3 normal, int band) {
    float hazy = haze_at(position), clear = (1.0 - hazy) * (1.0 - 0.8 * show_bands);
    // Level ground keeps most of its light under a low sun, and slopes are stressed, as on a shaded map.
    float level = 0.82 * sqrt(sun.z), cosine = max(dot(normal, sun), 0.0) / sun.z;
    float direct = level * (cosine < 1.0 ? cosine * sqrt(cosine) : 1.8 - 0.8 / (cosine * cosine));
    vec3 sunshine = light_from(direct, normal.z);
    in_sun = clear * sunshine;
    in_shade = clear * light_from(0.0, normal.z);
    glow = mix(0.8 * show_bands * mix(band_color(band), vec3(1.0), 0.62) * sunshine, haze_color(), hazy);
#if WATER
    on_water = vec4(clear * light_from(level, 1.0), 1.0 - abs(toward_eye(position).z));
#endif
#if SHADOWS
    in_light = (to_light * vec4(position, 1.0)).xyz;
#endif
}
#endif

void main() {
    vec2 first = arguments[0].xy, cells = arguments[1].xy;
    float span = arguments[0].z, cell_size = arguments[0].w;
    vec4 heights = arguments[2]; // lowest, range, hem of the skirt, base of the world

    int lod = int(word >> 30), quads = 32 >> lod;
    ivec2 index = ivec2(gl_VertexID % (quads + 3), gl_VertexID / (quads + 3)) - 1;
    ivec2 inner = clamp(index, 0, quads);
    float stride = span / float(quads);
    vec2 point = first + vec2(index) * stride;
    bool is_side = any(lessThan(point, vec2(0.0))) || any(greaterThan(point - stride, cells + 0.5));
    vec2 cell = clamp(first + vec2(inner) * stride - 0.5, vec2(0.0), cells);
    float top = heights.x + heights.y * float(word & 0xffffu) / 65535.0;
    position = vec3(cell * cell_size - eye.xy, is_side ? heights.w : index != inner ? heights.z : top);
    gl_Position = to_clip * vec4(position, 1.0);
#if PASS == COLOR_PASS
    vec3 normal = unpack_normal();
    coordinates = vec4((cell - first) * arguments[1].z + arguments[1].w, cell * cell_size / DETAIL_METRES);
    float dryness = (top - heights.x - 0.3 * heights.y) / max(heights.y, 120.0); // uplands are paler
    float true_z = normalize(vec3(normal.xy, normal.z * arguments[3].y) + 1e-6).z; // exaggeration makes no cliffs
    facts = vec4(pixels_a_metre(length(position)), true_z, is_side ? 1.0 : 0.0, dryness);
    light(normal, arguments[3].x > 0.0 ? 3 : lod);
#endif
}

#elif PASS == COLOR_PASS
const float SHORE = 0.25;
const float RIPPLE_WAVES = 45.0; // across the detail texture
const float DETAIL_PIXELS = 2.0, RIPPLE_PIXELS = 4.0, WATER_PIXELS = 0.5; // a metre; as in terrain_mesh.h

float beyond(float threshold, float value, float softness) {
    return ramp(-1.0, 1.0, (value - threshold) / softness);
}

vec3 grass_color(float lushness, vec4 detail) {
    float lush = lushness - 0.7 * facts.w + 0.25 * detail.r + 0.22 * detail.b;
    vec3 color = mix(vec3(0.76, 0.74, 0.50), vec3(0.67, 0.74, 0.42), ramp(-0.15, 0.1, lush));
    color = mix(color, vec3(0.51, 0.66, 0.35), ramp(0.1, 0.5, lush));
    return mix(color, vec3(0.31, 0.51, 0.31), ramp(0.5, 0.95, lush)) * (1.0 + 0.2 * detail.r);
}

vec3 with_sand_and_rock(vec3 color, vec4 ground, vec4 detail) {
    float softness = min(0.34, 0.04 + 0.7 * fwidth(ground.g + ground.b + 2.2 * min(ground.r, SHORE)));
    vec3 sand = vec3(0.84, 0.77, 0.58) * (1.0 + 0.16 * detail.g);
    vec3 rock = vec3(0.62, 0.60, 0.54) * (1.0 + 0.45 * detail.b);
    float steep = ramp(0.86, 0.66, facts.y + 0.06 * detail.b); // begins past ES_GRASSY_SLOPE
    color = mix(color, mix(vec3(0.56, 0.53, 0.38), rock, steep), 0.75 * steep);
    color = mix(color, sand, beyond(0.47, ground.g + 2.2 * min(ground.r, SHORE) + 0.25 * detail.r, softness));
    return mix(color, rock, beyond(0.5, ground.b + 0.3 * detail.b, softness));
}

#if WATER
vec3 water_color(float wet) {
    vec3 color = mix(vec3(0.53, 0.77, 0.73), vec3(0.29, 0.61, 0.73), ramp(SHORE, 0.55, wet));
    color = mix(color, vec3(0.17, 0.43, 0.66), ramp(0.55, 0.9, wet));
    float grazing = on_water.a * on_water.a, ripple = 0.0;
    float nearness = ramp(RIPPLE_PIXELS, 4.0 * RIPPLE_PIXELS, facts.x);
#if MOVING
    ripple = textureLod(fine_map, coordinates.zw + ripple_phase * vec2(3.0, 2.0), 0.0).a +
             textureLod(fine_map, coordinates.wz * 0.7 - ripple_phase * vec2(2.0, 3.0), 0.0).a - 1.0;
    // Ripples are all of about one length, so mipmaps would only fade them as the pixels grow.
    vec2 across = dFdx(coordinates.zw), down = dFdy(coordinates.zw);
    ripple *= nearness / (1.0 + RIPPLE_WAVES * RIPPLE_WAVES * max(dot(across, across), dot(down, down)));
#endif
    color = mix(color, vec3(0.72, 0.85, 0.95), clamp(grazing * grazing * (0.6 + 0.9 * ripple), 0.0, 1.0));
    color += 0.05 * ripple + 0.16 * ramp(0.30, 0.36, ripple);
    float foam = ramp(SHORE + 0.035, SHORE + 0.02, wet + 0.05 * ripple);
    return mix(color, vec3(0.93, 0.96, 0.94), 0.75 * foam * nearness);
}
#endif

#if DRAPES > 0
uniform sampler2D drape_0, drape_1, drape_2;

// Texels that are larger than a pixel keep their square edges, which are blended over one pixel.
vec4 read_drape(sampler2D drape, int slot) {
    vec2 texel = position.xy * drape_places[slot].xy + drape_places[slot].zw, size = drape_facts[slot].xy;
    vec2 pixel = max(fwidth(texel), 1e-5), seam = round(texel);
    vec2 sharp = seam + clamp((texel - seam) / clamp(pixel, drape_facts[slot].w, 1.0), -0.5, 0.5);
    vec2 inside = step(abs(texel - 0.5 * size), 0.5 * size + 0.002 + 0.01 * pixel);
    return textureLod(drape, sharp / size, log2(max(pixel.x, pixel.y)) - 0.7) * inside.x * inside.y;
}

vec3 under_drape(vec3 color, sampler2D drape, int slot, float grain, float near_water) {
    float is_ground = drape_facts[slot].z;
    vec4 paint = read_drape(drape, slot) * (1.0 - is_ground * near_water);
    return color * (1.0 - paint.a) + paint.rgb * (1.0 + is_ground * grain);
}

vec3 draped(vec3 color, vec4 detail, float water) {
    float grain = 0.18 * detail.r + 0.12 * detail.b, near_water = water * ramp(WATER_PIXELS, DETAIL_PIXELS, facts.x);
    color = under_drape(color, drape_0, 0, grain, near_water);
#if DRAPES > 1
    color = under_drape(color, drape_1, 1, grain, near_water);
#endif
#if DRAPES > 2
    color = under_drape(color, drape_2, 2, grain, near_water);
#endif
    return color;
}
#endif

vec3 side_color(vec3 top) {
    vec3 soil = mix(vec3(0.47, 0.36, 0.26), vec3(0.58, 0.49, 0.39), ramp(0.3, 0.36, facts.z));
    soil = mix(soil, vec3(0.50, 0.47, 0.44), ramp(0.68, 0.74, facts.z));
    vec3 facing = normalize(cross(dFdx(position), dFdy(position)));
    return mix(0.8 * top, soil, ramp(0.06, 0.1, facts.z)) * in_shade * (1.3 + 0.4 * max(dot(facing, sun), 0.0));
}

void main() {
    vec4 ground = textureLod(source, coordinates.xy, 0.0), detail = vec4(0.0);
#if TEXTURED
    detail = (texture(detail_map, coordinates.zw) - 0.5) * ramp(DETAIL_PIXELS, 3.0 * DETAIL_PIXELS, facts.x);
#endif
#if COVERED
    vec3 color = vec3(0.0), light = in_sun;
    float water = 0.0;
#elif STEP == 3
    vec3 color = water_color(ground.r), light = on_water.rgb;
    float water = 1.0;
#else
    vec3 color = grass_color(ground.a, detail), light = in_sun;
    float water = 0.0;
#if STEP > 0
    color = with_sand_and_rock(color, ground, detail);
#endif
#if WATER
    float wet = ground.r + 0.03 * detail.g * min(1.0, 8.0 * ground.r);
    water = beyond(SHORE, wet, clamp(0.6 * fwidth(ground.r), 1e-3, SHORE));
    color = mix(color * (1.0 - 0.14 * ramp(SHORE - 0.07, SHORE, wet)), water_color(wet), water);
    light = mix(light, on_water.rgb, water);
#endif
#endif
#if DRAPES > 0
    color = draped(color, detail, water);
#endif
#if STEP == 1 || STEP == 2
    // Where there are no data the heights are made up, so they get no shading.
    float unknown = ramp(0.5, 0.52 + fwidth(ground.g), min(ground.g, ground.b)) * (1.0 - water);
    color = mix(color, vec3(0.83, 0.82, 0.80), unknown);
    light = mix(light, vec3(1.45 * in_shade.g), unknown);
#endif
#if SHADOWS
    light = mix(in_shade, light, sunlit(in_light, 0.7));
#endif
#if STEP == 2
    vec3 side = side_color(color); // its derivatives must be taken outside any branch
    result = vec4((facts.z > 0.0 ? side : color * light) + glow, 1.0);
#else
    result = vec4(color * light + glow, 1.0);
#endif
}

#else
void main() {
#if PASS == ID_PASS
    id_and_depth = uvec2(0u, floatBitsToUint(dot(position, forward)));
#endif
}
#endif
