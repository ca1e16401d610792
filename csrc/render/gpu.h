/* Shader programs, textures and render targets. All need a current context, and die with it. */
#ifndef ES_RENDER_GPU_H
#define ES_RENDER_GPU_H

#include "rendering.h"

#include <glad/gl.h>

/* Each is shaders/NAME.glsl, which holds both stages. */
#define ES_SHADERS(X)                                                                                        \
    X(terrain)                                                                                               \
    X(model) X(sky) X(trails) X(occlusion) X(contrast) X(fxaa) X(smaa) X(resolve)

typedef enum {
#define ES_SHADER_ENUM(name) ES_SHADER_##name,
    ES_SHADERS(ES_SHADER_ENUM) ES_SHADER_COUNT
} es_shader;

typedef enum { ES_PASS_COLOR, ES_PASS_OUTLINE, ES_PASS_SHADOW, ES_PASS_ID } es_draw_pass;

/* Compiled in as PASS, STEP and so on: a software rasteriser pays for both sides of a branch. */
typedef struct {
    unsigned pass : 2;
    unsigned step : 2; /* the band of a model, or the stage of a filter */
    unsigned shadows : 1, textured : 1;
    unsigned moving : 1; /* a model has baked poses; water has ripples */
    unsigned water : 1;
    unsigned drapes : 2;
    unsigned covered : 1; /* nothing shows through the drapes */
} es_variant;

/* Every sampler of one name reads the same unit. */
typedef enum {
    ES_UNIT_SOURCE,
    ES_UNIT_SECOND,
    ES_UNIT_DEPTH,
    ES_UNIT_DETAIL,
    ES_UNIT_FINE,
    ES_UNIT_SHADOW,
    ES_UNIT_DRAPES,
    ES_UNIT_SCRATCH = ES_UNIT_DRAPES + ES_DRAPE_LIMIT,
} es_texture_unit;

typedef struct {
    GLuint name;
    GLint arguments; /* the location of `uniform vec4 arguments[]` */
} es_gl_program;

typedef struct {
    es_gl_program programs[ES_SHADER_COUNT][2048];
    const es_gl_program *current;
    GLuint no_attributes;
    es_status status; /* the first failure since the picture began; later draws do nothing */
    es_render_stats stats;
} es_gpu;

typedef struct {
    GLuint framebuffer, texture;
    int32_t width, height;
} es_target;

/* Compiles at first use. False after a failure. */
bool es_gpu_use(es_gpu *gpu, es_shader shader, es_variant variant);
void es_gpu_arguments(const es_gpu *gpu, int vectors, const float *values);
void es_gpu_fill_target(es_gpu *gpu);
void es_gpu_count_draw(es_gpu *gpu, int64_t triangles);
void es_gpu_out_of_memory(es_gpu *gpu);
/* The kept failure or else OpenGL's, after which the slate is clean. */
es_status es_gpu_take_status(es_gpu *gpu);

/* Leaves the texture bound on the scratch unit. */
GLuint es_texture_create(GLenum format, int32_t width, int32_t height, GLenum filter, const void *texels);
void es_texture_bind(es_texture_unit unit, GLuint texture);
void es_attribute(GLuint location, GLint size, GLenum type, size_t stride, size_t offset, GLuint divisor);

/* Until GL_BLEND is disabled, what is drawn lies over the target by its alpha. */
void es_blend_over(void);

/* Lends the bound target a depth buffer, or takes it away with 0. */
void es_attach_depth(GLuint texture);
/* Binds the target for drawing, and first makes it if it does not have this size. */
void es_target_bind(es_gpu *gpu, es_target *target, GLenum format, int32_t width, int32_t height);

#endif
