// The sky with its sun and clouds, and a plain backdrop below the horizon.
VARYING vec3 ray;

#ifdef VERTEX
void main() {
    gl_Position = screen_corner();
    ray = ray_center + gl_Position.x * ray_right + gl_Position.y * ray_up;
}

#else
void main() {
    vec3 direction = normalize(ray);
    float up = max(direction.z, 0.0), toward_sun = max(dot(direction, sun), 0.0);
    vec3 color = mix(HORIZON, vec3(0.33, 0.57, 0.88), 1.25 * up / (up + 0.25));
    float glow = toward_sun * toward_sun * toward_sun * toward_sun;
    color += vec3(0.26, 0.20, 0.08) * glow * glow * min(1.0, 8.0 * up) + ramp(0.9993, 0.9997, toward_sun);
#if TEXTURED
    if (direction.z > 0.0) {
        vec2 layer = direction.xy / (up + 0.16) * 0.045;
        float cloud = textureLod(fine_map, layer, 0.0).b;
        color = mix(color, vec3(1.0), 0.85 * smoothstep(0.53, 0.72, cloud) * ramp(0.01, 0.12, up));
    }
#endif
    color = mix(color, vec3(0.94, 0.95, 0.96), ramp(0.0, -0.7, direction.z));
    result = vec4(mix(color, background.rgb, background.a), 1.0);
}
#endif
