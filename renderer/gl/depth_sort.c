#include "renderer/gl/depth_sort.h"

#include "renderer/frame/radix_sort.h"
#include "renderer/gl/programs.h"
#include "renderer/primitives/kind.h"

// Enough tiles to fill a GPU, and few enough for the one group that scans their counts.
enum { MOST_TILES = 512, LEAST_TILE = 4 * GROUP_SIZE, DIGIT_BITS = 8, KEY_BITS = 32 };
_Static_assert(1 << DIGIT_BITS == GROUP_SIZE, "a group has a thread for each digit");
_Static_assert(KEY_BITS / DIGIT_BITS % 2 == 0, "the entries end where they began");

// Returns how many it added.
static size_t add_keys(const Span *span, size_t place, PrimitiveSetup *marks, SortItem *keys) {
    size_t added = 0;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->mark(marks, span, first, count);
        for (size_t i = 0; i < count; i++) {
            uint32_t name = (uint32_t)(place * BLOCK_ROWS + first + i);
            if (marks->shown[i])
                keys[added++] = (SortItem){(uint32_t)marks->key[i], {name}};
        }
    }
    return added;
}

static bool sort_on_cpu(Order *order, Gpu *gpu, Batch *batch) {
    SortItem *keys = mem_alloc(2 * batch->sprites * sizeof(SortItem));
    if (!keys)
        return false;
    PrimitiveSetup marks;
    kinds_prepare(batch->plan);
    size_t count = 0;
    for (size_t i = 0; i < batch->span_count; i++)
        count +=
            add_keys(&batch->plan->spans.items[batch->first_span + i], i, &marks, keys + count);
    const SortItem *sorted = sort_far_to_near(keys, keys + count, count);
    uint32_t *names = (uint32_t *)(sorted == keys ? keys + count : keys);
    for (size_t i = 0; i < count; i++)
        names[i] = sorted[i].data[0];
    bool ok = buffer_reserve(gpu, &order->entries, GL_R32UI, count * sizeof *names);
    if (ok)
        buffer_write(&order->entries, 0, count * sizeof *names, names);
    order->sent_bytes += count * sizeof *names;
    batch->sprites = count;
    mem_release(keys);
    return ok;
}

// As sort_keys.comp writes it.
typedef struct Entry {
    GLuint name, key;
} Entry;

typedef struct Round {
    const GpuBuffer *from, *to, *counts;
    size_t entry_count, tile_size, tile_count, digit_shift;
} Round;

static bool run_step(Gpu *gpu, const char *file, const Round *round, size_t groups) {
    if (!program_use(gpu, file, NULL, 0))
        return false;
    program_texels(gpu, "entries", round->from);
    program_storage(gpu, "Moved", round->to);
    program_storage(gpu, "Counts", round->counts);
    program_int(gpu, "entry_count", round->entry_count);
    program_int(gpu, "tile_size", round->tile_size);
    program_int(gpu, "tile_count", round->tile_count);
    program_int(gpu, "digit_shift", round->digit_shift);
    gpu_dispatch(groups);
    return true;
}

static size_t parts_of(size_t count, size_t size) {
    return (count + size - 1) / size;
}

static bool sort_in_shaders(Order *order, Gpu *gpu, size_t count) {
    const size_t groups = parts_of(count, GROUP_SIZE);
    const size_t tile_size = MAX(parts_of(groups, MOST_TILES) * GROUP_SIZE, LEAST_TILE);
    Round round = {.from = &order->entries,
                   .to = &order->spare,
                   .counts = &order->counts,
                   .entry_count = count,
                   .tile_size = tile_size,
                   .tile_count = parts_of(count, tile_size)};
    if (!buffer_reserve(gpu, &order->spare, GL_RG32UI, count * sizeof(Entry)) ||
        !buffer_reserve(gpu, &order->counts, 0, (MOST_TILES + 1) * sizeof(GLuint[GROUP_SIZE])))
        return false;
    for (; round.digit_shift < KEY_BITS; round.digit_shift += DIGIT_BITS) {
        if (!run_step(gpu, "sort_count.comp", &round, round.tile_count) ||
            !run_step(gpu, "sort_scan.comp", &round, 1) ||
            !run_step(gpu, "sort_scatter.comp", &round, round.tile_count))
            return false;
        const GpuBuffer *moved = round.to;
        round.to = round.from;
        round.from = moved;
    }
    return true;
}

// A software driver's buffers are plain memory, and its atomics and barriers are slow.
static bool sort_in_place(const Order *order, size_t count) {
    SortItem *keys = mem_alloc(2 * count * sizeof *keys);
    glBindBuffer(GL_COPY_WRITE_BUFFER, order->entries.name);
    Entry *entries = keys ? glMapBuffer(GL_COPY_WRITE_BUFFER, GL_READ_WRITE) : NULL;
    if (entries) {
        for (size_t i = 0; i < count; i++)
            keys[i] = (SortItem){~entries[i].key, {entries[i].name}};
        const SortItem *sorted = sort_far_to_near(keys, keys + count, count);
        for (size_t i = 0; i < count; i++)
            entries[i].name = sorted[i].data[0];
    }
    mem_release(keys);
    return entries && glUnmapBuffer(GL_COPY_WRITE_BUFFER);
}

static bool sort_on_gpu(Order *order, Gpu *gpu, const FrameResources *resources,
                        const Batch *batch) {
    const size_t count = batch->sprites;
    if (count * sizeof(Entry) > gpu->most_storage)
        return gpu_fail(gpu, "it has more alpha sprites than the GL driver can sort");
    if (!buffer_reserve(gpu, &order->entries, GL_RG32UI, count * sizeof(Entry)) ||
        !resources_use(resources, gpu, "sort_keys.comp", NULL, batch,
                       batch->features & ~(FEATURES_OF_PAINT | FEATURE_POINTS)))
        return false;
    program_storage(gpu, "Entries", &order->entries);
    gpu_dispatch(parts_of(count, GROUP_SIZE));
    return gpu->software && !gpu->eager ? sort_in_place(order, count)
                                        : sort_in_shaders(order, gpu, count);
}

bool order_sort(Order *order, Gpu *gpu, const FrameResources *resources, Batch *batch) {
    if (batch->span_count > MOST_NAMED_SPANS)
        return gpu_fail(gpu, "it has more blended objects than the shaders can number");
    return gpu->path == PATH_BASIC ? sort_on_cpu(order, gpu, batch)
                                   : sort_on_gpu(order, gpu, resources, batch);
}
