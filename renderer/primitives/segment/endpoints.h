// The segments of a part, as the view sees them.
#pragma once

#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/segment/periodic_links.h"

// Keeps a link of just `max_length`, whatever the view's rounding.
#define LENGTH_MARGIN 1.0001F

typedef struct Ends {
    Vectors start, end;
    float width[RUN_ROWS]; // in samples if the item's is, or else in view units
    // Of each half. The first is wholly transparent if the segment is hidden. The second is 0 if it
    // is itself half of a link, and so has one colour and one row.
    uint32_t color[2][RUN_ROWS];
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
    return part == PART_ROWS    ? now->size_px
           : part == PART_LINKS ? links_in_pixels(&now->sprites->links)
                                : now->sprites->links.size_px;
}

// What multiplies the widths of links or trails.
static inline double joins_width_scale(const Item *item) {
    return segment_in_pixels(&item->now, item->part) ? item->pixel
                                                     : fabs(item->now.scale) / item->view->unit;
}
