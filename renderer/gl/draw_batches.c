#include "renderer/gl/draw_batches.h"

#include "base/platform/clock.h"
#include "renderer/gl/item_records.h"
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

void batcher_init(Batcher *batcher, GlDevice *device) {
    *batcher = (Batcher){.device = device};
    resources_init(&batcher->resources, device);
}

static bool make_quads(Batcher *batcher) {
    static const uint16_t CORNERS[QUAD_INDICES] = {0, 1, 2, 2, 1, 3};
    const size_t count = (size_t)INSTANCE_QUADS * QUAD_INDICES;
    uint16_t *indices = mem_alloc(count * sizeof *indices);
    bool ok =
        indices && buffer_resize(batcher->device, &batcher->quads, 0, count * sizeof *indices);
    for (size_t i = 0; ok && i < count; i++)
        indices[i] = (uint16_t)(i / QUAD_INDICES * 4 + CORNERS[i % QUAD_INDICES]);
    if (ok) {
        buffer_write(&batcher->quads, 0, count * sizeof *indices, indices);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, batcher->quads.name);
    }
    mem_release(indices);
    return ok;
}

bool batcher_begin(Batcher *batcher, const Plan *plan) {
    batcher->calls = batcher->sort.sent_bytes = 0;
    batcher->slice_scale = 1;
    return (batcher->quads.name || make_quads(batcher)) &&
           peeling_reserve(&batcher->peeling, batcher->device, plan) &&
           resources_fill(&batcher->resources, batcher->device, plan);
}

bool batcher_begin_view(Batcher *batcher) {
    if (batcher->device->path == PATH_BASIC)
        return true;
    if (!buffer_reserve(batcher->device, &batcher->visible_count, 0, sizeof(GLuint)))
        return false;
    buffer_fill(&batcher->visible_count, sizeof(GLuint), 0);
    return true;
}

void draw_sprites(Batcher *batcher, const Batch *batch, size_t count) {
    size_t size = MAX(batch_instance_size(batch), 1), instances = (count + size - 1) / size;
    if (batch->features & FEATURE_POINTS)
        glDrawArrays(GL_POINTS, 0, (GLsizei)count);
    else
        glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(MIN(size, count) * QUAD_INDICES),
                                GL_UNSIGNED_SHORT, NULL, (GLsizei)instances);
    batcher->calls++;
}

// How many sprites the driver is given at a time. Their size is only an upper bound.
static size_t slice_size(const Batcher *batcher, const Batch *batch) {
    double area = (double)batch->plan->width * batch->plan->height;
    double pixels = fmin(batch->pixels * batch->pixels, area);
    if (!acts_as_software(batcher->device))
        return (size_t)CLAMP(MOST_DRAW_PIXELS / pixels, 1, (double)batch->sprites);
    pixels = batch->features & FEATURE_LINKS ? 1 : pixels;
    return (size_t)CLAMP(SLICE_PIXELS * batcher->slice_scale / pixels, 1, LARGEST_SLICE);
}

// Each slice is submitted apart. A software driver's threads fill in one while this one sets up the
// next. Its slices of large sprites are waited for, so that a cancellation is soon seen, and grow
// while they prove quick.
static bool issue(Batcher *batcher, const Batch *batch, size_t from, size_t to) {
    const GlDevice *device = batcher->device;
    for (size_t first = from, end = 0; first < to; first = end) {
        size_t size = slice_size(batcher, batch);
        double start = seconds_now();
        size_t left = to - first, slices = (left + size - 1) / size;
        end = first + left / slices;
        program_int(device, "slice_first", first);
        program_int(device, "slice_end", end);
        draw_sprites(batcher, batch, end - first);
        if (end < to && acts_as_software(device) && size < LARGEST_SLICE) {
            glFinish();
            batcher->slice_scale *= seconds_now() - start < QUICK_SECONDS ? 4 : 1;
        } else if (end < to || !device->software) {
            glFlush();
        }
        if (drawing_cancelled(&batch->plan->drawing))
            return false;
    }
    return true;
}

