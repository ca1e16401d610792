// Fast approximate anti-aliasing: find an edge by contrast, follow it to both ends, and blend across
// it by where the pixel lies along the step.
#ifdef VERTEX
void main() {
    gl_Position = screen_corner();
}

#else
vec4 color_at(vec2 pixel) {
    return textureLod(source, pixel / vec2(textureSize(source, 0)), 0.0);
}

float luma_beside(int x, int y) {
    return luma(fetch(source, ivec2(gl_FragCoord.xy) + ivec2(x, y)));
}

// Pixels to the end of the edge, and how the luma on the border departs from `level` there.
vec2 follow(vec2 start, vec2 along, float level, float tolerance) {
    float travelled = 0.0, change = 0.0;
    for (int probe = 0; probe < 6 && abs(change) < tolerance; probe++) {
        travelled += probe < 3 ? 1.0 : float(probe - 1);
        change = luma(color_at(start + along * travelled)) - level;
    }
    return vec2(travelled - 0.5, change);
}

vec4 smooth_edge(vec4 color, vec4 sides, float range) {
    float middle = luma(color);
    vec4 corners = vec4(luma_beside(-1, -1), luma_beside(1, -1), luma_beside(-1, 1), luma_beside(1, 1));
    vec3 bend_x = vec3(corners.x + corners.y, sides.x + sides.y, corners.z + corners.w);
    vec3 bend_y = vec3(corners.x + corners.z, sides.z + sides.w, corners.y + corners.w);
    bend_x = abs(bend_x - 2.0 * vec3(sides.z, middle, sides.w));
    bend_y = abs(bend_y - 2.0 * vec3(sides.x, middle, sides.y));
    bool level_edge = dot(bend_y - bend_x, vec3(1.0, 2.0, 1.0)) >= 0.0;

    vec2 steps = (level_edge ? sides.zw : sides.xy) - middle;
    bool backward = abs(steps.x) > abs(steps.y);
    float jump = backward ? steps.x : steps.y;
    vec2 along = level_edge ? vec2(1.0, 0.0) : vec2(0.0, 1.0), across = backward ? -along.yx : along.yx;
    vec2 border = gl_FragCoord.xy + 0.5 * across;
    vec2 one_end = follow(border, along, middle + 0.5 * jump, 0.25 * abs(jump));
    vec2 other_end = follow(border, -along, middle + 0.5 * jump, 0.25 * abs(jump));
    vec2 nearer = one_end.x < other_end.x ? one_end : other_end;
    float blend = nearer.y * jump > 0.0 ? 0.5 - nearer.x / (one_end.x + other_end.x) : 0.0;

    float speck = min(1.0, abs(dot(2.0 * sides + corners, vec4(1.0 / 12.0)) - middle) / range);
    return color_at(gl_FragCoord.xy + across * max(blend, 0.6 * speck * speck));
}

void main() {
    vec4 color = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    vec4 sides = vec4(luma_beside(-1, 0), luma_beside(1, 0), luma_beside(0, -1), luma_beside(0, 1));
    vec2 high = max(sides.xy, sides.zw), low = min(sides.xy, sides.zw);
    float range = max(luma(color), max(high.x, high.y)) - min(luma(color), min(low.x, low.y));
    result = smooth_edge(color, sides, max(range, 0.5 * LEAST_CONTRAST));
}
#endif
