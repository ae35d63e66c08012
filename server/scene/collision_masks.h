// Whether two sprites in the XY plane meet where both are at least half opaque.
#pragma once

#include "server/scene/colliders.h"

// What is at least half opaque in a sprite's rectangle.
typedef struct CollisionMask {
    enum { MASK_EMPTY, MASK_RECTANGLE, MASK_ELLIPSE, MASK_TEXELS } kind;
    float share;           // of the rectangle's sides that an ellipse has
    const uint32_t *frame; // of the texture
    uint8_t least_alpha;   // of a texel that counts
    uint8_t mirrors;       // see animated_mirrors()
} CollisionMask;

// A mask in its place. `right` and `down` lead from the centre to the middles of its sides.
typedef struct PlacedMask {
    const CollisionMask *mask;
    const Texture *texture;
    double center[2], right[2], down[2];
} PlacedMask;

// For a run of rows.
void animated_masks(const AnimatedObject *now, size_t row, size_t count, CollisionMask *masks);
// For two whose rectangles meet. `cancelled` may be NULL.
bool masks_meet(PlacedMask a, PlacedMask b, const atomic_bool *cancelled);
