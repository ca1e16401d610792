// Line segments of one width on screen. Each instance is a segment, in world coordinates.
noperspective VARYING vec2 across; // pixels from the middle, half the width
VARYING float depth;
flat VARYING vec4 color;
uniform vec4 arguments; // width in pixels, metres of slack

#ifdef VERTEX
layout(location = 0) in vec3 from;
layout(location = 1) in vec4 paint;
layout(location = 2) in vec3 to;
// Slides an end that lies behind the near plane along the segment until it does not.
vec3 in_front(vec3 end, vec3 other) {
    float short_by = 1.01 * near - dot(end, forward), gain = dot(other - end, forward);
    return perspective > 0.0 && short_by > 0.0 && gain > short_by ? mix(end, other, short_by / gain) : end;
}

void main() {
    vec3 start = in_front(from - eye, to - eye), end = in_front(to - eye, from - eye);
    vec4 a = to_clip * vec4(start, 1.0), b = to_clip * vec4(end, 1.0);
    vec2 along = (b.xy / b.w - a.xy / a.w) * target_size;
    along /= max(length(along), 1e-6);
    across = vec2((gl_VertexID % 2 == 0 ? -0.5 : 0.5) * (arguments.x + 1.0), 0.5 * arguments.x);
    vec4 clip = gl_VertexID < 2 ? a : b;
    clip.xy += vec2(-along.y, along.x) * across.x * 2.0 / target_size * clip.w;
    gl_Position = min(a.w, b.w) > 0.0 ? clip : vec4(2.0, 2.0, 2.0, 1.0);
    depth = dot(gl_VertexID < 2 ? start : end, forward);
    color = paint;
}

#else
// Whether the world hides a mark at this pixel. Trees over it do not; a hill before it does.
bool is_hidden(vec2 pixel, float depth) {
    float surface = metres_from_depth(fetch(depth_map, ivec2(pixel * supersample)).r);
    float slack = perspective > 0.0 ? min(arguments.y, 0.03 * depth + 0.3 * max(depth - 30.0, 0.0)) : arguments.y;
    slack += 4.0 / pixels_a_metre(depth);
    return surface < depth - slack;
}

void main() {
    float cover = is_hidden(gl_FragCoord.xy, depth) ? 0.0 : ramp(-0.5, 0.5, across.y - abs(across.x));
    result = vec4(color.rgb, color.a * cover);
}
#endif
