// Ground, water and the sides of the world. `source` is the chunk's ground map.
VARYING vec3 position;
#if PASS == COLOR_PASS
VARYING vec4 coordinates; // in the ground map; in the detail texture
VARYING vec4 surface;     // normal; how far down the side of the world, from 0 to 1
VARYING float hazy;
flat VARYING int band;
#if SHADOWS
VARYING vec3 in_light;
#endif
#endif

const float DETAIL_METRES = 12.0;

#ifdef VERTEX
layout(location = 0) in uint word;
uniform vec4 arguments[4];

vec3 unpack_normal() {
    vec2 tilt = (vec2(uvec2(word >> 16, word >> 23) & 127u) - 63.0) / 63.0;
    tilt *= abs(tilt);
    return vec3(tilt, sqrt(max(0.0, 1.0 - dot(tilt, tilt))));
}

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
    coordinates = vec4((cell - first) * arguments[1].z + arguments[1].w, cell * cell_size / DETAIL_METRES);
    surface = vec4(unpack_normal(), is_side ? 1.0 : 0.0);
    hazy = haze_at(position);
    band = arguments[3].x > 0.0 ? 3 : lod;
#if SHADOWS
    in_light = (to_light * vec4(position, 1.0)).xyz;
#endif
#endif
}

#elif PASS == COLOR_PASS
const float SHORE = 0.25;
const float RIPPLE_PIXELS = 4.0;

float beyond(float threshold, float value, float softness) {
    return ramp(-1.0, 1.0, (value - threshold) / softness);
}

vec3 land_color(vec4 ground, vec4 detail, vec3 normal, float blur) {
    float lush = ground.a + 0.25 * detail.r + 0.22 * detail.b;
    vec3 color = mix(vec3(0.67, 0.74, 0.42), vec3(0.51, 0.66, 0.35), ramp(0.1, 0.5, lush));
    color = mix(color, vec3(0.31, 0.51, 0.31), ramp(0.5, 0.95, lush)) * (1.0 + 0.2 * detail.r);
    vec3 sand = vec3(0.84, 0.77, 0.58) * (1.0 + 0.16 * detail.g);
    vec3 rock = vec3(0.58, 0.56, 0.53) * (1.0 + 0.45 * detail.b);
    float steep = ramp(0.90, 0.72, normal.z + 0.1 * detail.b);
    color = mix(color, mix(vec3(0.56, 0.53, 0.38), rock, steep), 0.7 * steep);
    color = mix(color, sand, beyond(0.42, ground.g + 2.0 * min(ground.r, SHORE) + 0.25 * detail.r, 0.04 + blur));
    color = mix(color, rock, beyond(0.5, ground.b + 0.3 * detail.b, 0.04 + blur));
    return mix(color, vec3(0.80, 0.80, 0.79), ramp(0.5, 0.5 + 0.05 + blur, min(ground.g, ground.b)));
}

vec3 water_color(float wet, float scale) {
    vec3 color = mix(vec3(0.53, 0.77, 0.73), vec3(0.29, 0.61, 0.73), ramp(SHORE, 0.55, wet));
    color = mix(color, vec3(0.17, 0.43, 0.66), ramp(0.55, 0.9, wet));
    float grazing = 1.0 - abs(toward_eye(position).z), ripple = 0.0;
    float nearness = ramp(RIPPLE_PIXELS, 4.0 * RIPPLE_PIXELS, scale);
#if MOVING
    ripple = texture(detail_map, coordinates.zw + ripple_phase * vec2(3.0, 2.0)).a +
             texture(detail_map, coordinates.wz * 0.7 - ripple_phase * vec2(2.0, 3.0)).a - 1.0;
    ripple *= nearness;
#endif
    grazing *= grazing;
    color = mix(color, vec3(0.72, 0.85, 0.95), clamp(grazing * grazing * (0.6 + 0.9 * ripple), 0.0, 1.0));
    color += 0.05 * ripple + 0.16 * ramp(0.30, 0.36, ripple);
    float foam = ramp(SHORE + 0.035, SHORE + 0.02, wet + 0.05 * ripple);
    return mix(color, vec3(0.93, 0.96, 0.94), 0.75 * foam * nearness);
}

vec3 side_color(float down, vec3 facing, vec3 top) {
    vec3 soil = mix(vec3(0.47, 0.36, 0.26), vec3(0.58, 0.49, 0.39), ramp(0.3, 0.36, down));
    soil = mix(soil, vec3(0.50, 0.47, 0.44), ramp(0.68, 0.74, down));
    return mix(0.8 * top, soil, ramp(0.06, 0.1, down)) * light_from(0.2 + 0.6 * max(dot(facing, sun), 0.0), 0.0);
}

void main() {
    vec4 ground = texture(source, coordinates.xy), detail = vec4(0.0);
#if TEXTURED
    detail = texture(detail_map, coordinates.zw) - 0.5;
#endif
    vec3 normal = normalize(surface.xyz), facing = cross(dFdx(position), dFdy(position));
    float scale = pixels_a_metre(length(position));
    vec3 color = land_color(ground, detail, normal, min(0.3, 0.5 / scale));
    float direct = max(dot(normal, sun), 0.0);
#if WATER
    float wet = ground.r + 0.03 * detail.g * min(1.0, 8.0 * ground.r);
    float water = beyond(SHORE, wet, clamp(0.6 * fwidth(ground.r), 1e-3, SHORE));
    color *= 1.0 - 0.14 * ramp(SHORE - 0.07, SHORE, wet);
    color = mix(color, water_color(wet, scale), water);
    direct = mix(direct, sun.z, water);
#endif
#if SHADOWS
    direct *= sunlit(in_light, 0.7);
#endif
    color = mix(color, mix(band_color(band), vec3(0.8), 0.45), show_bands);
    color = surface.w > 0.0 ? side_color(surface.w, normalize(facing), color) : color * light_from(direct, normal.z);
    result = vec4(mix(color, haze_color(), hazy), 1.0);
}

#else
void main() {
#if PASS == ID_PASS
    id_and_depth = uvec2(0u, floatBitsToUint(dot(position, forward)));
#endif
}
#endif
