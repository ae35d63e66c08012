// The portable kernels, on whatever machine this is, against a plain loop. The build for Arm runs
// this under emulation, so it links only the rasteriser.
#include "base/color.h"
#include "renderer/frame/backend.h"
#include "renderer/plan.h"
#include "renderer/primitives/quad/quad.h"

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
    sprites_settle(sprites);
    return sprites;
}

static uint32_t expected_pixel(const Sprites *sprites, int x, int y) {
    uint32_t pixel = COLOR_ALPHA;
    for (size_t i = 0; i < COUNT; i++) {
        double position[3], size;
        sprites_read(sprites, COLUMN_POSITION, i, 1, position);
        sprites_read(sprites, COLUMN_SIZE, i, 1, &size);
        if (hypot(x + 0.5 + SAMPLE_BIAS - position[0], y + 0.5 + SAMPLE_BIAS - position[1]) >=
            size / 2)
            continue;
        uint32_t color = ((const uint32_t *)sprites_chunk(sprites, COLUMN_COLOR, i)->data)[i],
                 sum = 0;
        color = color_premultiply(color | (sprites->style.blend == BLEND_OPAQUE ? COLOR_ALPHA : 0));
        uint32_t through = sprites->style.blend == BLEND_ADDITIVE ? 255 : 255 - (color >> 24);
        for (int c = 0; c < 4; c++)
            sum |=
                MIN(255, color_channel(color, c) + byte_product(color_channel(pixel, c), through))
                << (8 * c);
        pixel = sum;
    }
    return pixel;
}

int main(void) {
    setenv("SPRITECAST_PORTABLE", "1", 1);
    Backend *cpu = cpu_backend_create(2);
    size_t wrong = 0;
    for (Blend blend = BLEND_OPAQUE; blend <= BLEND_ADDITIVE; blend++) {
        Object object = {make_sprites(blend), NULL};
        Frame frame = {0, camera_of_screen(WIDTH, HEIGHT), WIDTH,          HEIGHT,
                       1, {.background = COLOR_ALPHA},     {&object, 1, 1}};
        Plan plan = {0};
        Image image = {0};
        if (!plan_build(&plan, &(Drawing){.frame = &frame, .supersample = 1}, NULL) ||
            !cpu->draw(cpu, &plan, &(DrawStats){0}) || !cpu->read(cpu, &plan, &image))
            abort();
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            wrong += image.pixels[i] != expected_pixel(object.sprites, i % WIDTH, i / WIDTH);
        image_finish(&image);
        plan_finish(&plan);
        object_release(object);
    }
    cpu->destroy(cpu);
    printf("%zu wrong pixels\n", wrong);
    return wrong != 0;
}
