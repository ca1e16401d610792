// Instanced models. STEP is the band: 0 blends keyframes and is lit per pixel, 1 steps through
// keyframes and reads a coarser texture, 2 stands still and is lit per vertex.
#define PER_PIXEL (PASS == COLOR_PASS && STEP < 2)

#if PASS == ID_PASS
flat VARYING uint picked;
VARYING float depth;
#elif PASS != SHADOW_PASS
VARYING vec4 color; // alpha: haze
flat VARYING float opacity;
#endif
#if PER_PIXEL
VARYING vec3 normal, view;
#if TEXTURED
VARYING vec2 grain;
#endif
#if SHADOWS
VARYING vec3 in_light;
#endif
#endif

vec3 shade(vec3 albedo, vec3 facing, vec3 toward_viewer, float lit) {
    float cosine = dot(facing, sun);
    float cel = 0.5 * ramp(0.02, 0.08, cosine) + 0.3 * ramp(0.52, 0.58, cosine);
    float direct = mix(max(0.0, 0.85 * cosine + 0.15), cel + 0.06, toon) * lit;
    float gloss = max(dot(facing, normalize(sun + toward_viewer + 1e-6)), 0.0);
    gloss *= gloss * gloss;
    gloss *= gloss * gloss;
    return albedo * light_from(direct, mix(facing.z, 0.4, toon)) + 0.03 * (1.0 - toon) * gloss * gloss * lit;
}

#ifdef VERTEX
layout(location = 0) in vec3 rest_position;
layout(location = 1) in vec3 rest_normal;
layout(location = 2) in vec2 sway_and_stock;
layout(location = 3) in vec4 marking;
layout(location = 4) in vec4 place;     // position, scale
layout(location = 5) in vec4 bearing;   // heading, climb, stock
layout(location = 6) in vec4 keyframes; // of two clips, the share of the second; veil
layout(location = 7) in vec4 coat;
layout(location = 8) in uint pick;
uniform vec4 arguments; // size, repeats of the texture a metre, keyframes a clip

// `source` holds a position, and a normal as the three bytes of a whole number.
mat2x3 read_row(float row) {
    vec4 texel = texelFetch(source, ivec2(gl_VertexID, int(row)), 0);
    return mat2x3(texel.xyz, vec3((ivec3(int(texel.w)) >> ivec3(0, 8, 16)) & 255) / 127.0 - 1.0);
}

mat2x3 read_pose(float keyframe) {
    mat2x3 here = read_row(keyframe);
#if STEP == 0
    float first = floor(keyframe / arguments.z) * arguments.z, next = floor(keyframe) + 1.0;
    here += (read_row(next < first + arguments.z ? next : first) - here) * fract(keyframe);
#endif
    return here;
}

void pose(out vec3 point, out vec3 facing) {
#if MOVING
    mat2x3 both = read_pose(keyframes.x);
    both += (read_pose(keyframes.y) - both) * keyframes.z;
    point = both[0];
    facing = both[1];
#else
    point = rest_position;
    facing = rest_normal;
#endif
}

// A wave that travels downwind. Roots have no sway, so they stay where they are.
vec3 wind_shift(vec3 point) {
    float phase = TAU * (dot(point.xy, wind.xy) * wind.z + wind.w);
    vec2 shift = wind.xy * (0.3 + sin(phase)) + vec2(-wind.y, wind.x) * 0.3 * sin(2.0 * phase + 1.0);
    return vec3(shift * (sway_and_stock.x * place.w * wind_strength), 0.0);
}

vec3 albedo() {
    vec3 own = marking.rgb * mix(vec3(1.0), 2.0 * coat.rgb, marking.a);
    return mix(mix(own, coat.rgb, coat.a), band_color(STEP), show_bands);
}

void main() {
    vec3 point, facing;
    pose(point, facing);
    vec3 ahead = normalize(bearing.xyz), left = vec3(-bearing.y, bearing.x, 0.0);
    mat3 turn = mat3(ahead, left, cross(ahead, left));
    vec3 position = place.xyz + turn * point * place.w;
    facing = turn * facing;
#if STEP < 2
    position += wind_shift(position);
#endif
    float size = arguments.x * place.w;
#if PASS == COLOR_PASS || PASS == OUTLINE_PASS
    opacity = 1.0 - keyframes.w;
#endif
#if PASS == OUTLINE_PASS
    float pixel = 1.0 / pixels_a_metre(dot(position, forward));
    float width = min(outline_pixels * pixel, 0.014 * size);
    position += normalize(facing) * width - toward_eye(position) * width;
    color = vec4(0.22 * albedo() + 0.03, haze_at(position));
#endif
    gl_Position = bearing.w < sway_and_stock.y ? vec4(2.0, 2.0, 2.0, 1.0) : to_clip * vec4(position, 1.0);

#if PASS == ID_PASS
    picked = pick;
    depth = dot(position, forward);
#elif PASS == COLOR_PASS
    // Looked up from beyond the model's own bulk: it takes others' shadows, and never speckles itself.
    vec3 shadow_point = (to_light * vec4(position + sun * size * 0.75, 1.0)).xyz;
#if PER_PIXEL
    color = vec4(albedo(), haze_at(position));
    normal = facing;
    view = toward_eye(position);
#if TEXTURED
    grain = (rest_position.xz + rest_position.y * vec2(0.4, 0.8)) * arguments.y;
#endif
#if SHADOWS
    in_light = shadow_point;
#endif
#else
    float lit = SHADOWS == 1 ? sunlit(shadow_point, 1.0) : 1.0;
    color = vec4(shade(albedo(), facing, toward_eye(position), lit), haze_at(position));
#endif
#endif
}

#else
void main() {
#if PASS == ID_PASS
    id_and_depth = uvec2(picked, floatBitsToUint(depth));
#elif PASS != SHADOW_PASS
    vec3 shaded = color.rgb;
#if PER_PIXEL
    float lit = 1.0;
    vec3 facing = normalize(normal);
#if SHADOWS
    lit = sunlit(in_light, 1.0);
#endif
#if TEXTURED
    float tuft = texture(detail_map, grain, 1.5 * float(STEP)).r - 0.5;
    shaded *= 1.0 + 0.12 * tuft;
    facing += 0.3 * toon * tuft * sun; // frays the edge of the shade like fur or leaves
#endif
    shaded = shade(shaded, facing, view, lit);
#endif
    result = vec4(mix(shaded, haze_color(), color.a), opacity);
#endif
}
#endif
