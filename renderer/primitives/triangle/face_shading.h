// What all the triangles of an item share, for both back ends.
#pragma once

#include "renderer/frame/plan.h"
#include "renderer/model/color_scale.h"

// Where the colour of a pixel comes from.
typedef enum FaceColors {
    FACES_UNIFORM,      // the triangle has one
    FACES_INTERPOLATED, // its corners' colours
    FACES_NEAREST,      // that of the nearest corner, as categories have no mean
    FACES_LINEAR,       // its corners' numbers, through the colour map; their colours give opacity
    FACES_LOG,
} FaceColors;

typedef struct FaceShading {
    FaceColors colors;
    bool smooth;
    uint32_t edge_color;
    float edge_reach; // in samples: half the width of an edge's line, or 0 for none
    int plane_count;
    float planes[MOST_PLANES][4]; // in view space
    // From FACES_LINEAR on.
    ColorScale scale;
    Ramp ramp;
    uint32_t extremes[EXTREME_COUNT];
    int log_shift; // a number is a value times 2 to this power
    float log_factor, log_offset;
} FaceShading;

// For any span of an item of PART_FACES.
FaceShading face_shading(const Span *span);
