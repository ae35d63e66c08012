// Finds touching sprites. It reads only objects with up-to-date stats, so any thread may run it.
#pragma once

#include "base/dynamic_array.h"
#include "renderer/frame/camera.h"
#include "renderer/frame/radix_sort.h"

#include <stdatomic.h>

typedef struct Collision {
    Object a, b; // `b.sprites` is NULL for pairs within `a`
    double time;
    View views[2]; // by Space: they orient the quads of anchored sprites
    bool flat;     // the world's view is a `rect`, so that a pixel has one length and place there
    bool rectangles, flip_y[2]; // by Space
    bool masks; // with `rectangles`: only what is at least half opaque in them counts
    size_t limit;
    const atomic_bool *cancelled; // any thread sets it to end the work early; it may be NULL
    DYN_ARRAY(SortItem) pairs;    // sorted; `data` holds the two indices
    bool truncated;
} Collision;

// Fills `pairs` and `truncated`. False when memory runs out, or it is cancelled.
bool collision_find(Collision *collision);
