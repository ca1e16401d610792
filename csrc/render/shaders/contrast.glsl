// Copies the picture, and marks in the depth buffer the pixels that differ from a neighbour. The
// anti-aliasing passes then run on those alone.
#ifdef VERTEX
void main() {
    gl_Position = screen_corner();
}

#else
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    result = texelFetch(source, pixel, 0);
    float gap = 0.0;
    for (int side = -1; side <= 1; side += 2) {
        gap = max(gap, contrast(result, fetch(source, pixel + ivec2(side, 0))));
        gap = max(gap, contrast(result, fetch(source, pixel + ivec2(0, side))));
    }
    gl_FragDepth = step(LEAST_CONTRAST, gap);
}
#endif
