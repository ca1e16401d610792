// Precedes every shader. Positions are in metres from the eye; colours are as displayed, and a finished
// picture's are multiplied by their alpha.
#define COLOR_PASS 0
#define OUTLINE_PASS 1
#define SHADOW_PASS 2
#define ID_PASS 3

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

layout(std140) uniform Frame {
    mat4 to_clip, to_light;
    vec3 eye;
    float perspective; // 0 if orthographic
    vec3 forward;
    float pixel_scale;
    vec3 sun;
    float toon;
    vec3 ray_center;
    float near;
    vec3 ray_right;
    float far;
    vec3 ray_up;
    float haze;       // a metre
    vec4 background;  // alpha 0 for the sky
    vec4 cascades[2]; // centre, 1 / radius, depth a metre
    vec4 wind;        // direction, waves a metre, phase at the eye
    vec2 target_size; // in pixels of the picture
    float wind_strength, ripple_phase;
    float supersample, outline_pixels, show_bands, shadow_size;
    vec4 drape_places[3]; // texels a metre; the texel under the eye
    vec4 drape_facts[3];  // texels a side, whether it is ground, whether it is smooth
};

uniform sampler2D source, second, depth_map, detail_map;
uniform sampler2D fine_map; // detail_map without mipmaps, which a software driver reads far quicker
uniform sampler2DShadow shadow_map;

const float TAU = 6.2831853;
const float LEAST_CONTRAST = 0.08; // of an edge that anti-aliasing smooths
const vec3 HORIZON = vec3(0.85, 0.91, 0.95);

// From 1 to 2, and 0 for a transparent background, against which black too has an edge.
float luma(vec4 color) {
    return dot(color, vec4(0.3, 0.59, 0.11, 1.0));
}

float contrast(vec4 a, vec4 b) {
    vec4 gap = abs(a - b);
    return max(max(gap.r, gap.g), max(gap.b, gap.a));
}

// Unlike smoothstep, it may run downhill.
float ramp(float from, float to, float value) {
    return clamp((value - from) / (to - from), 0.0, 1.0);
}

vec4 fetch(sampler2D map, ivec2 texel) {
    return texelFetch(map, clamp(texel, ivec2(0), textureSize(map, 0) - 1), 0);
}

float metres_from_depth(float depth) {
    return perspective > 0.0 ? near * far / (far - depth * (far - near)) : mix(near, far, depth);
}

float pixels_a_metre(float distance) {
    return pixel_scale / mix(1.0, distance, perspective);
}

vec3 toward_eye(vec3 position) {
    return normalize(mix(-forward, -position, perspective));
}

vec3 band_color(int band) {
    return band == 0   ? vec3(0.84, 0.37, 0.0)
           : band == 1 ? vec3(0.94, 0.89, 0.26)
           : band == 2 ? vec3(0.0, 0.45, 0.70)
                       : vec3(0.80, 0.47, 0.65);
}

// From 0 in shadow to 1 in the sun. `bias` is in texels, towards the sun.
float sunlit(vec3 in_light, float bias) {
    vec2 close = (in_light.xy - cascades[1].xy) * cascades[1].z;
    bool is_close = cascades[1].z > 0.0 && max(abs(close.x), abs(close.y)) < 0.98;
    vec4 cascade = is_close ? cascades[1] : cascades[0];
    vec2 place = (in_light.xy - cascade.xy) * cascade.z;
    float depth = in_light.z - bias * 2.0 * cascade.w / (cascade.z * shadow_size) - 3e-5;
    vec2 uv = vec2(place.x * 0.25 + (is_close ? 0.75 : 0.25), place.y * 0.5 + 0.5);
    float lit = textureLod(shadow_map, vec3(uv, min(depth, 0.9999)), 0.0);
    return is_close ? lit : max(lit, ramp(0.9, 0.99, max(abs(place.x), abs(place.y))));
}

// The square root stands for the display's gamma: lights add before it.
vec3 light_from(float direct, float upward) {
    vec3 ambient = mix(vec3(0.34, 0.33, 0.33), vec3(0.39, 0.45, 0.58), 0.5 + 0.5 * upward);
    return sqrt(ambient + vec3(0.86, 0.79, 0.62) * direct);
}

float haze_at(vec3 position) {
    float thickness = haze * length(position);
    return thickness * thickness / (0.35 + thickness * thickness) * 0.85;
}

vec3 haze_color() {
    return mix(HORIZON, background.rgb, background.a);
}

#ifdef VERTEX
// One triangle that covers the target, at the far plane.
vec4 screen_corner() {
    return vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 1.0, 1.0);
}
#elif PASS == ID_PASS
layout(location = 0) out uvec2 id_and_depth;
#elif PASS != SHADOW_PASS
layout(location = 0) out vec4 result;
#endif
