#include "renderer/gl/startup_tests.h"

#include "base/color.h"
#include "base/hash_table.h"
#include "base/platform/clock.h"
#include "base/platform/file.h"
#include "renderer/planner.h"

#include <glad/gl.h>
#include <stdlib.h>

// Floats alone cannot tell the sprites apart this far out.
#define FAR_OUT 1e9

// No two objects of a scene have the same count. Sizes are in pixels.
typedef struct TestObject {
    size_t count;
    ChunkType type;
    Style style;
} TestObject;

typedef struct TestScene {
    Frame *frame;
    Plan plan;
    Backend *cpu;
} TestScene;

static uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static bool scatter(Block *block, size_t rows, ChunkType type, double center, uint32_t *state) {
    Chunk *positions = block->chunks[COLUMN_POSITION] = chunk_create(type, 3, rows);
    Chunk *colors = block->chunks[COLUMN_COLOR] = chunk_create(CHUNK_COLOR, 1, rows);
    if (!positions || !colors)
        return false;
    for (size_t row = 0; row < rows; row++) {
        double position[3];
        for (int i = 0; i < 3; i++)
            position[i] = center + next_random(state) * 0x1p-23 - 1;
        position[2] = round(position[2] * 8) / 8; // so that many depths are equal
        chunk_write(positions, row, 1, position);
        ((uint32_t *)colors->data)[row] = next_random(state) | COLOR_ALPHA;
    }
    return true;
}

static bool add_object(Frame *frame, const TestObject *object) {
    const double center = object->type == CHUNK_F8 ? FAR_OUT : 0, rest = FAR_OUT - center;
    const size_t count = object->count;
    Sprites *sprites = sprites_create();
    if (sprites)
        sprites->blocks = mem_zalloc(blocks_for(count) * sizeof(Block));
    bool ok = sprites && sprites->blocks;
    if (ok) {
        Style *style = &sprites->style;
        *style = object->style;
        style->size_count = 2;
        style->size_px = true;
        style->anchor[0] = style->anchor[1] = 0.5;
        style->lifetime = INFINITY;
        sprites->transform =
            (Transform){.position = {rest, rest, rest}, .rotation = {0, 0, 0, 1}, .scale = 1};
        sprites->serial = UINT64_MAX - count; // which no client's object reaches
        sprites->count = count;
        sprites->widths[COLUMN_POSITION] = 3;
        sprites->widths[COLUMN_COLOR] = 1;
    }
    uint32_t state = (uint32_t)count;
    for (size_t i = 0; ok && i < blocks_for(count); i++)
        ok = scatter(&sprites->blocks[i], block_rows(count, i), object->type, center, &state);
    if (ok) {
        sprites_update_stats(sprites);
        ok = frame_add(frame, (Object){sprites, NULL});
    }
    mem_release(sprites);
    return ok;
}

// False when memory runs out. It must be finished even then.
static bool test_scene_init(TestScene *scene, int width, int height, const TestObject *objects,
                            size_t count, int threads) {
    *scene = (TestScene){.frame = frame_create(), .cpu = cpu_backend_create(threads)};
    Frame *frame = scene->frame;
    if (!frame || !scene->cpu)
        return false;
    frame->width = width;
    frame->height = height;
    frame->camera = (Camera){.position = {FAR_OUT, FAR_OUT, FAR_OUT + 4},
                             .target = {FAR_OUT, FAR_OUT, FAR_OUT},
                             .up = {0, 1, 0},
                             .fov = 30};
    for (size_t i = 0; i < count; i++)
        if (!add_object(frame, &objects[i]))
            return false;
    return plan_build(&scene->plan, &(Drawing){.frame = frame, .supersample = 1}, NULL);
}

static void test_scene_finish(TestScene *scene) {
    plan_finish(&scene->plan);
    if (scene->cpu)
        scene->cpu->destroy(scene->cpu);
    mem_release(scene->frame);
}

// Runs a new job to its end.
static bool draw(Backend *backend, const Plan *plan, RenderJob *job) {
    *job = (RenderJob){.drawing = plan->drawing};
    return backend->submit(backend, plan, job) && (!job->fence || backend->complete(backend, job));
}

