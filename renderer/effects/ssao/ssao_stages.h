// The work of one effects pass in main memory. Its four stages are each shared out in bands.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/effects/ssao/ssao_taps.h"

enum { SSAO_BAND = 8 }; // rows of the grid

// Floats with a margin all round, and room for a whole vector at the end of a row.
typedef struct Slab {
    float *origin;
    ptrdiff_t pitch;
} Slab;

// One thread's own.
typedef struct SsaoScratch {
    Slab depths; // a band's
    Slab lines;  // SSAO_LINES, as wide as the picture
    Slab strips; // `step` of them, as wide as the grid
} SsaoScratch;

enum { SSAO_LINES = 4 };

typedef struct SsaoPass {
    SsaoTaps shading;
    const Drawing *drawing;
    const Layer *layer;
    Target *target;
    TargetRect box; // the cells that may be filled, from and to whole bands and vectors
    Slab cells, found, occlusion; // the grid's depths, what the far taps find, and that blurred
    SsaoScratch *scratch;
} SsaoPass;

static inline float *slab_row(Slab slab, int row) {
    return slab.origin + row * slab.pitch;
}

// Each takes an SsaoPass, and counts its bands from the top of the box.
Task KERNEL_VERSIONS(ssao_reduce), KERNEL_VERSIONS(ssao_occlude), KERNEL_VERSIONS(ssao_blur),
    KERNEL_VERSIONS(ssao_shade);
