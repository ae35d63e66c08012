// The work of one effects pass in main memory. Its three stages are each shared out in bands.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/effects/shading/shading.h"

enum { RELIEF_BAND = 8 }; // rows of the grid

// Floats with a margin all round, and room for a whole vector at the end of a row.
typedef struct Slab {
    float *origin;
    ptrdiff_t pitch;
} Slab;

// One thread's own.
typedef struct ReliefScratch {
    Slab depths; // a band's
    Slab lines;  // RELIEF_LINES, as wide as the picture
    Slab strips; // `step` of them, as wide as the grid
} ReliefScratch;

enum { RELIEF_LINES = 4 };

typedef struct Relief {
    Shading shading;
    const Drawing *drawing;
    const Layer *layer;
    Target *target;
    Slab cells, occlusion; // the grid's depths, and what the far taps find
    ReliefScratch *scratch;
} Relief;

static inline float *slab_row(Slab slab, int row) {
    return slab.origin + row * slab.pitch;
}

typedef void ReliefStage(void *relief, size_t band);
ReliefStage KERNEL_VERSIONS(relief_reduce), KERNEL_VERSIONS(relief_occlude),
    KERNEL_VERSIONS(relief_shade);
