// What the shaders know of each span in a frame, and the cached data that it points to.
#pragma once

#include "renderer/gl/heap.h"
#include "renderer/gl/records.h"

// These follow the record's extras in Parameters.flags. shaders/common.glsl has the same.
typedef enum Flag {
    FLAG_ROUND = 0x10,
    FLAG_SPHERE = 0x20,
    FLAG_GLOW = 0x40,
    FLAG_TEXTURED = 0x80,
    FLAG_SIZE_PX = 0x100,
    FLAG_TILTED = 0x200,
    FLAG_FADE = 0x400,
    FLAG_LOOP = 0x800,
    FLAG_NEAREST = 0x1000,
    FLAG_WHITE = 0x2000,
    FLAG_CORNER = 0x4000,
} Flag;

enum { EXTRAS_MASK = 0xf, RANK_SHIFT = 16, PARAMETER_TEXELS = 12 };

// span_of() in shaders/pose.glsl reads it four words at a time.
typedef struct Parameters {
    uint32_t first, address, flags, tint; // `first` is its first sprite's number in the draw
    float matrix[3][4];
    float pivot[3], travel; // the seconds, or the tween's progress, since the records' instant
    float size[2], shift[2];
    float pivot_low[3], seconds;
    float right[3], angle;
    float up[4];
    uint32_t step, steps, sequence, fraction;        // with no sequence, `sequence` is all ones
    uint32_t sheet, frame_texels, frame_count, lows; // `lows` is the address of the low parts
    int32_t levels[4]; // level 0's width and height, and the last level
} Parameters;

_Static_assert(sizeof(Parameters) == PARAMETER_TEXELS * sizeof(Texel), "the shader's layout");

typedef struct Caches {
    Heap records, sheets;
} Caches;

// Fills one Parameters for each of the plan's spans, and uploads what the caches lack. False when
// memory runs out or the frame is past the driver's limits; the caches must then be cleared.
bool parameters_fill(Parameters *parameters, const Plan *plan, Caches *caches);
