// Where an object's sprites can be. These read summaries, not rows, so the object must be settled.
#pragma once

#include "renderer/model/instant.h"

typedef struct Bounds {
    Box box;       // in the world; it holds the whole quads of sprites with world sizes
    double pixels; // how far quads reach beyond it on screen
} Bounds;

// A hit sphere reaches at most this many times as far as its quad.
#define HIT_SPHERE_REACH 1.42

// How far a quad of this size reaches from its position, at any rotation.
double quad_reach(const Style *style, const double size[2]);
// The most that a quad of this block reaches, in the object's unit and unscaled.
double block_reach(const Instant *now, size_t block);
// The positions of a block in object space, from the instant's time to `until`.
Box block_box(const Instant *now, size_t block, double until);
Bounds block_bounds(const Instant *now, size_t block);

// Holds the object's quads and hit spheres from `time` to `until`. Unless it `expires`, it holds at
// any later time too.
Bounds object_sweep(Object object, double time, double until, bool *expires);
// The least box about the live sprites at this instant. It reads the rows of moving objects.
Bounds instant_exact_bounds(const Instant *now);
