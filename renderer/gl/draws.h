// Gathers spans into draw calls, and chooses a variant of the program for each.
#pragma once

#include "renderer/frame/backend.h"
#include "renderer/gl/parameters.h"
#include "renderer/gl/programs.h"

// Its GL objects go with the context.
typedef struct Draws {
    Program programs[VARIANT_COUNT];
    Texels table;
    GLuint quads, sorted; // element buffers
    size_t quad_count;    // in `quads`
    double largest_point;
} Draws;

bool draws_init(Draws *draws, Error *error);
// Draws the plan's spans from `first` to `end`, which share a pass and a blend mode. False when
// memory runs out or they are past the driver's limits.
bool draws_issue(Draws *draws, const Plan *plan, Parameters *parameters, size_t first, size_t end,
                 DrawStats *stats);
