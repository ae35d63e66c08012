// The segments of a part, as the view sees them.
#pragma once

#include "renderer/frame/sprite_pose.h"

// Keeps a link of just `max_length`, whatever the view's rounding.
#define LENGTH_MARGIN 1.0001F

typedef struct Ends {
    Vectors start, end;
    float width[RUN_ROWS];       // in samples if the item's is, or else in view units
    uint32_t color[2][RUN_ROWS]; // of each half; the first is wholly transparent if it is hidden
    float emission[RUN_ROWS];
} Ends;

// For elements counted from the start of the span.
void ends_find(Ends *ends, const Span *span, size_t first, size_t count);
// A table of the item's posed rows, for its links, as a reference-counted block. NULL if it would
// not pay.
void *ends_prepare(const Span *span);

static inline Shape segment_shape(const Sprites *sprites, Part part) {
    return part == PART_ROWS    ? sprites->style.shape
           : part == PART_LINKS ? sprites->links.shape
                                : SHAPE_LINE;
}

static inline bool segment_in_pixels(const AnimatedObject *now, Part part) {
    return part == PART_ROWS ? now->size_px : now->sprites->links.size_px;
}
