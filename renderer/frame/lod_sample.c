#include "renderer/frame/lod_sample.h"

#include "base/hash_table.h"
#include "renderer/model/chunk_stats.h"

#include <stdlib.h>

// Every row of a smaller object may matter, and costs little.
enum { LEAST_ROWS = 1 << 15 };

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15

typedef struct SampledChunk {
    uint64_t key; // a hash of all that the chunk was made from
    Chunk *chunk; // retained
} SampledChunk;

static int compare_keys(const void *left, const void *right) {
    uint64_t a = ((const SampledChunk *)left)->key, b = ((const SampledChunk *)right)->key;
    return (a > b) - (a < b);
}

// One of the `step` rows, a power of two, that a kept one stands for. The same one each time, so
// nothing flickers.
static size_t row_for(size_t kept, size_t step) {
    uint64_t mixed = (kept ^ kept >> 7) * HASH_MULTIPLIER;
    mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
    return kept * step + ((size_t)(mixed >> 32) & (step - 1));
}

static Chunk *gather(const Sprites *whole, Column column, size_t block, size_t step,
                     ChunkType type) {
    const size_t first = block * BLOCK_ROWS, rows = block_rows(whole->count / step, block);
    Chunk *chunk = chunk_create(type, sprites_width(whole, column), rows);
    if (!chunk)
        return NULL;
    const size_t size = chunk_row_size(chunk);
    enum { AHEAD = 16 };
    for (size_t i = 0; i < rows; i++) {
        size_t row = row_for(first + i, step),
               next = row_for(first + MIN(i + AHEAD, rows - 1), step);
        const Chunk *upcoming = sprites_chunk(whole, column, next);
        if (upcoming)
            __builtin_prefetch((const char *)upcoming->data +
                               next % BLOCK_ROWS * chunk_row_size(upcoming));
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
    chunk_update_stats(chunk);
    return chunk;
}

// The sampled chunk that stands for one group of `step` blocks, or NULL if they have none.
static bool sample_chunk(LodSample *sample, const LodSample *last, const Sprites *whole,
                         Column column, size_t group, Chunk **chunk) {
    const size_t step = sample->step, end = MIN((group + 1) * step, blocks_for(whole->count));
    struct {
        uint64_t step, group, rows, column;
        double shared;
    } inputs = {step, group, block_rows(whole->count / step, group), column,
                sprites_shared(whole, column)};
    SampledChunk source = {hash_bytes(0, &inputs, sizeof inputs), NULL};
    int type = -1;
    for (size_t i = group * step; i < end; i++) {
        const Chunk *from = *sprites_slot(whole, column, i);
        source.key =
            (source.key ^ source.key >> 29 ^ (from ? from->generation : 0)) * HASH_MULTIPLIER;
        type = from ? MAX(type, from->type) : type;
    }
    if (type < 0)
        return true;
    if (!DYN_ARRAY_RESERVE(&sample->chunks, sample->chunks.count + 1))
        return false;
    const SampledChunk *known =
        last->chunks.count
            ? bsearch(&source, last->chunks.items, last->chunks.count, sizeof source, compare_keys)
            : NULL;
    source.chunk = known ? mem_retain(known->chunk)
                         : gather(whole, column, group, step,
                                  column == COLUMN_WEIGHT ? CHUNK_F8 : (ChunkType)type);
    *chunk = mem_retain(source.chunk);
    return source.chunk && DYN_ARRAY_PUSH(&sample->chunks, source);
}

// `seen` has a flag for each of its groups of blocks. Those out of view are left out.
static bool add_sampled(LodSample *sample, const LodSample *last, Object object, const bool *seen) {
    const Sprites *whole = object.sprites;
    const size_t rows = whole->count / sample->step;
    size_t count = 0;
    for (size_t group = 0; group < blocks_for(rows); group++)
        count += seen[group] ? block_rows(rows, group) : 0;
    Sprites *sampled = sprites_copy_empty(whole, count);
    if (!sampled)
        return false;
    sampled->style.weight *= (double)sample->step;
    if (whole->style.blend == BLEND_ADDITIVE)
        sampled->style.opacity *= (double)sample->step;
    bool ok = true;
    for (int column = 0; column < sprites_column_count(whole); column++)
        for (size_t group = 0, block = 0;
             ok && sprites_has(whole, column) && group < blocks_for(rows); group++)
            if (seen[group])
                ok = sample_chunk(sample, last, whole, column, group,
                                  sprites_slot(sampled, column, block++));
    ok = ok && frame_add(sample->frame, (Object){sampled, object.texture});
    mem_release(sampled);
    return ok;
}

// Links, faces and trails name rows by their numbers, and a liquid would fall into drops.
static bool can_sample(const Sprites *sprites, size_t step) {
    return sprites->count >= MAX(LEAST_ROWS, step) && !sprites_link_count(sprites) &&
           !sprites->faces.elements.corners && !sprites->trail &&
           sprites->style.shape != SHAPE_LIQUID;
}

// An object that can be sampled has one part, so its spans lie together.
static bool add_large_objects(LodSample *sample, const LodSample *last, const Plan *plan) {
    const Span *spans = plan->spans.items;
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < plan->spans.count; first = end) {
        const AnimatedObject *now = &spans[first].item->now;
        while (end < plan->spans.count && spans[end].item->now.sprites == now->sprites)
            end++;
        if (!can_sample(now->sprites, sample->step))
            continue;
        bool *seen = mem_zalloc(blocks_for(now->sprites->count) / sample->step + 1);
        for (size_t i = first; seen && i < end; i++)
            seen[span_first_row(&spans[i]) / BLOCK_ROWS / sample->step] = true;
        ok = seen && add_sampled(sample, last, (Object){now->sprites, now->texture}, seen);
        mem_release(seen);
    }
    return ok;
}

