// The weighted mean of the block of texels that makes one pixel.
#ifdef VERTEX
void main() {
    gl_Position = screen_corner();
}

#else
uniform vec4 arguments; // texels a side, weight

void main() {
    int side = int(arguments.x);
    vec4 sum = vec4(0.0);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            sum += texelFetch(source, ivec2(gl_FragCoord.xy) * side + ivec2(x, y), 0);
    result = sum * (arguments.y / float(side * side));
}
#endif
