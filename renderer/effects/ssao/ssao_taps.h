// Where occlusion and outlines read the depths. Occlusion's distances are shares of the picture's
// height, so a figure is the same at any size. The taps are fixed, so it has no noise.
#pragma once

#include "renderer/effects/ssao/ssao_formula.h"
#include "renderer/frame/plan.h"

// A pair of places, at plus and minus (x, y), which are whole. Shaders read it as a vec4.
typedef struct Tap {
    float x, y;
    float inverse, doubt; // see occlusion_add()
} Tap;

typedef struct SsaoTaps {
    float occlusion, outline; // their strengths
    float depth_scale;        // pixels to a unit of depth, or in perspective of its log2
    int step;                 // the side of the grid's cells
    float tolerance;          // see cell_add()
    int columns, rows;        // of the grid
    int margin, grid_margin;  // the farthest that taps reach, in pixels and in cells
    Tap close[NEAR_TAPS], edges[OUTLINE_TAPS]; // in pixels
    Tap distant[FAR_TAPS];                     // in cells
} SsaoTaps;

void ssao_taps_init(SsaoTaps *shading, const Plan *plan, const Layer *layer);
