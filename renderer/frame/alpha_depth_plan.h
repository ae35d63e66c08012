// An alpha sprite is solid wherever it is fully opaque: it has that pixel's depth, and hides what
// lies behind. This tells a plan where that takes any work.
#pragma once

#include "renderer/frame/plan.h"

// How much of its row's alpha a piece of a trail keeps. The newest has an age of 0.
static inline double trail_share(const Sprites *sprites, size_t age) {
    return 1 - (double)age / sprites->style.trail;
}

// For a span of an alpha item. It may be true although no pixel turns out solid.
bool span_may_be_solid(const Span *span);
