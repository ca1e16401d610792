// The farthest band: discs of one size, with a dark rim that shows on any ground.
flat VARYING vec4 disc; // centre in pixels, radius, width of the rim
flat VARYING vec3 color;
flat VARYING uint picked;

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 paint;
layout(location = 2) in uint pick;
uniform vec4 arguments; // diameter in pixels

void main() {
    vec4 clip = to_clip * vec4(position, 1.0);
    vec2 pixel = (0.5 + 0.5 * clip.xy / clip.w) * target_size;
    bool shown = clip.w > 0.0 && !is_hidden(pixel, dot(position, forward));
    gl_Position = shown ? vec4(clip.xy / clip.w, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
    gl_PointSize = arguments.x + 1.0;
    disc = vec4(pixel, 0.5 * arguments.x, arguments.x > 3.5 ? 0.15 * arguments.x : -1.0);
    color = mix(paint.rgb, band_color(3), show_bands);
    picked = pick;
}

#else
void main() {
    float inside = disc.z - distance(gl_FragCoord.xy, disc.xy);
#if PASS == ID_PASS
    if (inside < 0.0)
        discard;
    id_and_depth = uvec2(picked, 0u);
#else
    result = vec4(color * mix(0.25, 1.0, ramp(-0.5, 0.5, inside - disc.w)), ramp(-0.5, 0.5, inside));
#endif
}
#endif
