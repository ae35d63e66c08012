#include "renderer/gl/programs.h"

#include "base/log.h"
#include "renderer/gl/shader_source.h"

#include <string.h>

enum { LOG_SIZE = 240 };

// If the driver refuses it, its words are left in `log`. False only when memory runs out.
static bool attach(const Gpu *gpu, GLuint program, GLenum stage, const char *file,
                   unsigned features, char log[LOG_SIZE]) {
    const GLchar *text = source_create(file, features, gpu->path, gpu->early_depth);
    if (!text)
        return false;
    GLuint shader = glCreateShader(stage);
    GLint compiled = GL_FALSE;
    glShaderSource(shader, 1, &text, NULL);
    mem_release(text);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled)
        glGetShaderInfoLog(shader, LOG_SIZE, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return true;
}

// False only when memory runs out.
static bool build(const Gpu *gpu, Program *program) {
    GLuint name = glCreateProgram();
    GLenum first_stage = program->second ? GL_VERTEX_SHADER : GL_COMPUTE_SHADER;
    GLint linked = GL_FALSE;
    char log[LOG_SIZE] = "";
    bool attached = attach(gpu, name, first_stage, program->first, program->features, log) &&
                    (!program->second || attach(gpu, name, GL_FRAGMENT_SHADER, program->second,
                                                program->features, log));
    if (attached && !*log) {
        glLinkProgram(name);
        glGetProgramiv(name, GL_LINK_STATUS, &linked);
        glGetProgramInfoLog(name, LOG_SIZE, NULL, log);
    }
    if (linked)
        program->name = name;
    else
        glDeleteProgram(name);
    if (attached && !linked)
        log_line("the GL driver refuses variant %u of %s: %.*s", program->features,
                 program->second ? program->second : program->first, (int)strcspn(log, "\n"), log);
    return attached;
}

static const Program *find(Gpu *gpu, Program wanted) {
    for (size_t i = 0; i < gpu->programs.count; i++) {
        const Program *program = &gpu->programs.items[i];
        if (program->features == wanted.features && !strcmp(program->first, wanted.first) &&
            (!wanted.second || !strcmp(program->second, wanted.second)))
            return program;
    }
    if (!VECTOR_RESERVE(&gpu->programs, gpu->programs.count + 1) || !build(gpu, &wanted))
        return NULL;
    gpu->programs.items[gpu->programs.count] = wanted;
    return &gpu->programs.items[gpu->programs.count++];
}

bool program_use(Gpu *gpu, const char *first, const char *second, unsigned features) {
    const Program *program = find(gpu, (Program){first, second, features, 0});
    if (!program)
        return false;
    if (!program->name)
        return gpu_fail(gpu, "the GL driver refuses one of its shaders");
    glUseProgram(program->name);
    gpu->program = program->name;
    gpu->units = gpu->blocks = 0;
    return true;
}

static GLint location(const Gpu *gpu, const char *name) {
    return glGetUniformLocation(gpu->program, name);
}

void program_int(const Gpu *gpu, const char *name, size_t value) {
    glUniform1i(location(gpu, name), (GLint)value);
}

void program_float(const Gpu *gpu, const char *name, double value) {
    glUniform1f(location(gpu, name), (float)value);
}

void program_vectors(const Gpu *gpu, const char *name, const float *values, size_t count) {
    glUniform4fv(location(gpu, name), (GLsizei)count, values);
}

void program_record(const Gpu *gpu, const char *name, const void *record, size_t size) {
    glUniform4uiv(location(gpu, name), (GLsizei)(size / sizeof(GLuint[4])), record);
}

static void bind_texture(Gpu *gpu, const char *name, GLenum target, GLuint texture) {
    GLint sampler = location(gpu, name);
    if (sampler < 0)
        return;
    gpu->units++;
    glActiveTexture(GL_TEXTURE0 + gpu->units);
    glBindTexture(target, texture);
    glUniform1i(sampler, (GLint)gpu->units);
}

void program_image(Gpu *gpu, const char *name, const GpuImage *image) {
    bind_texture(gpu, name, GL_TEXTURE_2D, image->name);
}

void program_texels(Gpu *gpu, const char *name, const GpuBuffer *buffer) {
    bind_texture(gpu, name, GL_TEXTURE_BUFFER, buffer->texture);
}

void program_storage(Gpu *gpu, const char *name, const GpuBuffer *buffer) {
    GLuint block = glGetProgramResourceIndex(gpu->program, GL_SHADER_STORAGE_BLOCK, name);
    if (block == GL_INVALID_INDEX)
        return;
    glShaderStorageBlockBinding(gpu->program, block, gpu->blocks);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, gpu->blocks++, buffer->name);
}