static size_t choose_step(double excess, size_t last) {
    size_t step = 2;
    while ((double)step < excess)
        step *= 2;
    // A new step gathers every row afresh.
    return last == 2 * step && excess > 0.7 * (double)step ? last : step;
}

const Frame *lod_sample_frame(LodSample *sample, const Plan *plan, size_t least_step) {
    const Frame *frame = plan->frame;
    const size_t most = plan->drawing.most_rows;
    mem_release(sample->frame);
    sample->frame = NULL;
    if (!most || (plan->rows <= most && least_step == 1)) {
        if (plan->rows < sample->rows / 4 || mem_under_pressure())
            lod_sample_finish(sample);
        return NULL;
    }
    LodSample last = *sample;
    const size_t step = choose_step((double)plan->rows / (double)most, last.step);
    *sample =
        (LodSample){.frame = frame_create(), .step = MAX(step, least_step), .rows = plan->rows};
    bool ok = sample->frame;
    if (ok) {
        *sample->frame = *frame;
        sample->frame->sampled = true;
        memset(&sample->frame->objects, 0, sizeof frame->objects);
    }
    ok = ok && add_large_objects(sample, &last, plan) && sample->frame->objects.count;
    for (size_t i = 0; ok && i < frame->objects.count; i++)
        ok = can_sample(frame->objects.items[i].sprites, sample->step) ||
             frame_add(sample->frame, frame->objects.items[i]);
    lod_sample_finish(&last);
    if (!ok || !DYN_ARRAY_SORT(&sample->chunks, compare_keys))
        lod_sample_finish(sample);
    return sample->frame;
}

void lod_sample_finish(LodSample *sample) {
    mem_release(sample->frame);
    for (size_t i = 0; i < sample->chunks.count; i++)
        mem_release(sample->chunks.items[i].chunk);
    DYN_ARRAY_FINISH(&sample->chunks);
    *sample = (LodSample){0};
}
