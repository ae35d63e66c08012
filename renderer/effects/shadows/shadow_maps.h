// Cascaded shadow maps: orthographic views from the light, which a frame draws before its own.
#pragma once

#include "renderer/effects/shadows/shadow_formula.h"
#include "renderer/frame/plan.h"

// One map's view. Its frame lists the casters, and holds no reference to them.
typedef struct Cascade {
    Frame frame;
    View view;
} Cascade;

// The finest comes first. Zeroed, it is empty.
typedef struct Cascades {
    Cascade cascades[MAX_VIEWS - 1];
    ShadowMap maps[MAX_VIEWS - 1];
    size_t count;
} Cascades;

// Whether it casts and receives them: it is opaque, shaded, and in the world.
bool part_has_shadows(const AnimatedObject *now, Part part);
// Makes a plan's items receive shadows, and chooses the maps for those of `frame`, which the plan
// may show a sample of. `cascades` must be empty. False when memory runs out.
bool cascades_fit(Cascades *cascades, Plan *plan, const Frame *frame);
void cascades_finish(Cascades *cascades);
