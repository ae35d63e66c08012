/* The least that draws points with a compute shader: each projects, tests its depth, and takes an
 * atomic minimum of depth and colour. Without 64-bit atomics that is two passes.
 *
 * Usage: bench-bare-compute COUNT
 * Standard input holds COUNT points, each three floats and an RGBA colour. It prints the median
 * seconds of a frame, under the camera of cloud.py.
 */
#include "base/platform/clock.h"
#include "renderer/surface/offscreen.h"

#include <glad/gl.h>
#include <stdio.h>
#include <stdlib.h>

enum { PIXELS = 1280 * 720, POINT_BYTES = 16, GROUP = 256, PART = 1 << 22, MOST_PARTS = 64 };
enum { FRAMES = 21 };

static const char WIDE_HEAD[] =
    "#version 430\n"
    "#extension GL_ARB_gpu_shader_int64 : require\n"
    "#extension GL_NV_shader_atomic_int64 : require\n"
    "layout(std430, binding = 1) buffer Pixels { uint64_t pixels[]; };\n"
    "void put(int at, uint depth, uint color) {\n"
    "    uint64_t entry = packUint2x32(uvec2(color, depth));\n"
    "    if (entry < pixels[at]) atomicMin(pixels[at], entry);\n"
    "}\n";

static const char NARROW_HEAD[] =
    "#version 430\n"
    "layout(std430, binding = 1) buffer Pixels { uvec2 pixels[]; };\n"
    "uniform bool second;\n"
    "void put(int at, uint depth, uint color) {\n"
    "    uint best = pixels[at].y;\n"
    "    if (!second && depth < best) atomicMin(pixels[at].y, depth);\n"
    "    if (second && depth == best) pixels[at].x = color;\n"
    "}\n";

static const char BODY[] =
    "layout(local_size_x = 256) in;\n"
    "layout(std430, binding = 0) readonly buffer Points { uvec4 points[]; };\n"
    "void main() {\n"
    "    if (gl_GlobalInvocationID.x >= points.length()) return;\n"
    "    uvec4 point = points[gl_GlobalInvocationID.x];\n"
    "    vec3 place = uintBitsToFloat(point.xyz);\n"
    "    float depth = 10.0 - place.z;\n"
    "    vec2 at = place.xy * (360.0 / tan(radians(22.5)) / depth) + vec2(640, 360);\n"
    "    if (depth > 0.0 && at == clamp(at, vec2(0), vec2(1279.9, 719.9)))\n"
    "        put(int(at.y) * 1280 + int(at.x), floatBitsToUint(depth), point.w);\n"
    "}\n";

static void require(bool condition, const char *problem) {
    if (!condition) {
        (void)fprintf(stderr, "bench-bare-compute: %s\n", problem);
        exit(EXIT_FAILURE);
    }
}

static size_t part_size(size_t count, size_t part) {
    return count - part * PART < PART ? count - part * PART : PART;
}

static void read_points(const GLuint *buffers, size_t count) {
    for (size_t part = 0; part * PART < count; part++) {
        size_t size = part_size(count, part);
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffers[part]);
        glBufferData(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)size * POINT_BYTES, NULL,
                     GL_STATIC_DRAW);
        void *points = glMapBuffer(GL_SHADER_STORAGE_BUFFER, GL_WRITE_ONLY);
        require(points && fread(points, POINT_BYTES, size, stdin) == size,
                "cannot read the points");
        glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
    }
}

static void draw(GLuint program, int passes, const GLuint *buffers, size_t count, GLuint pixels) {
    const GLuint far = UINT32_MAX;
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, pixels);
    glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, &far);
    for (int pass = 0; pass < passes; pass++) {
        glUniform1i(glGetUniformLocation(program, "second"), pass);
        for (size_t part = 0; part * PART < count; part++) {
            glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffers[part]);
            glDispatchCompute((GLuint)((part_size(count, part) + GROUP - 1) / GROUP), 1, 1);
        }
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    }
    glFinish();
}

static size_t count_lit(GLuint pixels) {
    static GLuint words[PIXELS][2];
    size_t lit = 0;
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, pixels);
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, sizeof words, words);
    for (size_t i = 0; i < PIXELS; i++)
        lit += words[i][0] != UINT32_MAX;
    return lit;
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    require(count >= 10000 && count <= (size_t)MOST_PARTS * PART, "give 10,000 to 268M points");
    Error error;
    require(offscreen_init(false, -1, &error) && GLAD_GL_VERSION_4_3, "no OpenGL 4.3");
    bool wide = GLAD_GL_NV_shader_atomic_int64 && GLAD_GL_ARB_gpu_shader_int64;
    const char *source[] = {wide ? WIDE_HEAD : NARROW_HEAD, BODY};
    GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 2, source);
    GLuint buffers[MOST_PARTS], pixels;
    glUseProgram(program);
    glGenBuffers(MOST_PARTS, buffers);
    glGenBuffers(1, &pixels);
    read_points(buffers, count);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, pixels);
    glBufferData(GL_SHADER_STORAGE_BUFFER, PIXELS * sizeof(GLuint[2]), NULL, GL_DYNAMIC_COPY);

    double times[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = seconds_now();
        draw(program, wide ? 1 : 2, buffers, count, pixels);
        times[i] = seconds_now() - start;
    }
    require(count_lit(pixels) > 5000 && glGetError() == GL_NO_ERROR, "the points are not drawn");
    qsort(times, FRAMES, sizeof *times, compare_times);
    printf("%g\n", times[FRAMES / 2]);
    offscreen_finish();
    return EXIT_SUCCESS;
}
