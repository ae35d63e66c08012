#include "renderer/model/sprites.h"

#include "base/space.h"
#include "base/vector.h"

static void sprites_finish(void *block) {
    Sprites *sprites = block;
    for (size_t i = 0; i < blocks_for(sprites->count); i++)
        for (int column = 0; column < COLUMN_COUNT; column++)
            if (sprites->blocks[i].chunks[column])
                mem_release(sprites->blocks[i].chunks[column]);
    mem_release(sprites->blocks);
    mem_release(sprites->id);
    mem_release(sprites->tweens);
    mem_release(sprites->queue);
    mem_release(sprites->style.colors);
    mem_release(sprites->style.sequence);
}

Sprites *sprites_create(void) {
    return mem_object(sizeof(Sprites), sprites_finish);
}

Sprites *sprites_copy(const Sprites *sprites) {
    Block *blocks = mem_copy(sprites->blocks, blocks_for(sprites->count) * sizeof(Block));
    Sprites *copy = blocks ? sprites_create() : NULL;
    if (!copy) {
        mem_release(blocks);
        return NULL;
    }
    *copy = *sprites;
    copy->blocks = blocks;
    copy->totals.valid = false;
    for (size_t i = 0; i < blocks_for(copy->count); i++)
        for (int column = 0; column < COLUMN_COUNT; column++)
            if (blocks[i].chunks[column])
                mem_retain(blocks[i].chunks[column]);
    mem_retain(copy->id);
    mem_retain(copy->tweens);
    mem_retain(copy->queue);
    mem_retain(copy->style.colors);
    mem_retain(copy->style.sequence);
    return copy;
}

void sprites_settle(Sprites *sprites) {
    if (sprites->totals.valid)
        return;
    Totals totals = {.valid = true, .values = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < blocks_for(sprites->count); i++) {
        Chunk **chunks = sprites->blocks[i].chunks;
        for (int column = 0; column < COLUMN_COUNT; column++)
            if (chunks[column])
                chunk_summarize(chunks[column]);
        totals.non_finite +=
            chunks[COLUMN_POSITION] ? chunks[COLUMN_POSITION]->summary.non_finite : 0;
        totals.translucent |= chunks[COLUMN_COLOR] && chunks[COLUMN_COLOR]->summary.translucent;
        if (chunks[COLUMN_VALUE]) {
            totals.values[0] = MIN(totals.values[0], chunks[COLUMN_VALUE]->summary.min[0]);
            totals.values[1] = MAX(totals.values[1], chunks[COLUMN_VALUE]->summary.max[0]);
        }
    }
    if (totals.values[0] > totals.values[1]) {
        totals.values[0] = 0;
        totals.values[1] = 1;
    }
    sprites->totals = totals;
}

Object object_retain(Object object) {
    return (Object){mem_retain(object.sprites), mem_retain(object.texture)};
}

void object_release(Object object) {
    mem_release(object.sprites);
    mem_release(object.texture);
}

int sprites_width(const Sprites *sprites, Column column) {
    if (column == COLUMN_SIZE)
        return MAX(1, sprites->widths[column]);
    bool vector = column == COLUMN_POSITION || column == COLUMN_DRIFT || column == COLUMN_GAINED ||
                  column == COLUMN_TARGET;
    return vector ? 3 : 1;
}

double sprites_shared(const Sprites *sprites, Column column) {
    if (column >= COLUMN_PUBLIC_COUNT)
        return sprites->past[column - COLUMN_PUBLIC_COUNT];
    if (sprites->widths[column])
        return 0;
    switch (column) {
    case COLUMN_ROTATION:
        return sprites->style.rotation;
    case COLUMN_SPIN:
        return sprites->style.spin;
    case COLUMN_FRAME:
        return sprites->style.frame;
    case COLUMN_LIFETIME:
        return sprites->style.lifetime;
    default:
        return 0;
    }
}

void sprites_read(const Sprites *sprites, Column column, size_t row, size_t count, double *values) {
    const Chunk *chunk = sprites_chunk(sprites, column, row);
    if (chunk) {
        chunk_read(chunk, row % BLOCK_ROWS, count, values);
        return;
    }
    double shared = sprites_shared(sprites, column);
    for (size_t i = 0, end = count * (size_t)sprites_width(sprites, column); i < end; i++)
        values[i] = shared;
}

Range sprites_range(const Sprites *sprites, Column column, size_t block, int part) {
    const Chunk *chunk = sprites->blocks[block].chunks[column];
    if (chunk)
        return (Range){chunk->summary.min[part], chunk->summary.max[part]};
    double shared = sprites_shared(sprites, column);
    return (Range){shared, shared};
}

bool sprites_drift(const Sprites *sprites) {
    return sprites->widths[COLUMN_DRIFT] || sprites->widths[COLUMN_GAINED] ||
           !is_zero3(sprites->style.acceleration);
}

bool sprites_spin(const Sprites *sprites) {
    return sprites->widths[COLUMN_SPIN] || sprites->style.spin != 0;
}

bool sprites_expire(const Sprites *sprites) {
    return sprites->widths[COLUMN_LIFETIME] || isfinite(sprites->style.lifetime);
}

void sprites_value_range(const Sprites *sprites, double range[2]) {
    memcpy(range, sprites->style.has_range ? sprites->style.range : sprites->totals.values,
           2 * sizeof(double));
}

const uint32_t *style_colormap(const Style *style, size_t *count) {
    *count = style->colors ? style->colors->count : COLORMAP_NAMED_SIZE;
    return style->colors ? style->colors->items : NAMED_COLORMAPS[style->colormap];
}
