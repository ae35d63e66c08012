#include "renderer/gl/draws.h"

#include "base/platform/clock.h"
#include "renderer/gl/programs.h"

enum {
    LARGE_SPAN = 4096,      // sprites that are worth a draw to themselves
    MOST_BATCHED = 1 << 24, // sprites in an unsorted draw, so that a cancellation is soon seen
    MANY_SPANS = 64,        // in a pass; beyond this, kinds share their draws
    LARGEST_POINT = 64,     // pixels; a larger one wastes more in its corners than it saves
    LARGEST_SLICE = BLOCK_ROWS,
    QUAD_INDICES = 6,
};

#define SLICE_PIXELS 5e7
#define QUICK_SECONDS 0.03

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
    draws->confidence = 1;
    if (draws->gpu->path > PATH_BASIC) {
        if (!buffer_reserve(draws->gpu, &draws->shown, 0, sizeof(GLuint)))
            return false;
        buffer_fill(&draws->shown, sizeof(GLuint), 0);
    }
    return (draws->quads.name || make_quads(draws)) &&
           supply_fill(&draws->supply, draws->gpu, plan);
}

static void issue_quads(Draws *draws, const Batch *batch, size_t count) {
    size_t size = MAX(batch_instance_size(batch), 1), instances = (count + size - 1) / size;
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(MIN(size, count) * QUAD_INDICES),
                            GL_UNSIGNED_SHORT, NULL, (GLsizei)instances);
    draws->calls++;
}

void draws_quads(Draws *draws, const Batch *batch) {
    issue_quads(draws, batch, batch->sprites);
}

// How many sprites a software driver is given at a time. Their size is only an upper bound.
static size_t slice_size(const Draws *draws, const Batch *batch) {
    double area = (double)batch->plan->width * batch->plan->height;
    double pixels = batch->features & FEATURE_LINKS ? 1 : fmin(batch->pixels * batch->pixels, area);
    return (size_t)CLAMP(SLICE_PIXELS * draws->confidence / pixels, 1, LARGEST_SLICE);
}

// A software driver's threads fill in one slice while this one sets up the next. Slices of large
// sprites are waited for, so that a cancellation is soon seen, and grow while they prove quick.
static bool issue(Draws *draws, const Batch *batch, bool points) {
    const Gpu *gpu = draws->gpu;
    for (size_t first = 0, end = 0; first < batch->sprites; first = end) {
        size_t size = gpu->software ? slice_size(draws, batch) : batch->sprites;
        double start = seconds_now();
        size_t left = batch->sprites - first, slices = (left + size - 1) / size;
        end = first + left / slices;
        program_int(gpu, "first_turn", first);
        program_int(gpu, "end_turn", end);
        if (points) {
            glDrawArrays(GL_POINTS, 0, (GLsizei)(end - first));
            draws->calls++;
        } else {
            issue_quads(draws, batch, end - first);
        }
        if (end < batch->sprites && size < LARGEST_SLICE) {
            glFinish();
            draws->confidence *= seconds_now() - start < QUICK_SECONDS ? 4 : 1;
        } else if (end < batch->sprites) {
            glFlush();
        }
        if (drawing_cancelled(&batch->plan->drawing))
            return false;
    }
    return true;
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
    return issue(draws, &batch, features & FEATURE_POINTS);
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

bool draws_billboards(Draws *draws, const Plan *plan, const Pass *pass, size_t first, size_t end) {
    while (first < end) {
        Batch batch = {.plan = plan, .first_span = first};
        for (; first < end && joins(draws, &batch, pass); first++)
            batch_extend(&batch, &draws->supply);
        if (!draw_billboards(draws, batch))
            return false;
    }
    return true;
}