static bool alike(const Image *a, const Image *b) {
    // Rounding may change a channel a little, and flip a few pixels on edges.
    enum { MOST_DIFFERENCE = 6, MOST_WRONG_PIXELS = 30 };
    int wrong = 0;
    for (size_t i = 0; i < image_area(a); i++) {
        int most = 0;
        for (int channel = 0; channel < 4; channel++) {
            int own = (int)color_channel(a->pixels[i], channel);
            most = MAX(most, abs(own - (int)color_channel(b->pixels[i], channel)));
        }
        wrong += most > MOST_DIFFERENCE;
    }
    return wrong <= MOST_WRONG_PIXELS;
}

// Small opaque discs and spheres, long opaque bars, and alpha spheres that are translucent or
// solid: each is drawn in a way of its own.
bool self_test(Backend *gl) {
    enum { WIDTH = 64, HEIGHT = 48, MANY = 1200, FEW = 40 };
    const TestObject objects[] = {
        {MANY, CHUNK_F4, {.size = {3, 3}, .opacity = 1}},
        {MANY + 1, CHUNK_F4, {.size = {17, 1}, .opacity = 1, .shape = SHAPE_SQUARE}},
        {MANY + 2, CHUNK_F4, {.size = {5, 5}, .opacity = 1, .shape = SHAPE_SPHERE}},
        {FEW, CHUNK_F8, {.size = {17, 17}, .opacity = 0.7, .shape = SHAPE_SPHERE}},
        {FEW / 4,
         CHUNK_F4,
         {.size = {9, 9}, .opacity = 1, .shape = SHAPE_SPHERE, .blend = BLEND_ALPHA}}};
    bool over_budget = mem_allow_over_budget(true);
    TestScene scene;
    RenderJob expected = {0}, actual = {0};
    bool ok = test_scene_init(&scene, WIDTH, HEIGHT, objects, COUNT_OF(objects), 1) &&
              draw(scene.cpu, &scene.plan, &expected) && draw(gl, &scene.plan, &actual) &&
              alike(&expected.image, &actual.image);
    render_job_release_outputs(&expected);
    render_job_release_outputs(&actual);
    test_scene_finish(&scene);
    mem_allow_over_budget(over_budget);
    return ok;
}

enum { MOST_ROUNDS = 5, KEPT_SECONDS = 30 * 86400 };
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
    RenderJob job;
    const double start = seconds_now();
    const double seconds = draw(backend, plan, &job) ? seconds_now() - start : INFINITY;
    render_job_release_outputs(&job);
    return seconds;
}

// The first frame compiles shaders and touches memory, so it does not count.
static double time_backend(Backend *backend, const Plan *plan) {
    double least = INFINITY;
    if (isinf(time_frame(backend, plan)))
        return least;
    const double deadline = seconds_now() + ENOUGH_SECONDS;
    for (int round = 0; round < MOST_ROUNDS && (!round || seconds_now() < deadline); round++)
        least = fmin(least, time_frame(backend, plan));
    return least;
}

// The scene takes each way of drawing: the compute rasteriser, the billboard shader and the sort.
static Timing measure(Backend *gl, int threads) {
    enum { WIDTH = 1280, HEIGHT = 720 };
    const TestObject objects[] = {
        {400000, CHUNK_F4, {.size = {3, 3}, .opacity = 1}},
        {20000, CHUNK_F4, {.size = {20, 20}, .opacity = 1, .shape = SHAPE_SPHERE}},
        {80000, CHUNK_F4, {.size = {5, 5}, .opacity = 0.5}}};
    Timing timing = {INFINITY, INFINITY, seconds_since_1970()};
    TestScene scene;
    if (test_scene_init(&scene, WIDTH, HEIGHT, objects, COUNT_OF(objects), threads)) {
        timing.gl = time_backend(gl, &scene.plan);
        timing.cpu = time_backend(scene.cpu, &scene.plan);
    }
    test_scene_finish(&scene);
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
