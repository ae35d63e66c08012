// Gathers a pass's spans into batches, and draws each with the billboard shader.
#pragma once

#include "renderer/frame/backend.h"
#include "renderer/gl/depth_peeling.h"
#include "renderer/gl/depth_sort.h"

// Fewer sprites than this do not repay the pause to compile a variant of their own.
enum { WORTH_A_VARIANT = 1024 };

// That one draw or dispatch may shade. Windows resets a GPU that spends 2 s on one.
#define MOST_DRAW_PIXELS 1e9

typedef struct Batcher {
    GlDevice *device;
    FrameResources resources;
    DepthSort sort;
    DepthPeeling peeling;
    GlBuffer quads;         // the corners of some quads in turn
    GlBuffer visibility;    // the compute rasteriser's word for each pixel
    GlBuffer visible_count; // its one word counts the sprites that showed, unless the path is basic
    double slice_scale;     // how much less this frame's large sprites have cost than they might
    size_t calls;
} Batcher;

void batcher_init(Batcher *batcher, GlDevice *device);

// These are false when memory runs out, past the driver's limits, or once cancelled.

// Uploads what the plan and its inputs need.
bool batcher_begin(Batcher *batcher, const Plan *plan);
// Before the passes of each of those plans.
bool batcher_begin_view(Batcher *batcher);
// Draws some of the spans of an opaque or additive pass into the current target.
bool draw_billboards(Batcher *batcher, const Plan *plan, const Pass *pass, size_t first,
                     size_t end);
// Draws an alpha pass, which the target has begun.
bool draw_sorted(Batcher *batcher, RenderTarget *target, const Plan *plan, const Pass *pass);
// Draws a point or a quad for so many of a batch's sprites, with a program that resources_use() has
// made current.
void draw_sprites(Batcher *batcher, const Batch *batch, size_t count);
