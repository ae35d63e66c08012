// A fair sample of a frame, for a picture that is wanted sooner than all its rows can be drawn.
#pragma once

#include "renderer/frame/plan.h"

// The chunks of the last sample serve again while their rows stay. Zeroed, it is empty.
typedef struct Sample {
    Frame *frame;
    VECTOR(struct Source) sources; // in the order of their keys
    size_t step, rows;             // of the plan that it stood for
} Sample;

// A frame to draw in place of the plan's, if that has more than its drawing's `most_rows`: it keeps
// some rows of each large object, spread evenly and without pattern. Density and additive light
// make up for the others. It lasts until the next call. NULL if the plan should be drawn as it is.
const Frame *sample_for(Sample *sample, const Plan *plan);
void sample_finish(Sample *sample);
