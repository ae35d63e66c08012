// A stable radix sort of a batch of alpha sprites: from far to near, and the older first among
// equals.
#pragma once

#include "renderer/gl/frame_resources.h"

// Zeroed, it is empty.
typedef struct DepthSort {
    GlBuffer entries; // the first word of each texel is a sprite's ID
    GlBuffer spare, counts;
    size_t sent_bytes;
} DepthSort;

// Fills `entries`. On the basic path the CPU sorts, and takes sprites that do not show out of the
// batch's count. False when memory runs out, or past the driver's limits.
bool depth_sort(DepthSort *sort, GlDevice *device, const FrameResources *resources, Batch *batch);
