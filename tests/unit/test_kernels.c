// The portable kernels, on whatever machine this is, against a plain loop. The build for Arm runs
// this under emulation.
#include "base/color.h"
#include "renderer/frame/backend.h"
#include "renderer/frame/screen_formula.h"
#include "renderer/planner.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 150, HEIGHT = 100, COUNT = 500 };

static Sprites *make_sprites(Blend blend) {
    unsigned short random[3] = {4, 5, 6};
    Sprites *sprites = sprites_create();
    sprites->style =
        (Style){.opacity = 1, .anchor = {0.5, 0.5}, .lifetime = INFINITY, .blend = blend};
    sprites->transform = (Transform){.rotation = {0, 0, 0, 1}, .scale = 1};
    sprites->count = COUNT;
    sprites->blocks = mem_zalloc(sizeof(Block));
    Chunk **chunks = sprites->blocks->chunks;
    chunks[COLUMN_POSITION] = chunk_create(CHUNK_F4, sprites->widths[COLUMN_POSITION] = 3, COUNT);
    chunks[COLUMN_SIZE] = chunk_create(CHUNK_F4, sprites->widths[COLUMN_SIZE] = 1, COUNT);
    chunks[COLUMN_COLOR] = chunk_create(CHUNK_COLOR, sprites->widths[COLUMN_COLOR] = 1, COUNT);
    for (size_t i = 0; i < COUNT; i++) { // quarter pixels, so that no centre lies just by an edge
        double position[3] = {(double)(nrand48(random) % 600) / 4,
                              (double)(nrand48(random) % 400) / 4, (double)i};
        chunk_write(chunks[COLUMN_POSITION], i, 1, position);
        chunk_write(chunks[COLUMN_SIZE], i, 1, &(double){i % 2 ? 3.1 : 9.1});
        ((uint32_t *)chunks[COLUMN_COLOR]->data)[i] = (uint32_t)jrand48(random) | 0x80000000;
    }
    sprites_update_stats(sprites);
    return sprites;
}

static bool pixel_is_right(const Sprites *sprites, int x, int y, uint32_t actual) {
    const Blend blend = (Blend)sprites->style.blend;
    double pixel[3] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        double position[3], size;
        sprites_read(sprites, COLUMN_POSITION, i, 1, position);
        sprites_read(sprites, COLUMN_SIZE, i, 1, &size);
        if (hypot(x + 0.5 + SAMPLE_BIAS - position[0], y + 0.5 + SAMPLE_BIAS - position[1]) >=
            size / 2)
            continue;
        uint32_t color = ((const uint32_t *)sprites_chunk(sprites, COLUMN_COLOR, i)->data)[i];
        double alpha = blend == BLEND_OPAQUE ? 1 : (color >> 24) / 255.0;
        for (int c = 0; c < 3; c++)
            pixel[c] = color_channel(color, c) * alpha +
                       pixel[c] * (blend == BLEND_ADDITIVE ? 1 : 1 - alpha);
    }
    // Alpha sprites stop where all but 1/512 is covered.
    const double within = blend == BLEND_ALPHA ? 1 : 0.501;
    bool right = actual >= COLOR_ALPHA;
    for (int c = 0; c < 3; c++)
        right &= fabs(color_channel(actual, c) - fmin(pixel[c], 255)) <= within;
    return right;
}

int main(void) {
    setenv("SPRITECAST_PORTABLE", "1", 1);
    Backend *cpu = cpu_backend_create(2);
    size_t wrong = 0;
    for (Blend blend = BLEND_OPAQUE; blend <= BLEND_ADDITIVE; blend++) {
        Object object = {make_sprites(blend), NULL};
        Frame frame = {.camera = camera_of_screen(WIDTH, HEIGHT),
                       .width = WIDTH,
                       .height = HEIGHT,
                       .scale = 1,
                       .setting = {.background = COLOR_ALPHA},
                       .objects = {&object, 1, 1}};
        Plan plan = {0};
        RenderJob job = {.drawing = {.frame = &frame, .supersample = 1}};
        if (!plan_build(&plan, &job.drawing, NULL) || !cpu->submit(cpu, &plan, &job))
            abort();
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            wrong += !pixel_is_right(object.sprites, i % WIDTH, i / WIDTH, job.image.pixels[i]);
        render_job_release_outputs(&job);
        plan_finish(&plan);
        object_release(object);
    }
    cpu->destroy(cpu);
    printf("%zu wrong pixels\n", wrong);
    return wrong != 0;
}
