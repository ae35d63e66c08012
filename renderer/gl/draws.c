#include "renderer/gl/draws.h"

#include "renderer/gl/programs.h"

enum {
    LARGE_SPAN = 4096,      // sprites that are worth a draw to themselves
    MOST_BATCHED = 1 << 24, // sprites in an unsorted draw, so that a cancellation is soon seen
    WORTH_A_VARIANT = 1024, // fewer sprites do not repay the pause to compile one
    MANY_SPANS = 64,        // in a pass; beyond this, kinds share their draws
    LARGEST_POINT = 64,     // pixels; a larger one wastes more in its corners than it saves
    LARGEST_RASTERED = 16,  // pixels that one thread walks across
    PIXELS_A_SPRITE = 16,   // with fewer sprites, resolving the picture costs more than is saved
    QUAD_INDICES = 6,
};

void draws_init(Draws *draws, Gpu *gpu) {
    *draws = (Draws){.gpu = gpu};
    supply_init(&draws->supply, gpu);
}

void draws_clear(Draws *draws) {
    supply_clear(&draws->supply, draws->gpu);
}

static bool make_quads(Draws *draws) {
    static const uint16_t CORNERS[QUAD_INDICES] = {0, 1, 2, 2, 1, 3};
    const size_t count = (size_t)INSTANCE_QUADS * QUAD_INDICES;
    uint16_t *indices = mem_alloc(count * sizeof *indices);
    bool ok = indices && buffer_resize(draws->gpu, &draws->quads, 0, count * sizeof *indices);
    for (size_t i = 0; ok && i < count; i++)
        indices[i] = (uint16_t)(i / QUAD_INDICES * 4 + CORNERS[i % QUAD_INDICES]);
    if (ok) {
        buffer_write(&draws->quads, 0, count * sizeof *indices, indices);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, draws->quads.name);
    }
    mem_release(indices);
    return ok;
}

bool draws_begin(Draws *draws, const Plan *plan) {
    draws->calls = draws->order.sent_bytes = 0;
    if (draws->gpu->path > PATH_BASIC) {
        if (!buffer_reserve(draws->gpu, &draws->shown, 0, sizeof(GLuint)))
            return false;
        buffer_fill(&draws->shown, sizeof(GLuint), 0);
    }
    return (draws->quads.name || make_quads(draws)) &&
           supply_fill(&draws->supply, draws->gpu, plan);
}

void draws_quads(Draws *draws, const Batch *batch) {
    size_t size = batch_instance_size(batch), instances = (batch->sprites + size - 1) / size;
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(size * QUAD_INDICES), GL_UNSIGNED_SHORT, NULL,
                            (GLsizei)instances);
    draws->calls++;
}

static unsigned billboard_features(const Draws *draws, const Batch *batch) {
    if (batch->sprites < WORTH_A_VARIANT)
        return batch->features | FEATURES_GENERAL;
    bool points = batch->pixels <= MIN(draws->gpu->largest_point, LARGEST_POINT);
    bool alone = batch->span_count == 1 && batch->sprites >= LARGE_SPAN &&
                 !(batch->features & FEATURE_LINKS) && batch_item(batch)->blend != BLEND_ALPHA;
    return (batch->features & ~(alone ? FEATURE_TABLE : 0U)) | (points ? FEATURE_POINTS : 0);
}

static bool draw_billboards(Draws *draws, Batch batch) {
    Gpu *gpu = draws->gpu;
    unsigned features = billboard_features(draws, &batch);
    batch.features = features & ~FEATURE_POINTS;
    if (batch_item(&batch)->blend == BLEND_ALPHA &&
        !order_sort(&draws->order, gpu, &draws->supply, &batch))
        return false;
    if (!batch.sprites)
        return true;
    if (!supply_use(&draws->supply, gpu, "billboard.vert", "billboard.frag", &batch, features))
        return false;
    program_texels(gpu, "order", &draws->order.entries);
    if (gpu->path > PATH_BASIC)
        program_storage(gpu, "Shown", &draws->shown);
    if (features & FEATURE_POINTS) {
        glDrawArrays(GL_POINTS, 0, (GLsizei)batch.sprites);
        draws->calls++;
    } else {
        draws_quads(draws, &batch);
    }
    return true;
}

static size_t winners_size(const Plan *plan) {
    return (size_t)plan->width * (size_t)plan->height * sizeof(uint64_t);
}

static bool compete(Draws *draws, const Batch *batch, unsigned features) {
    if (!supply_use(&draws->supply, draws->gpu, "raster.comp", NULL, batch, features))
        return false;
    program_storage(draws->gpu, "Winners", &draws->winners);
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
        !supply_use(&draws->supply, gpu, "screen.vert", "resolve.frag", batch, features))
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
        if (draws->supply.needs.items[i].pixels > LARGEST_RASTERED ||
            plan->spans.items[i].item->kind != batch_item(&batch)->kind)
            break;
        batch_extend(&batch, &draws->supply);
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

// Sorted sprites interleave, so their batch is never split. A GPU draws large spans faster
// together.
static bool joins(const Draws *draws, const Batch *batch, const Pass *pass) {
    const Span *first = &batch->plan->spans.items[batch->first_span];
    const Span *next = first + batch->span_count;
    if (!batch->span_count || pass->kind == PASS_ALPHA)
        return true;
    bool large = first->rows >= LARGE_SPAN || next->rows >= LARGE_SPAN;
    bool alike = next->item->kind == first->item->kind;
    return batch->sprites < MOST_BATCHED &&
           !(large && draws->gpu->software && !draws->gpu->eager) &&
           (alike || pass->end_span - pass->first_span > MANY_SPANS);
}

static bool draw_range(Draws *draws, const Plan *plan, const Pass *pass, size_t first, size_t end) {
    while (first < end) {
        Batch batch = {.plan = plan, .first_span = first};
        for (; first < end && joins(draws, &batch, pass); first++)
            batch_extend(&batch, &draws->supply);
        if (drawing_cancelled(&plan->drawing) || !draw_billboards(draws, batch))
            return false;
    }
    return true;
}

// Among equal depths the later sprite wins, so the two ways of drawing take their turns in order.
bool draws_pass(Draws *draws, const Plan *plan, const Pass *pass) {
    const Gpu *gpu = draws->gpu;
    size_t most_winners = MIN(gpu->most_storage, gpu->most_texels * sizeof(uint64_t));
    bool may_rasterize = pass->kind == PASS_OPAQUE && winners_size(plan) <= most_winners;
    size_t drawn = pass->first_span;
    for (size_t first = drawn; may_rasterize && first < pass->end_span;) {
        Batch run = small_run(draws, plan, first, pass->end_span);
        if (rasterizing_pays(draws, &run)) {
            if (!draw_range(draws, plan, pass, drawn, first) || drawing_cancelled(&plan->drawing) ||
                !rasterize(draws, &run))
                return false;
            drawn = first + run.span_count;
        }
        first += MAX(run.span_count, 1);
    }
    return draw_range(draws, plan, pass, drawn, pass->end_span);
}
