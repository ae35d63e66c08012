// Finds the top sprite at a pixel of a frame.
#pragma once

#include "renderer/frame/frame.h"

typedef struct Hit {
    Object object; // borrowed from the frame; `sprites` is NULL when nothing is there
    size_t index;
    double position[3]; // in the world
    bool on_face;
    size_t face;
} Hit;

// From any thread. False when memory runs out.
// Also false once `cancelled` is set; that may be NULL.
bool frame_pick(const Frame *frame, double x, double y, const atomic_bool *cancelled, Hit *hit);
