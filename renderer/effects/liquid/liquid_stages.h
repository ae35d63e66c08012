// The work of one liquid pass in main memory. Each stage is shared out in bands of rows.
#pragma once

#include "renderer/effects/effects.h"
#include "renderer/effects/liquid/liquid_steps.h"

enum { LIQUID_BAND = 16 };

// A LiquidSample for each sample of the balls' target, in rows from the top.
typedef struct LiquidImage {
    float *depths;
    int32_t *colors;
} LiquidImage;

typedef struct LiquidPass {
    const Item *item; // the newest, whose view, light and rank are used
    const Plan *plan;
    const Image *shadow_maps;
    const Layer *layer;
    int width, height, guard; // of the balls' target
    Target *target;
    float *distances;     // the target's, or NULL
    LiquidImage from, to; // of the present step
    TargetRect *extents;  // of each band's balls
    TargetRect extent;    // that the present stage works in
    const LiquidStep *step;
} LiquidPass;

// Each takes a LiquidPass. The first turns the depth keys in `from` into depths, empties `to`, and
// fills `extents`.
Task KERNEL_VERSIONS(liquid_load);
Task KERNEL_VERSIONS(liquid_filter), KERNEL_VERSIONS(liquid_shade);
