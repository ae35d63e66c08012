// All that the shaders read of a frame: its columns and assets, which are cached, the table of its
// records, and its shadow maps.
#pragma once

#include "renderer/gl/render_target.h"
#include "renderer/gl/upload.h"

// What a span asks of the program that draws it.
typedef struct SpanRequirements {
    Features features;
    float pixels; // no side of a sprite's box is longer
} SpanRequirements;

typedef struct FrameResources {
    Uploader uploader; // its table starts with a record for each span of each view
    DYN_ARRAY(SpanRequirements) requirements; // for each of them
    size_t first_span[MAX_VIEWS];             // by target: where its plan's spans start among those
    GlBuffer table;
    GlTexture shadow_atlas; // all the maps, so that they take one of a shader's few samplers
} FrameResources;

// Some neighbouring spans of one pass. It starts with just its plan and `first_span`.
typedef struct Batch {
    const Plan *plan;
    size_t first_span, span_count, sprites;
    Features features;
    double pixels;
} Batch;

// Quads are drawn as instances of up to this many, which 16-bit indices can number.
enum { INSTANCE_QUADS = 4096 };

void resources_init(FrameResources *resources, const GlDevice *device);
void resources_clear(FrameResources *resources, GlDevice *device);
// Uploads what the caches lack for the plan and its inputs, and the table. False when memory runs
// out or the frame is past the driver's limits; it must then be cleared.
bool resources_fill(FrameResources *resources, GlDevice *device, const Plan *plan);
// From the targets of the plan's inputs, which have been drawn. False past the budget or the
// driver's limits.
bool resources_copy_shadow_maps(FrameResources *resources, GlDevice *device,
                                const RenderTarget *targets, const Plan *plan);
// program_use(), for shaders that include columns.glsl and so read a batch.
bool resources_use(const FrameResources *resources, GlDevice *device, const char *first,
                   const char *second, const Batch *batch, Features features);

// Adds the next span.
void batch_extend(Batch *batch, const FrameResources *resources);
Batch batch_of(const FrameResources *resources, const Plan *plan, size_t first, size_t end);

static inline const SpanRequirements *span_requirements(const FrameResources *resources,
                                                        const Plan *plan, size_t span) {
    return &resources->requirements.items[resources->first_span[plan->target] + span];
}

static inline const Item *batch_item(const Batch *batch) {
    return batch->plan->spans.items[batch->first_span].item;
}

// The instances are as equal as they can be, so that the last has few quads to spare.
static inline size_t batch_instance_size(const Batch *batch) {
    size_t instances = (batch->sprites + INSTANCE_QUADS - 1) / INSTANCE_QUADS;
    return instances ? (batch->sprites + instances - 1) / instances : 1;
}
