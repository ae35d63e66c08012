#include "renderer/gl/programs.h"

#include "base/log.h"
#include "base/vector.h"

#include <stdio.h>
#include <string.h>

extern const unsigned char shader_common_glsl[], shader_pose_glsl[], shader_quad_glsl[],
    shader_sprite_vert[], shader_sprite_frag[];

enum { LOG_SIZE = 160 };

// If it fails, the driver's words are left in `log`.
static bool attach_shader(GLuint program, GLenum type, unsigned features, char log[LOG_SIZE]) {
    bool vertex = type == GL_VERTEX_SHADER;
    char head[80];
    snprintf(head, sizeof head, "#version 330 core\n#define FEATURES %u\n#define PASSED %s\n",
             features, vertex ? "out" : "in");
    const GLchar *parts[] = {head, (const GLchar *)shader_common_glsl,
                             vertex ? (const GLchar *)shader_pose_glsl : "",
                             vertex ? (const GLchar *)shader_quad_glsl : "",
                             (const GLchar *)(vertex ? shader_sprite_vert : shader_sprite_frag)};
    GLuint shader = glCreateShader(type);
    GLint compiled = GL_FALSE;
    glShaderSource(shader, COUNT_OF(parts), parts, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, LOG_SIZE, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled;
}

static void build(Program *program, unsigned features) {
    GLuint name = glCreateProgram();
    GLint linked = GL_FALSE;
    char log[LOG_SIZE] = "";
    if (attach_shader(name, GL_VERTEX_SHADER, features, log) &&
        attach_shader(name, GL_FRAGMENT_SHADER, features, log)) {
        glLinkProgram(name);
        glGetProgramiv(name, GL_LINK_STATUS, &linked);
        glGetProgramInfoLog(name, LOG_SIZE, NULL, log);
    }
    if (!linked) {
        glDeleteProgram(name);
        program->refused = true;
        log_line("the GL driver refuses shader variant %u: %.*s", features, (int)strcspn(log, "\n"),
                 log);
        return;
    }
    *program = (Program){name, glGetUniformLocation(name, "stage"),
                         glGetUniformLocation(name, "own_parameters"), false};
    glUseProgram(name);
    glUniform1i(glGetUniformLocation(name, "records"), UNIT_RECORDS);
    glUniform1i(glGetUniformLocation(name, "sheets"), UNIT_SHEETS);
    glUniform1i(glGetUniformLocation(name, "table"), UNIT_TABLE);
}

bool program_use(Program *program, unsigned features) {
    if (!program->name && !program->refused)
        build(program, features);
    glUseProgram(program->name);
    return program->name;
}
