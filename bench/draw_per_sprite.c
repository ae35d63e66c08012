/* The baseline that batching replaces: the cloud workload with one draw call for each sprite.
 *
 * Usage: bench-draw-per-sprite COUNT
 * Standard input holds COUNT RGBA colours, then any number of frames of COUNT xyz floats. Each
 * frame is answered on standard output with its RGBA picture, in rows from the bottom.
 */
#include <glad/egl.h>
#include <glad/gl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 1280, HEIGHT = 720, MAX_COUNT = 10000000, SURFACELESS_PLATFORM = 0x31DD };

/* The camera of cloud.py: at z = 10, 45 degrees, with near and far planes at 0.1 and 100. */
static const char VERTEX_SHADER[] =
    "#version 330 core\n"
    "uniform vec3 centre;\n"
    "out vec2 corner;\n"
    "void main() {\n"
    "    corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;\n"
    "    float w = 10.0 - centre.z;\n"
    "    vec2 pixels = centre.xy * (360.0 / tan(radians(22.5)) / w) + corner * 1.5;\n"
    "    gl_Position = vec4(pixels / vec2(640, 360) * w, w * 1.002 - 0.2002, w);\n"
    "}\n";

static const char FRAGMENT_SHADER[] = "#version 330 core\n"
                                      "uniform vec4 color;\n"
                                      "in vec2 corner;\n"
                                      "out vec4 pixel;\n"
                                      "void main() {\n"
                                      "    if (dot(corner, corner) > 1.0) discard;\n"
                                      "    pixel = color;\n"
                                      "}\n";

static void require(bool condition, const char *problem) {
    if (!condition) {
        (void)fprintf(stderr, "bench-draw-per-sprite: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

static void open_context(void) {
    require(gladLoaderLoadEGL(EGL_NO_DISPLAY), "no EGL library");
    PFNEGLGETPLATFORMDISPLAYPROC get_display =
        (PFNEGLGETPLATFORMDISPLAYPROC)eglGetProcAddress("eglGetPlatformDisplay");
    require(get_display, "EGL has no platforms");
    EGLDisplay display = get_display(SURFACELESS_PLATFORM, NULL, NULL);
    require(eglInitialize(display, NULL, NULL), "no surfaceless EGL display");
    /* Only now can glad see the display's version, and load what came after EGL 1.0. */
    require(gladLoaderLoadEGL(display) && eglBindAPI(EGL_OPENGL_API), "EGL has no OpenGL");
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                 EGL_NONE};
    EGLContext context = eglCreateContext(display, NULL, EGL_NO_CONTEXT, attributes);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "no OpenGL 3.3 context");
    require(gladLoadGL(eglGetProcAddress), "cannot load OpenGL");
}

static void attach_buffer(GLenum attachment, GLenum format) {
    GLuint buffer = 0;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorage(GL_RENDERBUFFER, format, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

static void attach_shader(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* Sets all the state that the frames share, and returns the program. */
static GLuint prepare(void) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach_buffer(GL_COLOR_ATTACHMENT0, GL_RGBA8);
    attach_buffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    glViewport(0, 0, WIDTH, HEIGHT);
    glEnable(GL_DEPTH_TEST);

    GLuint vertex_array = 0;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);

    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, VERTEX_SHADER);
    attach_shader(program, GL_FRAGMENT_SHADER, FRAGMENT_SHADER);
    glLinkProgram(program);
    glUseProgram(program);
    require(glGetError() == GL_NO_ERROR, "cannot set up OpenGL");
    return program;
}

static void draw(GLuint program, const float *positions, const uint8_t *colors, size_t count) {
    GLint centre = glGetUniformLocation(program, "centre");
    GLint color = glGetUniformLocation(program, "color");
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *rgb = colors + 4 * i;
        glUniform3fv(centre, 1, positions + 3 * i);
        glUniform4f(color, (float)rgb[0] / 255, (float)rgb[1] / 255, (float)rgb[2] / 255, 1);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
}

int main(int argc, char **argv) {
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    require(count > 0 && count <= MAX_COUNT, "give a count of sprites, from 1 to 10000000");
    static uint8_t picture[HEIGHT][WIDTH][4];
    uint8_t *colors = calloc(count, 4);
    float *positions = calloc(count, 3 * sizeof(float));
    require(colors && positions, "out of memory");
    require(fread(colors, 4, count, stdin) == count, "too few colours");

    open_context();
    GLuint program = prepare();
    while (fread(positions, 3 * sizeof(float), count, stdin) == count) {
        draw(program, positions, colors, count);
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, picture);
        require(fwrite(picture, sizeof picture, 1, stdout) == 1 && fflush(stdout) == 0,
                "cannot write the picture");
    }
    free(positions);
    free(colors);
    return EXIT_SUCCESS;
}
