#include "renderer/gl/test_scene.h"

#include "base/color.h"

// Floats alone cannot tell the sprites apart this far out.
#define FAR_OUT 1e9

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

Frame *test_scene_create(int width, int height, const TestObject *objects, size_t count) {
    Frame *frame = frame_create();
    if (!frame)
        return NULL;
    frame->width = width;
    frame->height = height;
    frame->camera = (Camera){.position = {FAR_OUT, FAR_OUT, FAR_OUT + 4},
                             .target = {FAR_OUT, FAR_OUT, FAR_OUT},
                             .up = {0, 1, 0},
                             .fov = 30};
    for (size_t i = 0; i < count; i++)
        if (!add_object(frame, &objects[i])) {
            mem_release(frame);
            return NULL;
        }
    return frame;
}

bool test_scene_draw(Backend *backend, const Plan *plan, RenderJob *job) {
    return backend->submit(backend, plan, job) && (!job->fence || backend->complete(backend, job));
}