static Features billboard_features(const Batcher *batcher, const Batch *batch) {
    if (batch->sprites < WORTH_A_VARIANT)
        return general_features(batch->features);
    bool points = batch->pixels <= MIN(batcher->device->max_point_size, LARGEST_POINT);
    bool alone = batch->span_count == 1 && batch->sprites >= LARGE_SPAN &&
                 !(batch->features & FEATURE_LINKS) && batch_item(batch)->blend != BLEND_ALPHA;
    return (batch->features & ~(alone ? (Features)FEATURE_TABLE : 0)) |
           (points ? FEATURE_POINTS : 0);
}

static Features peel_features(const Pass *pass) {
    return pass->layer->peeled && pass->kind != PASS_OPAQUE ? FEATURE_PEELS : 0;
}

// `sprite_ids` is needed for DRAWN_REST alone.
static bool use_billboards(Batcher *batcher, const Batch *batch, Drawn drawn,
                           const GlTexture *sprite_ids) {
    GlDevice *device = batcher->device;
    if (!resources_use(&batcher->resources, device, "billboard.vert", "billboard.frag", batch,
                       batch->features))
        return false;
    program_int(device, "drawn", drawn);
    if (batch->features & FEATURE_PEELS)
        peeling_bind(&batcher->peeling, device,
                     &batch->plan->layers.items[batch_item(batch)->layer]);
    program_texture(device, "sprite_ids", drawn == DRAWN_REST ? sprite_ids : &(GlTexture){0});
    program_buffer_texture(device, "order", &batcher->sort.entries);
    if (device->path > PATH_BASIC)
        program_storage(device, "VisibleCount", &batcher->visible_count);
    return true;
}

// In the order of their spans, so that the newest wins a tie. It is for the peeled spans, or else
// for those that may be solid, and leaves out long runs of others.
static bool issue_by_age(Batcher *batcher, const Batch *batch, bool peeled) {
    size_t first = 0, end = 0, next = 0;
    for (size_t i = 0; i < batch->span_count; i++) {
        const Span *span = &batch->plan->spans.items[batch->first_span + i];
        const bool wanted = peeled ? span->item->peeled : span->solid;
        if (wanted && (first == end || next - end >= LARGE_SPAN)) {
            if (!issue(batcher, batch, first, end))
                return false;
            first = next;
        }
        next += span->rows;
        end = wanted ? next : end;
    }
    return issue(batcher, batch, first, end);
}

static bool draw_solids(Batcher *batcher, RenderTarget *target, const Batch *batch) {
    target_begin_solids(target);
    bool ok =
        use_billboards(batcher, batch, DRAWN_SOLID, NULL) && issue_by_age(batcher, batch, false);
    target_end_solids(target);
    return ok;
}

static bool draw_in_order(Batcher *batcher, const Batch *batch, Drawn drawn,
                          const GlTexture *sprite_ids) {
    return !batch->sprites || (use_billboards(batcher, batch, drawn, sprite_ids) &&
                               issue(batcher, batch, 0, batch->sprites));
}

// Finds and fills the layers from near to far, until one is empty.
static bool peel(Batcher *batcher, RenderTarget *target, const Pass *pass, const Batch *batch) {
    DepthPeeling *peeling = &batcher->peeling;
    GLuint query, found = GL_TRUE;
    bool ok = true;
    int count = 0;
    glGenQueries(1, &query);
    while (ok && found && count < PEEL_COUNT) {
        peeling_begin_layer(peeling, target, pass, PEEL_FIND, count);
        glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
        ok = use_billboards(batcher, batch, DRAWN_ALL, NULL) && issue_by_age(batcher, batch, true);
        glEndQuery(GL_ANY_SAMPLES_PASSED);
        glBlendEquation(GL_FUNC_ADD);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &found);
        if (ok && found) {
            peeling_begin_layer(peeling, target, pass, PEEL_FILL, count++);
            ok = use_billboards(batcher, batch, DRAWN_ALL, NULL) &&
                 issue_by_age(batcher, batch, true);
        }
    }
    glDeleteQueries(1, &query);
    peeling->count = count;
    return ok;
}

