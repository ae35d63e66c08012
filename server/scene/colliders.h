// Sprites as solids in the world, for queries and collisions.
#pragma once

#include "renderer/frame/margins.h"

#include <stdatomic.h>

typedef struct Collider {
    double center[3];
    double half[2]; // of its width and height
    double radius, angle;
    bool live; // finite and not expired
} Collider;

// The views of a picture, by Space. `scale` multiplies what is measured in pixels.
void views_init(View views[2], const Camera *camera, int width, int height, Margins margins,
                double scale);
// An object at this time, where those views put it: on the screen, it starts from its `corner`.
void animated_place(AnimatedObject *now, Object object, double time, const View views[2]);

// For a run of rows. `right` and `up` are the directions of an unrotated quad, which an anchor
// needs. `pixel` is the length of one, or 0 to make a point of a sprite that is sized in pixels.
void animated_colliders(const AnimatedObject *now, const double right[3], const double up[3],
                        double pixel, size_t row, size_t count, Collider *colliders);

// Whether a flag that may be NULL is set.
static inline bool is_cancelled(const atomic_bool *cancelled) {
    return cancelled && *cancelled;
}
