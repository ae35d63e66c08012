// The order in which a frame's objects are drawn: by layer, then space, then age.
#pragma once

#include "renderer/frame/frame.h"

// A sorted copy of the frame's objects, or NULL when memory runs out.
Object *sort_by_draw_order(const Frame *frame);

static inline bool share_layer(const Sprites *a, const Sprites *b) {
    return a->style.layer == b->style.layer && a->style.space == b->style.space;
}
