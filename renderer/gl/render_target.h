// The images that a frame's passes draw into.
#pragma once

#include "renderer/frame/plan.h"
#include "renderer/gl/device.h"

// Zeroed, it is empty. The first six have the plan's size, which is supersampled.
typedef struct GpuTarget {
    GpuImage color;    // premultiplied
    GpuImage depth;    // of one layer: floats whose bits are keys
    GpuImage light;    // the sum of one additive pass
    GpuImage keys;     // with SOLIDS_SORTED: the key of the nearest solid pixel of the pass
    GpuImage owners;   // with SOLIDS_CROSSING: 1 + the name of the sprite that is solid there, or 0
    GpuImage distance; // of the nearest solid pixel in the top layer that has one, if asked for
    GpuImage reduced_color, reduced_distance;
    const Layer *layer; // whose solid pixels `depth` holds, or NULL
} GpuTarget;

// Those that return bool are false past the budget or the driver's limits.

// Clears it to the background.
bool target_begin(GpuTarget *target, Gpu *gpu, const Plan *plan);
// An opaque, alpha or additive pass draws between these two.
void target_begin_pass(GpuTarget *target, const Pass *pass);
bool target_end_pass(GpuTarget *target, Gpu *gpu, const Plan *plan, const Pass *pass);
// Within a pass with SOLIDS_SORTED, the sprites are drawn between these two.
void target_begin_sorted(GpuTarget *target);
bool target_end_sorted(GpuTarget *target, Gpu *gpu);
// Within one with SOLIDS_CROSSING, their solid pixels are drawn between these, and the rest after.
void target_begin_solids(GpuTarget *target);
void target_end_solids(void);
// Brings it to the frame's size.
bool target_end(GpuTarget *target, Gpu *gpu, const Plan *plan);

// What target_end() has made.
const GpuImage *target_picture(const GpuTarget *target, const Plan *plan);
const GpuImage *target_distances(const GpuTarget *target, const Plan *plan);