// From back to front: what lies behind the last layer, the layers, and what is seen through them.
static bool draw_peeled(Batcher *batcher, RenderTarget *target, const Pass *pass, Batch *batch) {
    DepthPeeling *peeling = &batcher->peeling;
    const Drawn drawn = pass->solids == SOLIDS_CROSSING ? DRAWN_REST : DRAWN_ALL;
    bool others = false;
    for (size_t i = pass->first_span; i < pass->end_span; i++)
        others |= !batch->plan->spans.items[i].item->peeled;
    if (!peel(batcher, target, pass, batch))
        return false;
    const bool behind = peeling->count == PEEL_COUNT;
    target_begin_pass(target, pass);
    peeling->stage = PEEL_BEHIND;
    if (((behind || others) &&
         !depth_sort(&batcher->sort, batcher->device, &batcher->resources, batch)) ||
        (behind && !draw_in_order(batcher, batch, drawn, &target->sprite_ids)) ||
        !peeling_composite(peeling, batcher->device))
        return false;
    target_begin_pass(target, pass);
    peeling->stage = PEEL_THROUGH;
    return !others || draw_in_order(batcher, batch, drawn, &target->sprite_ids);
}

// Sorted sprites interleave, so they are all one batch.
bool draw_sorted(Batcher *batcher, RenderTarget *target, const Plan *plan, const Pass *pass) {
    Batch batch = batch_of(&batcher->resources, plan, pass->first_span, pass->end_span);
    batch.features = billboard_features(batcher, &batch) | peel_features(pass);
    batcher->peeling.stage = PEEL_NONE;
    if (pass->solids == SOLIDS_CROSSING) {
        batch.features |= FEATURE_SOLIDS;
        if (!draw_solids(batcher, target, &batch))
            return false;
    }
    if (pass->layer->peeled)
        return draw_peeled(batcher, target, pass, &batch);
    if (!depth_sort(&batcher->sort, batcher->device, &batcher->resources, &batch))
        return false;
    if (pass->solids != SOLIDS_SORTED)
        return draw_in_order(batcher, &batch,
                             pass->solids == SOLIDS_CROSSING ? DRAWN_REST : DRAWN_ALL,
                             &target->sprite_ids);
    batch.features |= FEATURE_SOLID_KEYS;
    target_begin_sorted(target);
    bool drawn = draw_in_order(batcher, &batch, DRAWN_ALL, NULL);
    return target_end_sorted(target, batcher->device) && drawn;
}

// A GPU draws large spans faster together.
static bool can_extend(const Batcher *batcher, const Batch *batch, const Pass *pass) {
    const Span *first = &batch->plan->spans.items[batch->first_span];
    const Span *next = first + batch->span_count;
    if (!batch->span_count)
        return true;
    bool large = first->rows >= LARGE_SPAN || next->rows >= LARGE_SPAN;
    bool alike = next->item->kind == first->item->kind;
    return batch->sprites < MOST_BATCHED && !(large && acts_as_software(batcher->device)) &&
           (alike || pass->end_span - pass->first_span > MANY_SPANS);
}

bool draw_billboards(Batcher *batcher, const Plan *plan, const Pass *pass, size_t first,
                     size_t end) {
    while (first < end) {
        Batch batch = {.plan = plan, .first_span = first};
        for (; first < end && can_extend(batcher, &batch, pass); first++)
            batch_extend(&batch, &batcher->resources);
        batch.features = billboard_features(batcher, &batch) | peel_features(pass);
        if (!use_billboards(batcher, &batch, DRAWN_ALL, NULL) ||
            !issue(batcher, &batch, 0, batch.sprites))
            return false;
    }
    return true;
}
