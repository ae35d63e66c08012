#include "renderer/gl/compute_raster.h"

#include "renderer/gl/programs.h"

enum {
    LARGEST_RASTERED = 16, // pixels that one thread walks across
    PIXELS_A_SPRITE = 16,  // with fewer sprites, resolving the picture costs more than is saved
};

static size_t winners_size(const Plan *plan) {
    return (size_t)plan->width * (size_t)plan->height * sizeof(uint64_t);
}

static bool compete(Draws *draws, const Batch *batch, unsigned features) {
    if (!resources_use(&draws->resources, draws->gpu, "raster.comp", NULL, batch, features))
        return false;
    program_storage(draws->gpu, "Winners", &draws->winners);
    program_texels(draws->gpu, "winners_so_far", &draws->winners);
    program_storage(draws->gpu, "Shown", &draws->shown);
    gpu_dispatch(batch->span_count);
    draws->calls++;
    return true;
}

static bool rasterize(Draws *draws, const Batch *batch) {
    Gpu *gpu = draws->gpu;
    unsigned features = batch->features | (batch->sprites < WORTH_A_VARIANT ? FEATURES_GENERAL : 0);
    if (!buffer_reserve(gpu, &draws->winners, GL_RG32UI, winners_size(batch->plan)))
        return false;
    buffer_fill(&draws->winners, winners_size(batch->plan), UINT32_MAX);
    if (!compete(draws, batch, features) ||
        (gpu->path < PATH_WIDE && !compete(draws, batch, features | FEATURE_SECOND_PASS)) ||
        !resources_use(&draws->resources, gpu, "fullscreen.vert", "raster_resolve.frag", batch,
                       features))
        return false;
    program_texels(gpu, "winners", &draws->winners);
    gpu_cover();
    draws->calls++;
    return true;
}

// The run of small sprites of one kind that starts at a span. It may be empty.
static Batch small_run(const Draws *draws, const Plan *plan, size_t first, size_t end) {
    Batch batch = {.plan = plan, .first_span = first};
    for (size_t i = first; i < end && batch.span_count < MOST_NAMED_SPANS; i++) {
        if (draws->resources.needs.items[i].pixels > LARGEST_RASTERED ||
            plan->spans.items[i].item->kind != batch_item(&batch)->kind)
            break;
        batch_extend(&batch, &draws->resources);
    }
    return batch;
}

// A group of threads takes each span, so the spans must not be nearly empty.
static bool rasterizing_pays(const Draws *draws, const Batch *run) {
    size_t pixels = (size_t)run->plan->width * (size_t)run->plan->height;
    bool full = run->sprites >= run->span_count * GROUP_SIZE;
    return run->span_count &&
           (draws->gpu->eager || (full && run->sprites * PIXELS_A_SPRITE >= pixels));
}

// Among equal depths the later sprite wins, so the two ways of drawing take their turns in order.
bool raster_pass(Draws *draws, const Plan *plan, const Pass *pass) {
    const Gpu *gpu = draws->gpu;
    size_t most_winners = MIN(gpu->most_storage, gpu->most_texels * sizeof(uint64_t));
    bool may_rasterize = pass->kind == PASS_OPAQUE && winners_size(plan) <= most_winners;
    size_t drawn = pass->first_span;
    for (size_t first = drawn; may_rasterize && first < pass->end_span;) {
        Batch run = small_run(draws, plan, first, pass->end_span);
        if (rasterizing_pays(draws, &run)) {
            if (!draws_billboards(draws, plan, pass, drawn, first) ||
                drawing_cancelled(&plan->drawing) || !rasterize(draws, &run))
                return false;
            drawn = first + run.span_count;
        }
        first += MAX(run.span_count, 1);
    }
    return draws_billboards(draws, plan, pass, drawn, pass->end_span);
}
