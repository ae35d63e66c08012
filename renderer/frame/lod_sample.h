// Level of detail (LOD) by stratified sampling of a frame's rows, for a picture that is wanted
// sooner than all its rows can be drawn.
#pragma once

#include "renderer/frame/plan.h"

// The chunks of the last sample serve again while their rows stay. Zeroed, it is empty.
typedef struct LodSample {
    Frame *frame;
    DYN_ARRAY(struct SampledChunk) chunks; // in the order of their keys
    size_t step, rows;                     // of the plan that it stood for
} LodSample;

// A frame to draw in place of the plan's, if that has more than its drawing's `most_rows`: it keeps
// some rows of each large object, spread evenly and without pattern. Density and emission
// make up for the others. It lasts until the next call. NULL if the plan should be drawn as it is.
// It keeps at most one row in `least_step`, a power of two; equal steps keep the same rows.
const Frame *lod_sample_frame(LodSample *sample, const Plan *plan, size_t least_step);
void lod_sample_finish(LodSample *sample);
