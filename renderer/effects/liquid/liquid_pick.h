// Picking where a liquid's surface spans a gap between its balls.
#pragma once

#include "renderer/primitives/kind.h"

// A ball that lies beside the pixel.
typedef struct NearBall {
    const Item *item; // or NULL
    size_t row;
    uint32_t key;       // of its centre
    float radius;       // in view units
    float across, down; // from the pixel to its centre, in radii
} NearBall;

// The one nearest to the eye in each eighth of a turn about a pixel. Zeroed, it has none.
typedef struct NearBalls {
    NearBall sectors[8];
} NearBalls;

// `i` is a setup of that row of a liquid.
void near_balls_add(NearBalls *balls, const Item *item, size_t row, const PrimitiveSetup *setups,
                    size_t i, int x, int y);
// Of the nearest two that have the pixel between them, the one closer to it; or NULL.
const NearBall *near_balls_bridge(const NearBalls *balls);
