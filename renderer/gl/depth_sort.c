#include "renderer/gl/depth_sort.h"

#include "renderer/frame/radix_sort.h"
#include "renderer/gl/programs.h"
#include "renderer/primitives/kind.h"

// Enough tiles to fill a GPU, and few enough for the one group that scans their counts.
enum { MOST_TILES = 512, LEAST_TILE = 4 * GROUP_SIZE, DIGIT_BITS = 8, KEY_BITS = 32 };
_Static_assert(1 << DIGIT_BITS == GROUP_SIZE, "a group has a thread for each digit");
_Static_assert(KEY_BITS / DIGIT_BITS % 2 == 0, "the entries end where they began");

// Returns how many it added.
static size_t add_keys(const Span *span, size_t place, PrimitiveSetup *setup, SortItem *keys) {
    size_t added = 0;
    for (size_t first = 0; first < span->rows; first += RUN_ROWS) {
        size_t count = run_length(first, span->rows);
        span->item->kind->kernels()->setup(setup, span, first, count);
        for (size_t i = 0; i < count; i++) {
            uint32_t name = (uint32_t)(place * BLOCK_ROWS + first + i);
            if (setup->shown[i])
                keys[added++] = (SortItem){(uint32_t)setup->key[i], {name}};
        }
    }
    return added;
}

static bool sort_on_cpu(DepthSort *sort, GlDevice *device, Batch *batch) {
    SortItem *keys =
        kinds_prepare(batch->plan) ? mem_alloc(2 * batch->sprites * sizeof(SortItem)) : NULL;
    if (!keys)
        return false;
    PrimitiveSetup setup;
    size_t count = 0;
    for (size_t i = 0; i < batch->span_count; i++)
        count +=
            add_keys(&batch->plan->spans.items[batch->first_span + i], i, &setup, keys + count);
    const SortItem *sorted = sort_far_to_near(keys, keys + count, count);
    uint32_t *names = (uint32_t *)(sorted == keys ? keys + count : keys);
    for (size_t i = 0; i < count; i++)
        names[i] = sorted[i].data[0];
    bool ok = buffer_reserve(device, &sort->entries, GL_R32UI, count * sizeof *names);
    if (ok)
        buffer_write(&sort->entries, 0, count * sizeof *names, names);
    sort->sent_bytes += count * sizeof *names;
    batch->sprites = count;
    mem_release(keys);
    return ok;
}

// As sort_keys.comp writes it.
typedef struct Entry {
    GLuint name, key;
} Entry;

typedef struct RadixPass {
    const GlBuffer *from, *to, *counts;
    size_t entry_count, tile_size, tile_count, digit_shift;
} RadixPass;

static bool run_step(GlDevice *device, const char *file, const RadixPass *step, size_t groups) {
    if (!program_use(device, (Program){.first = file}))
        return false;
    program_buffer_texture(device, "entries", step->from);
    program_storage(device, "Moved", step->to);
    program_storage(device, "Counts", step->counts);
    program_int(device, "entry_count", step->entry_count);
    program_int(device, "tile_size", step->tile_size);
    program_int(device, "tile_count", step->tile_count);
    program_int(device, "digit_shift", step->digit_shift);
    dispatch_compute(groups);
    return true;
}

static size_t parts_of(size_t count, size_t size) {
    return (count + size - 1) / size;
}

static bool sort_in_shaders(DepthSort *sort, GlDevice *device, size_t count) {
    const size_t groups = parts_of(count, GROUP_SIZE);
    const size_t tile_size = MAX(parts_of(groups, MOST_TILES) * GROUP_SIZE, LEAST_TILE);
    RadixPass step = {.from = &sort->entries,
                      .to = &sort->spare,
                      .counts = &sort->counts,
                      .entry_count = count,
                      .tile_size = tile_size,
                      .tile_count = parts_of(count, tile_size)};
    if (!buffer_reserve(device, &sort->spare, GL_RG32UI, count * sizeof(Entry)) ||
        !buffer_reserve(device, &sort->counts, 0, (MOST_TILES + 1) * sizeof(GLuint[GROUP_SIZE])))
        return false;
    for (; step.digit_shift < KEY_BITS; step.digit_shift += DIGIT_BITS) {
        if (!run_step(device, "sort_count.comp", &step, step.tile_count) ||
            !run_step(device, "sort_scan.comp", &step, 1) ||
            !run_step(device, "sort_scatter.comp", &step, step.tile_count))
            return false;
        const GlBuffer *moved = step.to;
        step.to = step.from;
        step.from = moved;
    }
    return true;
}

// A software driver's buffers are plain memory, and its atomics and barriers are slow.
static bool sort_in_place(const DepthSort *sort, size_t count) {
    SortItem *keys = mem_alloc(2 * count * sizeof *keys);
    glBindBuffer(GL_COPY_WRITE_BUFFER, sort->entries.name);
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

static bool sort_on_gpu(DepthSort *sort, GlDevice *device, const FrameResources *resources,
                        const Batch *batch) {
    const size_t count = batch->sprites;
    if (count * sizeof(Entry) > device->max_storage)
        return device_fail(device, "it has more alpha sprites than the GL driver can sort");
    if (!buffer_reserve(device, &sort->entries, GL_RG32UI, count * sizeof(Entry)) ||
        !resources_use(resources, device, "sort_keys.comp", NULL, batch,
                       batch->features & ~(FEATURES_OF_FRAGMENTS | FEATURE_POINTS)))
        return false;
    program_storage(device, "Entries", &sort->entries);
    dispatch_compute(parts_of(count, GROUP_SIZE));
    return acts_as_software(device) ? sort_in_place(sort, count)
                                    : sort_in_shaders(sort, device, count);
}

bool depth_sort(DepthSort *sort, GlDevice *device, const FrameResources *resources, Batch *batch) {
    if (batch->span_count > MAX_BATCH_SPANS)
        return device_fail(device, "it has more blended objects than the shaders can number");
    return device->path == PATH_BASIC ? sort_on_cpu(sort, device, batch)
                                      : sort_on_gpu(sort, device, resources, batch);
}
