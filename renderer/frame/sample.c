#include "renderer/frame/sample.h"

#include "base/table.h"

#include <stdlib.h>

// Every row of a smaller object may matter, and costs little.
enum { LEAST_ROWS = 1 << 15 };

typedef struct Source {
    uint64_t key; // a hash of all that the chunk was made from
    Chunk *chunk; // borrowed from the sample's frame
} Source;

static int compare_sources(const void *left, const void *right) {
    uint64_t a = ((const Source *)left)->key, b = ((const Source *)right)->key;
    return (a > b) - (a < b);
}

// One of the `step` rows that a kept one stands for. The same one each time, so nothing flickers.
static size_t row_for(size_t kept, size_t step) {
    uint64_t mixed = (kept ^ kept >> 7) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
    return kept * step + (size_t)(mixed >> 32) % step;
}

static Chunk *gather(const Sprites *whole, Column column, size_t block, size_t step,
                     ChunkType type) {
    const size_t first = block * BLOCK_ROWS, rows = block_rows(whole->count / step, block);
    Chunk *chunk = chunk_create(type, sprites_width(whole, column), rows);
    if (!chunk)
        return NULL;
    const size_t size = chunk_row_size(chunk);
    for (size_t i = 0; i < rows; i++) {
        size_t row = row_for(first + i, step);
        const Chunk *from = sprites_chunk(whole, column, row);
        if (from && from->type == type && column != COLUMN_WEIGHT) {
            memcpy((char *)chunk->data + i * size,
                   (const char *)from->data + row % BLOCK_ROWS * size, size);
            continue;
        }
        double values[MOST_WIDTH];
        sprites_read(whole, column, row, 1, values);
        values[0] *= column == COLUMN_WEIGHT ? (double)step : 1;
        chunk_write(chunk, i, 1, values);
    }
    chunk_summarize(chunk);
    return chunk;
}

// Sets one chunk of the thin object, unless the rows that it stands for have none.
static bool thin_chunk(Sample *sample, const Sample *last, Sprites *thin, const Sprites *whole,
                       Column column, size_t block) {
    const size_t step = sample->step, end = MIN((block + 1) * step, blocks_for(whole->count));
    struct {
        uint64_t step, block, rows, column;
        double shared;
    } recipe = {step, block, block_rows(thin->count, block), column, sprites_shared(whole, column)};
    Source source = {hash_bytes(0, &recipe, sizeof recipe), NULL};
    int type = -1;
    for (size_t i = block * step; i < end; i++) {
        const Chunk *from = *sprites_slot(whole, column, i);
        source.key =
            hash_bytes(source.key, from ? &from->generation : &(uint64_t){0}, sizeof(uint64_t));
        type = from ? MAX(type, from->type) : type;
    }
    if (type < 0)
        return true;
    const Source *known = last->sources.count
                              ? bsearch(&source, last->sources.items, last->sources.count,
                                        sizeof source, compare_sources)
                              : NULL;
    source.chunk = known ? mem_retain(known->chunk)
                         : gather(whole, column, block, step,
                                  column == COLUMN_WEIGHT ? CHUNK_F8 : (ChunkType)type);
    *sprites_slot(thin, column, block) = source.chunk;
    return source.chunk && VECTOR_PUSH(&sample->sources, source);
}

static bool add_thinned(Sample *sample, const Sample *last, Object object) {
    const Sprites *whole = object.sprites;
    Sprites *thin = sprites_copy(whole);
    if (!thin)
        return false;
    thin->count = whole->count / sample->step;
    thin->totals = whole->totals; // so that its colours keep their range
    thin->style.weight *= (double)sample->step;
    if (whole->style.blend == BLEND_ADDITIVE)
        thin->style.opacity *= (double)sample->step;
    bool ok = true;
    for (int column = 0; column < sprites_column_count(whole); column++) {
        if (!sprites_has(whole, column))
            continue;
        for (size_t block = 0; block < blocks_for(whole->count); block++) {
            mem_release(*sprites_slot(thin, column, block));
            *sprites_slot(thin, column, block) = NULL;
        }
        for (size_t block = 0; ok && block < blocks_for(thin->count); block++)
            ok = thin_chunk(sample, last, thin, whole, column, block);
    }
    ok = ok && frame_add(sample->frame, (Object){thin, object.texture});
    mem_release(thin);
    return ok;
}

// Links and trails name rows by their numbers.
static bool can_thin(const Sprites *sprites, size_t step) {
    return sprites->count >= MAX(LEAST_ROWS, step) && !sprites_link_count(sprites) &&
           !sprites->trail;
}

bool sample_take(Sample *sample, const Frame *frame, double excess) {
    Sample last = *sample;
    *sample = (Sample){.frame = frame_create(), .step = 2};
    while ((double)sample->step < excess)
        sample->step *= 2;
    if (last.step == 2 * sample->step && excess > 0.7 * (double)sample->step)
        sample->step = last.step; // a new step gathers every row afresh
    bool ok = sample->frame, thinned = false;
    if (ok) {
        *sample->frame = *frame;
        memset(&sample->frame->objects, 0, sizeof frame->objects);
    }
    for (size_t i = 0; ok && i < frame->objects.count; i++) {
        Object object = frame->objects.items[i];
        bool thins = can_thin(object.sprites, sample->step);
        ok = thins ? add_thinned(sample, &last, object) : frame_add(sample->frame, object);
        thinned |= thins;
    }
    sample_finish(&last);
    if (ok && thinned && VECTOR_SORT(&sample->sources, compare_sources))
        return true;
    sample_finish(sample);
    return false;
}

void sample_finish(Sample *sample) {
    mem_release(sample->frame);
    VECTOR_FINISH(&sample->sources);
    *sample = (Sample){0};
}
