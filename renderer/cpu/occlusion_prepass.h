// Where opaque primitives lie many deep, most are hidden. Drawing a sample first shows which, and
// they then need no records. The picture is the same either way.
#pragma once

#include "renderer/cpu/bins.h"

// It has no cells if that would not pay, or if memory is short. They are a reference-counted block.
CoarseDepth occlusion_prepass(const Plan *plan, ThreadPool *pool);
