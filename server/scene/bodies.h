// Sprites as solids in the world, for queries and collisions.
#pragma once

#include "renderer/frame/camera.h"

#include <stdatomic.h>

typedef struct Body {
    double center[3];
    double half[2]; // of its width and height; 0 for a sprite sized in pixels
    double radius, angle;
    bool live; // finite and not expired
} Body;

// For a run of rows. `right` and `up` are the directions of an unrotated quad, which an anchor
// needs.
void instant_bodies(const Instant *now, const double right[3], const double up[3], size_t row,
                    size_t count, Body *bodies);

// Whether a flag that may be NULL is set.
static inline bool is_cancelled(const atomic_bool *cancelled) {
    return cancelled && *cancelled;
}
