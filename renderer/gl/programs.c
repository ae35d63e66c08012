#include "renderer/gl/programs.h"

#include "base/log.h"
#include "renderer/gl/shader_source.h"
#include "renderer/surface/gl_context.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_SIZE = 240 };

// If the driver refuses it, its words are left in `log`. False only when memory runs out.
static bool attach(const GlDevice *device, GLuint program, GLenum stage, const char *file,
                   const Program *variant, char log[LOG_SIZE]) {
    const GLchar *text = source_create(file, variant->features, variant->page_count, device->path,
                                       device->early_depth);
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
static bool build(const GlDevice *device, Program *program) {
    GLuint name = glCreateProgram();
    GLenum first_stage = program->second ? GL_VERTEX_SHADER : GL_COMPUTE_SHADER;
    GLint linked = GL_FALSE;
    char log[LOG_SIZE] = "";
    bool attached = attach(device, name, first_stage, program->first, program, log) &&
                    (!program->second ||
                     attach(device, name, GL_FRAGMENT_SHADER, program->second, program, log));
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
        log_line("the GL driver refuses variant %llx of %s: %.*s",
                 (unsigned long long)program->features,
                 program->second ? program->second : program->first, (int)strcspn(log, "\n"), log);
    if (attached && !linked && context_debugging())
        abort(); // or a test would pass on what `cpu` draws instead
    return attached;
}

static const Program *find(GlDevice *device, Program wanted) {
    for (size_t i = 0; i < device->programs.count; i++) {
        const Program *program = &device->programs.items[i];
        if (program->features == wanted.features && program->page_count == wanted.page_count &&
            !strcmp(program->first, wanted.first) &&
            (!wanted.second || !strcmp(program->second, wanted.second)))
            return program;
    }
    if (!DYN_ARRAY_RESERVE(&device->programs, device->programs.count + 1) ||
        !build(device, &wanted))
        return NULL;
    device->programs.items[device->programs.count] = wanted;
    return &device->programs.items[device->programs.count++];
}

bool program_use(GlDevice *device, Program wanted) {
    const Program *program = find(device, wanted);
    if (!program)
        return false;
    if (!program->name)
        return device_fail(device, "the GL driver refuses one of its shaders");
    glUseProgram(program->name);
    device->program = program->name;
    device->units = device->blocks = 0;
    return true;
}

bool program_use_fullscreen(GlDevice *device, const char *fragment_stage) {
    return program_use(device, (Program){.first = "fullscreen.vert", .second = fragment_stage});
}

static GLint location(const GlDevice *device, const char *name) {
    return glGetUniformLocation(device->program, name);
}

void program_int(const GlDevice *device, const char *name, size_t value) {
    glUniform1i(location(device, name), (GLint)value);
}

void program_float(const GlDevice *device, const char *name, double value) {
    glUniform1f(location(device, name), (float)value);
}

void program_vectors(const GlDevice *device, const char *name, const float *values, size_t count) {
    glUniform4fv(location(device, name), (GLsizei)count, values);
}

void program_record(const GlDevice *device, const char *name, const void *record, size_t size) {
    glUniform4uiv(location(device, name), (GLsizei)(size / sizeof(GLuint[4])), record);
}

static void bind_texture(GlDevice *device, const char *name, GLenum target, GLuint texture) {
    GLint sampler = location(device, name);
    if (sampler < 0)
        return;
    device->units++;
    glActiveTexture(GL_TEXTURE0 + device->units);
    glBindTexture(target, texture);
    glUniform1i(sampler, (GLint)device->units);
}

void program_texture(GlDevice *device, const char *name, const GlTexture *texture) {
    bind_texture(device, name, GL_TEXTURE_2D, texture->name);
}

void program_buffer_texture(GlDevice *device, const char *name, const GlBuffer *buffer) {
    bind_texture(device, name, GL_TEXTURE_BUFFER, buffer->texture);
}

void program_storage(GlDevice *device, const char *name, const GlBuffer *buffer) {
    GLuint block = glGetProgramResourceIndex(device->program, GL_SHADER_STORAGE_BLOCK, name);
    if (block == GL_INVALID_INDEX)
        return;
    glShaderStorageBlockBinding(device->program, block, device->blocks);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, device->blocks++, buffer->name);
}
