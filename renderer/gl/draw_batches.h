// Gathers a pass's spans into batches, and draws each with the billboard shader.
#pragma once

#include "renderer/frame/backend.h"
#include "renderer/gl/depth_sort.h"
#include "renderer/gl/render_target.h"

// Fewer sprites than this do not repay the pause to compile a variant of their own.
enum { WORTH_A_VARIANT = 1024 };

typedef struct Draws {
    Gpu *gpu;
    FrameResources resources;
    Order order;
    GpuBuffer quads;   // the corners of some quads in turn
    GpuBuffer winners; // the compute rasteriser's word for each pixel
    GpuBuffer shown;   // its one word counts the sprites that showed, unless the path is basic
    double confidence; // how much less this frame's large sprites have cost than they might
    size_t calls;
} Draws;

void draws_init(Draws *draws, Gpu *gpu);
void draws_clear(Draws *draws);

// These are false when memory runs out, past the driver's limits, or once cancelled.

// Uploads what the frame needs.
bool draws_begin(Draws *draws, const Plan *plan);
// Draws some of the spans of an opaque or additive pass into the current target.
bool draws_billboards(Draws *draws, const Plan *plan, const Pass *pass, size_t first, size_t end);
// Draws an alpha pass, which the target has begun.
bool draws_sorted(Draws *draws, GpuTarget *target, const Plan *plan, const Pass *pass);
// Draws a quad for each sprite of a batch, with a program that resources_use() has made current.
void draws_quads(Draws *draws, const Batch *batch);
