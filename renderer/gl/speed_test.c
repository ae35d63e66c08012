#include "renderer/gl/speed_test.h"

#include "base/hash_table.h"
#include "base/platform/clock.h"
#include "base/platform/file.h"
#include "base/simd.h"
#include "renderer/gl/test_scene.h"
#include "renderer/planner.h"

#include <glad/gl.h>

enum { WIDTH = 1280, HEIGHT = 720, MOST_ROUNDS = 5, KEPT_SECONDS = 30 * 86400 };
#define ENOUGH_SECONDS 0.2

// It is cached as its bytes.
typedef struct Timing {
    double gl, cpu; // the least seconds for a frame
    double measured_at;
} Timing;

typedef struct CacheName {
    char text[32];
} CacheName;

// Nodes of several kinds may share a home folder.
static CacheName cache_name(int threads) {
    const int machine[] = {threads, simd_widest()};
    uint64_t hash = hash_bytes(0, machine, sizeof machine);
    for (GLenum name = GL_VENDOR; name <= GL_VERSION; name++) {
        const char *text = (const char *)glGetString(name);
        hash = text ? hash_bytes(hash, text, strlen(text)) : hash;
    }
    CacheName name;
    snprintf(name.text, sizeof name.text, "speed-%016llx", (unsigned long long)hash);
    return name;
}

static bool recall(const char *name, Timing *timing) {
    FILE *file = file_open_cached(name, false);
    const bool read = file && fread(timing, sizeof *timing, 1, file) == 1;
    if (file)
        (void)fclose(file);
    return read && fabs(seconds_since_1970() - timing->measured_at) < KEPT_SECONDS;
}

static void remember(const char *name, const Timing *timing) {
    FILE *file = file_open_cached(name, true);
    if (file) {
        (void)fwrite(timing, sizeof *timing, 1, file);
        (void)fclose(file);
    }
}

// Of a frame whose rows are all new, with its picture read back. Infinite if it fails.
static double time_frame(Backend *backend, const Plan *plan) {
    const Frame *frame = plan->frame;
    for (size_t i = 0; i < frame->objects.count; i++) {
        const Sprites *sprites = frame->objects.items[i].sprites;
        for (size_t block = 0; block < blocks_for(sprites->count); block++)
            sprites->blocks[block].chunks[COLUMN_POSITION]->generation = generation_next();
    }
    RenderJob job = {.drawing = plan->drawing};
    const double start = seconds_now();
    const double seconds = test_scene_draw(backend, plan, &job) ? seconds_now() - start : INFINITY;
    render_job_release_outputs(&job);
    return seconds;
}

// The first frame compiles shaders and touches memory, so it does not count.
static double time_backend(Backend *backend, const Plan *plan) {
    double least = INFINITY;
    if (!backend || isinf(time_frame(backend, plan)))
        return least;
    const double deadline = seconds_now() + ENOUGH_SECONDS;
    for (int round = 0; round < MOST_ROUNDS && (!round || seconds_now() < deadline); round++)
        least = fmin(least, time_frame(backend, plan));
    return least;
}

// The scene takes each way of drawing: the compute rasteriser, the billboard shader and the sort.
static Timing measure(Backend *gl, int threads) {
    const TestObject objects[] = {
        {400000, CHUNK_F4, {.size = {3, 3}, .opacity = 1}},
        {20000, CHUNK_F4, {.size = {20, 20}, .opacity = 1, .shape = SHAPE_SPHERE}},
        {80000, CHUNK_F4, {.size = {5, 5}, .opacity = 0.5}}};
    const Drawing drawing = {.frame = test_scene_create(WIDTH, HEIGHT, objects, COUNT_OF(objects)),
                             .supersample = 1};
    Timing timing = {INFINITY, INFINITY, seconds_since_1970()};
    Plan plan = {0};
    if (drawing.frame && plan_build(&plan, &drawing, NULL)) {
        timing.gl = time_backend(gl, &plan);
        Backend *cpu = cpu_backend_create(threads);
        timing.cpu = time_backend(cpu, &plan);
        if (cpu)
            cpu->destroy(cpu);
    }
    plan_finish(&plan);
    mem_release(drawing.frame);
    return timing;
}

bool gl_is_faster(Backend *gl, int threads, Error *error) {
    const CacheName name = cache_name(threads);
    Timing timing;
    if (!recall(name.text, &timing)) {
        timing = measure(gl, threads);
        if (isinf(timing.gl + timing.cpu))
            return FAIL(error, ERROR_LIMIT_EXCEEDED, "there is too little memory to time OpenGL");
        remember(name.text, &timing);
    }
    return timing.gl < timing.cpu ||
           FAIL(error, ERROR_UNSUPPORTED, "it draws a test frame in %.1f ms, and OpenGL in %.1f",
                timing.cpu * 1000, timing.gl * 1000);
}
