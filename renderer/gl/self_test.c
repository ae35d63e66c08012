#include "renderer/gl/self_test.h"

#include "base/color.h"
#include "renderer/planner.h"

#include <stdlib.h>

enum { WIDTH = 64, HEIGHT = 48, MANY = 1200, FEW = 40 };
// Rounding may change a channel a little, and flip a few pixels on edges.
enum { MOST_DIFFERENCE = 6, MOST_WRONG_PIXELS = 30 };
// Floats alone cannot tell the sprites apart this far out.
#define FAR_OUT 1e9

static uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return *state >> 8;
}

static bool scatter(Sprites *sprites, ChunkType type, double center) {
    Chunk **chunks = sprites->blocks->chunks;
    chunks[COLUMN_POSITION] =
        chunk_create(type, sprites->widths[COLUMN_POSITION] = 3, sprites->count);
    chunks[COLUMN_COLOR] =
        chunk_create(CHUNK_COLOR, sprites->widths[COLUMN_COLOR] = 1, sprites->count);
    if (!chunks[COLUMN_POSITION] || !chunks[COLUMN_COLOR])
        return false;
    uint32_t state = (uint32_t)sprites->count;
    for (size_t row = 0; row < sprites->count; row++) {
        double position[3];
        for (int i = 0; i < 3; i++)
            position[i] = center + next_random(&state) * 0x1p-23 - 1;
        position[2] = round(position[2] * 8) / 8; // so that many depths are equal
        chunk_write(chunks[COLUMN_POSITION], row, 1, position);
        ((uint32_t *)chunks[COLUMN_COLOR]->data)[row] = next_random(&state) | COLOR_ALPHA;
    }
    return true;
}

static bool add_object(Frame *frame, size_t count, ChunkType type, Style style) {
    const double center = type == CHUNK_F8 ? FAR_OUT : 0, rest = FAR_OUT - center;
    Sprites *sprites = sprites_create();
    if (sprites)
        sprites->blocks = mem_zalloc(sizeof(Block));
    bool ok = sprites && sprites->blocks;
    if (ok) {
        style.size_count = 2;
        style.size_px = true;
        style.anchor[0] = style.anchor[1] = 0.5;
        style.lifetime = INFINITY;
        sprites->style = style;
        sprites->transform =
            (Transform){.position = {rest, rest, rest}, .rotation = {0, 0, 0, 1}, .scale = 1};
        sprites->serial = UINT64_MAX - count; // which no client's object reaches
        sprites->count = count;
        ok = scatter(sprites, type, center);
    }
    if (ok) {
        sprites_update_stats(sprites);
        ok = frame_add(frame, (Object){sprites, NULL});
    }
    mem_release(sprites);
    return ok;
}

// Small opaque discs, long opaque bars, and alpha spheres that are translucent or solid: each is
// drawn in a way of its own.
static Frame *create_scene(void) {
    Frame *frame = frame_create();
    if (!frame)
        return NULL;
    frame->width = WIDTH;
    frame->height = HEIGHT;
    frame->camera = (Camera){.position = {FAR_OUT, FAR_OUT, FAR_OUT + 4},
                             .target = {FAR_OUT, FAR_OUT, FAR_OUT},
                             .up = {0, 1, 0},
                             .fov = 30};
    if (add_object(frame, MANY, CHUNK_F4, (Style){.size = {3, 3}, .opacity = 1}) &&
        add_object(frame, MANY + 1, CHUNK_F4,
                   (Style){.size = {17, 1}, .opacity = 1, .shape = SHAPE_SQUARE}) &&
        add_object(frame, FEW, CHUNK_F8,
                   (Style){.size = {17, 17}, .opacity = 0.7, .shape = SHAPE_SPHERE}) &&
        add_object(
            frame, FEW / 4, CHUNK_F4,
            (Style){.size = {9, 9}, .opacity = 1, .shape = SHAPE_SPHERE, .blend = BLEND_ALPHA}))
        return frame;
    mem_release(frame);
    return NULL;
}

static bool run_job(Backend *backend, const Plan *plan, RenderJob *job) {
    return backend->submit(backend, plan, job) && (!job->fence || backend->complete(backend, job));
}

static bool alike(const Image *a, const Image *b) {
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

bool self_test(Backend *backend) {
    bool over_budget = mem_allow_over_budget(true);
    Frame *frame = create_scene();
    Backend *cpu = cpu_backend_create(1);
    Plan plan = {0};
    RenderJob expected = {.drawing = {.frame = frame, .supersample = 1}};
    RenderJob actual = {.drawing = expected.drawing};
    bool ok = frame && cpu && plan_build(&plan, &expected.drawing, NULL) &&
              run_job(cpu, &plan, &expected) && run_job(backend, &plan, &actual) &&
              alike(&expected.image, &actual.image);
    render_job_release_outputs(&expected);
    render_job_release_outputs(&actual);
    plan_finish(&plan);
    if (cpu)
        cpu->destroy(cpu);
    mem_release(frame);
    mem_allow_over_budget(over_budget);
    return ok;
}
