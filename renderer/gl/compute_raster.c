// The compute rasteriser, for many small opaque sprites: a visibility buffer of depths and sprite
// numbers, filled by atomics and then resolved. See shaders/raster.comp.
#include "renderer/gl/item_records.h"
#include "renderer/gl/passes.h"
#include "renderer/gl/programs.h"

enum {
    LARGEST_RASTERED = 16, // pixels that one thread walks across
    PIXELS_A_SPRITE = 16,  // with fewer sprites, resolving the picture costs more than is saved
};

static size_t visibility_size(const Plan *plan) {
    return (size_t)plan->width * (size_t)plan->height * sizeof(uint64_t);
}

static bool dispatch_raster(Batcher *batcher, const Batch *batch, Features features,
                            bool second_pass) {
    if (!resources_use(&batcher->resources, batcher->device, "raster.comp", NULL, batch, features))
        return false;
    program_storage(batcher->device, "VisibilityBuffer", &batcher->visibility);
    program_buffer_texture(batcher->device, "first_pass_visibility", &batcher->visibility);
    program_storage(batcher->device, "VisibleCount", &batcher->visible_count);
    program_int(batcher->device, "second_pass", second_pass);
    dispatch_compute(batch->span_count);
    glFlush();
    batcher->calls++;
    return true;
}

static bool rasterize(Batcher *batcher, const Batch *batch) {
    GlDevice *device = batcher->device;
    Features features =
        batch->sprites < WORTH_A_VARIANT ? general_features(batch->features) : batch->features;
    if (!buffer_reserve(device, &batcher->visibility, GL_RG32UI, visibility_size(batch->plan)))
        return false;
    buffer_fill(&batcher->visibility, visibility_size(batch->plan), UINT32_MAX);
    if (!dispatch_raster(batcher, batch, features, false) ||
        (device->path < PATH_WIDE && !dispatch_raster(batcher, batch, features, true)) ||
        !resources_use(&batcher->resources, device, "fullscreen.vert", "raster_resolve.frag", batch,
                       features))
        return false;
    program_buffer_texture(device, "visibility", &batcher->visibility);
    draw_fullscreen();
    batcher->calls++;
    return true;
}

// The run of small sprites of one kind that starts at a span. It may be empty.
static Batch small_run(const Batcher *batcher, const Plan *plan, size_t first, size_t end) {
    Batch batch = {.plan = plan, .first_span = first};
    for (size_t i = first; i < end && batch.span_count < MAX_BATCH_SPANS; i++) {
        if ((double)batch.sprites * batch.pixels * batch.pixels >= MOST_DRAW_PIXELS ||
            span_requirements(&batcher->resources, plan, i)->pixels > LARGEST_RASTERED ||
            plan->spans.items[i].item->kind != batch_item(&batch)->kind)
            break;
        batch_extend(&batch, &batcher->resources);
    }
    return batch;
}

// A group of threads takes each span, so the spans must not be nearly empty.
static bool rasterizing_pays(const Batcher *batcher, const Batch *run) {
    size_t pixels = (size_t)run->plan->width * (size_t)run->plan->height;
    bool full = run->sprites >= run->span_count * GROUP_SIZE;
    return run->span_count &&
           (batcher->device->eager || (full && run->sprites * PIXELS_A_SPRITE >= pixels));
}

// Among equal depths the later sprite wins, so the two ways of drawing take their turns in order.
bool raster_pass(Batcher *batcher, const Plan *plan, const Pass *pass) {
    const GlDevice *device = batcher->device;
    size_t most_visibility = MIN(device->max_storage, device->max_texels * sizeof(uint64_t));
    bool may_rasterize = pass->kind == PASS_OPAQUE && visibility_size(plan) <= most_visibility;
    size_t drawn = pass->first_span;
    for (size_t first = drawn; may_rasterize && first < pass->end_span;) {
        Batch run = small_run(batcher, plan, first, pass->end_span);
        if (rasterizing_pays(batcher, &run)) {
            if (!draw_billboards(batcher, plan, pass, drawn, first) ||
                drawing_cancelled(&plan->drawing) || !rasterize(batcher, &run))
                return false;
            drawn = first + run.span_count;
        }
        first += MAX(run.span_count, 1);
    }
    return draw_billboards(batcher, plan, pass, drawn, pass->end_span);
}
