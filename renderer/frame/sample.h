// A fair sample of a frame, for a picture that is wanted sooner than all its rows can be drawn.
#pragma once

#include "renderer/frame/frame.h"

// The last sample, whose chunks serve again while their rows stay. Zeroed, it is empty.
typedef struct Sample {
    Frame *frame;
    VECTOR(struct Source) sources; // of the chunks in `frame`, in the order of their keys
    size_t step;
} Sample;

// Gives `sample->frame` the frame's objects, with at most about one of every `excess` rows of the
// large ones, spread evenly and without pattern. Density and additive light make up for the rows
// that are left out. False if no object can be thinned, or when memory runs out.
bool sample_take(Sample *sample, const Frame *frame, double excess);
void sample_finish(Sample *sample);
