// Subpixel morphological anti-aliasing (1x). STEP 0 finds edges, 1 rebuilds the line that each run of
// edges stands for and the area that it cuts from a pixel, 2 blends. Areas are computed, not looked up.
#ifdef VERTEX
void main() {
    gl_Position = screen_corner();
}

#elif STEP == 0
vec4 color_beside(int x, int y) {
    return fetch(source, ivec2(gl_FragCoord.xy) + ivec2(x, y));
}

// Red: an edge on the left. Green: an edge below. One beside a much stronger edge is dropped.
void main() {
    vec4 own = color_beside(0, 0), left = color_beside(-1, 0), below = color_beside(0, -1);
    vec2 gaps = vec2(contrast(own, left), contrast(own, below));
    vec2 edges = step(LEAST_CONTRAST, gaps);
    if (edges != vec2(0.0)) {
        vec2 rivals = max(vec2(contrast(own, color_beside(1, 0)), contrast(own, color_beside(0, 1))),
                          vec2(contrast(left, color_beside(-2, 0)), contrast(below, color_beside(0, -2))));
        rivals = max(rivals, gaps);
        edges *= step(max(rivals.x, rivals.y), 2.0 * gaps);
    }
    result = vec4(edges, 0.0, 0.0);
}

#elif STEP == 1
const int LONGEST_SEARCH = 16;

bool has_edge(ivec2 pixel, ivec2 across) {
    return dot(fetch(source, pixel).rg, vec2(across)) > 0.5;
}

// Pixels to the end of the run, and the line's height there: half a pixel towards a crossing edge.
vec2 find_end(ivec2 pixel, ivec2 along, int way) {
    ivec2 across = along.yx;
    for (int steps = 0; steps < LONGEST_SEARCH; steps++) {
        ivec2 here = pixel + along * (way * steps), border = way > 0 ? here + along : here;
        bool this_side = has_edge(border, along), far_side = has_edge(border - across, along);
        if (this_side || far_side || !has_edge(here + along * way, across)) {
            // A crossing edge that goes on is a real corner, which stays nearly sharp.
            bool corner = steps > 0 && has_edge(border + (this_side ? across : -2 * across), along);
            return vec2(steps, (float(this_side) - float(far_side)) * (corner ? 0.125 : 0.5));
        }
    }
    return vec2(LONGEST_SEARCH, 0.0);
}

// The area under a line from `height` at 0 to nothing at `middle`, over the pixel that begins at `start`.
float wedge(float start, float middle, float height) {
    float from = min(start, middle), to = min(start + 1.0, middle);
    return height * (to - from) * (1.0 - 0.5 * (from + to) / middle);
}

// How much this pixel takes from its neighbour across the edge, and how much that takes from this.
vec2 shares(ivec2 pixel, ivec2 along) {
    vec2 back = find_end(pixel, along, -1), on = find_end(pixel, along, 1);
    float middle = 0.5 * (back.x + on.x + 1.0);
    vec2 areas = vec2(wedge(back.x, middle, back.y), wedge(on.x, middle, on.y));
    return vec2(dot(max(areas, 0.0), vec2(1.0)), dot(max(-areas, 0.0), vec2(1.0)));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 edges = texelFetch(source, pixel, 0).rg;
    result = vec4(0.0);
    if (edges.r > 0.5)
        result.rg = shares(pixel, ivec2(0, 1));
    if (edges.g > 0.5)
        result.ba = shares(pixel, ivec2(1, 0));
}

#else
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 own = texelFetch(second, pixel, 0);
    vec4 takes = vec4(own.r, fetch(second, pixel + ivec2(1, 0)).g, own.b, fetch(second, pixel + ivec2(0, 1)).a);
    vec4 color = texelFetch(source, pixel, 0);
    if (takes != vec4(0.0)) {
        bool sideways = max(takes.x, takes.y) > max(takes.z, takes.w);
        ivec2 across = sideways ? ivec2(1, 0) : ivec2(0, 1);
        vec2 weights = sideways ? takes.xy : takes.zw;
        color += weights.x * (fetch(source, pixel - across) - color) +
                 weights.y * (fetch(source, pixel + across) - color);
    }
    result = color;
}
#endif
