#include "render/gpu.h"

#include "core/error.h"

#include <stdio.h>

#define DECLARE(name) extern const char es_glsl_##name[];
ES_SHADERS(DECLARE)
DECLARE(common)

#define DESCRIBE(name) {#name, es_glsl_##name},
static const struct { const char *name, *text; } sources[] = {ES_SHADERS(DESCRIBE)};

static void attach_stage(es_gpu *gpu, GLuint program, GLenum stage, es_shader shader, es_variant variant) {
    char header[256], log[700];
    (void)snprintf(header, sizeof header,
                   "#version 330 core\n#define %s\n#define PASS %d\n#define STEP %d\n#define SHADOWS %d\n"
                   "#define TEXTURED %d\n#define MOVING %d\n#define WATER %d\n#define DRAPES %d\n"
                   "#define COVERED %d\n",
                   stage == GL_VERTEX_SHADER ? "VERTEX" : "FRAGMENT", variant.pass, variant.step,
                   variant.shadows, variant.textured, variant.moving, variant.water, variant.drapes,
                   variant.covered);
    const char *parts[] = {header, es_glsl_common, "#line 1\n", sources[shader].text};
    GLuint object = glCreateShader(stage);
    glShaderSource(object, 4, parts, NULL);
    glCompileShader(object);
    GLint compiled = 0;
    glGetShaderiv(object, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        glGetShaderInfoLog(object, sizeof log, NULL, log);
        gpu->status = es_fail(ES_ERROR_RENDER, "the driver rejects %s.glsl: %s", sources[shader].name, log);
    }
    glAttachShader(program, object);
    glDeleteShader(object);
}

static void connect_inputs(es_gl_program *program) {
    static const char *const samplers[] = {"source",     "second",  "depth_map", "detail_map", "fine_map",
                                           "shadow_map", "drape_0", "drape_1",   "drape_2"};
    glUseProgram(program->name);
    for (GLint unit = 0; unit < ES_UNIT_SCRATCH; unit++)
        glUniform1i(glGetUniformLocation(program->name, samplers[unit]), unit);
    GLuint block = glGetUniformBlockIndex(program->name, "Frame");
    if (block != GL_INVALID_INDEX)
        glUniformBlockBinding(program->name, block, 0);
    program->arguments = glGetUniformLocation(program->name, "arguments");
}

static void build_program(es_gpu *gpu, es_gl_program *program, es_shader shader, es_variant variant) {
    GLuint name = glCreateProgram();
    attach_stage(gpu, name, GL_VERTEX_SHADER, shader, variant);
    attach_stage(gpu, name, GL_FRAGMENT_SHADER, shader, variant);
    glLinkProgram(name);
    GLint linked = 0;
    glGetProgramiv(name, GL_LINK_STATUS, &linked);
    if (!linked && gpu->status == ES_OK) {
        char log[700];
        glGetProgramInfoLog(name, sizeof log, NULL, log);
        gpu->status =
            es_fail(ES_ERROR_RENDER, "the driver cannot link %s.glsl: %s", sources[shader].name, log);
    }
    if (gpu->status != ES_OK) {
        glDeleteProgram(name);
        return;
    }
    program->name = name;
    connect_inputs(program);
}

bool es_gpu_use(es_gpu *gpu, es_shader shader, es_variant variant) {
    int index = variant.pass | variant.step << 2 | variant.shadows << 4 | variant.textured << 5 |
                variant.moving << 6 | variant.water << 7 | variant.drapes << 8 | variant.covered << 10;
    es_gl_program *program = &gpu->programs[shader][index];
    if (!program->name && gpu->status == ES_OK)
        build_program(gpu, program, shader, variant);
    if (gpu->status != ES_OK)
        return false;
    if (gpu->current != program)
        glUseProgram(program->name);
    gpu->current = program;
    return true;
}

void es_gpu_arguments(const es_gpu *gpu, int vectors, const float *values) {
    glUniform4fv(gpu->current->arguments, vectors, values);
}

void es_gpu_fill_target(es_gpu *gpu) {
    glBindVertexArray(gpu->no_attributes);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    es_gpu_count_draw(gpu, 1);
}

void es_gpu_count_draw(es_gpu *gpu, int64_t triangles) {
    gpu->stats.draw_calls++;
    gpu->stats.triangles += triangles;
}

void es_gpu_out_of_memory(es_gpu *gpu) {
    gpu->status = es_fail(ES_ERROR_MEMORY, "the renderer has run out of memory");
}

es_status es_gpu_take_status(es_gpu *gpu) {
    es_status status = gpu->status;
    gpu->status = ES_OK;
    GLenum error = glGetError();
    if (status != ES_OK || error == GL_NO_ERROR)
        return status;
    if (error == GL_OUT_OF_MEMORY)
        return es_fail(ES_ERROR_MEMORY, "the graphics device has run out of memory; lower tile_size");
    return es_fail(ES_ERROR_RENDER, "OpenGL reports error 0x%x", error);
}

static bool is_depth(GLenum format) {
    return format == GL_DEPTH_COMPONENT16 || format == GL_DEPTH_COMPONENT32F;
}

GLuint es_texture_create(GLenum format, int32_t width, int32_t height, GLenum filter, const void *texels) {
    GLenum layout = is_depth(format) ? GL_DEPTH_COMPONENT : format == GL_RG32UI ? GL_RG_INTEGER : GL_RGBA;
    GLenum type = format == GL_RGBA8 ? GL_UNSIGNED_BYTE : format == GL_RG32UI ? GL_UNSIGNED_INT : GL_FLOAT;
    GLuint texture;
    glGenTextures(1, &texture);
    es_texture_bind(ES_UNIT_SCRATCH, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, layout, type, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, (GLint)filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, (GLint)filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

void es_texture_bind(es_texture_unit unit, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
}

void es_attribute(GLuint location, GLint size, GLenum type, size_t stride, size_t offset, GLuint divisor) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer */
    const void *start = (const void *)offset;
    glEnableVertexAttribArray(location);
    if (type == GL_UNSIGNED_INT)
        glVertexAttribIPointer(location, size, type, (GLsizei)stride, start);
    else
        glVertexAttribPointer(location, size, type, type == GL_UNSIGNED_BYTE, (GLsizei)stride, start);
    glVertexAttribDivisor(location, divisor);
}

void es_blend_over(void) {
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

void es_attach_depth(GLuint texture) {
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, texture, 0);
}

static void make_target(es_gpu *gpu, es_target *target, GLenum format, int32_t width, int32_t height) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->texture);
    bool blends = format == GL_RGBA8 || format == GL_DEPTH_COMPONENT16;
    target->texture = es_texture_create(format, width, height, blends ? GL_LINEAR : GL_NEAREST, NULL);
    if (format == GL_DEPTH_COMPONENT16)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &target->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, is_depth(format) ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                           GL_TEXTURE_2D, target->texture, 0);
    if (is_depth(format)) {
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    bool complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    target->width = complete ? width : 0;
    target->height = height;
    if (!complete)
        gpu->status = es_fail(
            ES_ERROR_RENDER, "the driver cannot draw %d x %d pixels at once; lower tile_size", width, height);
}

void es_target_bind(es_gpu *gpu, es_target *target, GLenum format, int32_t width, int32_t height) {
    if (target->width != width || target->height != height)
        make_target(gpu, target, format, width, height);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, width, height);
}
