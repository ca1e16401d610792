// Ambient occlusion from depth alone, at half size. STEP 0 measures it, 1 blurs it, 2 applies it.
#ifdef VERTEX
void main() {
    gl_Position = screen_corner();
}

#elif STEP == 0
uniform vec4 arguments; // intensity, longest reach in texels, pairs of samples

const float REACH_METRES = 0.6;
const mat2 GOLDEN_TURN = mat2(0.3624, 0.9320, -0.9320, 0.3624); // of a half circle

// The depth buffer is linear across any plane, so the mean of two opposite samples equals the depth
// between them on flat ground at any slant, and is nearer only in a crease.
float crease(ivec2 texel, ivec2 offset, float depth, float reach, float facing) {
    ivec2 room = min(texel, textureSize(depth_map, 0) - 1 - texel);
    offset = clamp(offset, -room, room);
    float mean = texelFetch(depth_map, texel + offset, 0).r + texelFetch(depth_map, texel - offset, 0).r;
    float rise = (depth - metres_from_depth(0.5 * mean)) / reach;
    return ramp(0.04, 0.4, rise * facing) * ramp(2.5, 1.0, rise); // what is far in front casts none
}

// The cosine between the surface and the view. Seen edge on, a slight bend is a long way in depth.
float facing_at(ivec2 texel, float stored, float scale) {
    vec2 back = vec2(fetch(depth_map, texel - ivec2(1, 0)).r, fetch(depth_map, texel - ivec2(0, 1)).r);
    vec2 on = vec2(fetch(depth_map, texel + ivec2(1, 0)).r, fetch(depth_map, texel + ivec2(0, 1)).r);
    float change = length(min(abs(back - stored), abs(on - stored))); // on the side with no silhouette
    float slope = (metres_from_depth(stored) - metres_from_depth(stored - change)) * scale;
    return inversesqrt(1.0 + slope * slope);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), texel = min(2 * pixel, textureSize(depth_map, 0) - 1);
    float stored = texelFetch(depth_map, texel, 0).r, depth = metres_from_depth(stored);
    float scale = pixels_a_metre(depth) * supersample;
    float texels = clamp(REACH_METRES * scale, 0.12 * arguments.y, arguments.y);
    // The four pixels of a block look in different directions, and the blur joins them.
    float turn = float((pixel.x & 1) * 2 + ((pixel.x ^ pixel.y) & 1)) / 4.0;
    vec2 direction = vec2(cos(0.5 * TAU * turn), sin(0.5 * TAU * turn));
    float sum = 0.0, pairs = arguments.z, facing = facing_at(texel, stored, scale);
    for (float pair = 0.0; pair < pairs; pair++) {
        float share = (pair + 0.25 + 0.75 * turn) / pairs;
        sum += crease(texel, ivec2(round(direction * texels * share)), depth, texels / scale, facing);
        direction = GOLDEN_TURN * direction;
    }
    sum *= ramp(30.0, 8.0, texels / scale); // from far away it would only streak the hills
    result = vec4(stored < 1.0 ? 1.0 - min(0.85, 0.65 * arguments.x * sum / pairs) : 1.0);
}

#elif STEP == 1
void main() {
    vec2 texel = 1.0 / vec2(textureSize(source, 0)), corner = (gl_FragCoord.xy - 0.5) * texel;
    vec2 slant = vec2(texel.x, -texel.y);
    result = 0.25 * (textureLod(source, corner + texel, 0.0) + textureLod(source, corner - texel, 0.0) +
                     textureLod(source, corner + slant, 0.0) + textureLod(source, corner - slant, 0.0));
}

#else
void main() {
    result = textureLod(source, (0.5 * gl_FragCoord.xy + 0.75) / vec2(textureSize(source, 0)), 0.0);
}
#endif
