// Finds touching sprites. It reads only settled objects, so any thread may run it.
#pragma once

#include "base/vector.h"
#include "renderer/frame/camera.h"
#include "renderer/frame/sort.h"

typedef struct Collision {
    Object a, b; // `b.sprites` is NULL for pairs within `a`
    double time;
    View views[2]; // by Space: they orient the quads of anchored sprites
    bool rectangles, flip_y;
    size_t limit;
    VECTOR(Keyed) pairs; // sorted; `data` holds the two indices
    bool truncated;
} Collision;

// Fills `pairs` and `truncated`. False when memory runs out.
bool collision_find(Collision *collision);
