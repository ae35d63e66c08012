// A quad's footprint, as setup leaves it for the rasteriser.
#pragma once

#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/quad/quad_formula.h"
#include "renderer/primitives/setup.h"

// Parallel to the screen. A plain one ends before `cosine`.
typedef struct Flat {
    FootprintHeader header;
    float x, y;                    // its centre, as a pixel's number
    float half_width, half_height; // in pixels; below 0 to mirror a texture
    float z;
    float cosine, sine;
    uint32_t sheet; // the texture's frame, and above LEVEL_SHIFT its level
} Flat;

typedef struct Tilted {
    FootprintHeader header;
    QuadMap map;
    Band band; // so far, it lies as in a TiltedQuad
    uint32_t sheet;
} Tilted;

enum { LEVEL_SHIFT = 16 };
_Static_assert(WORDS(Tilted) <= MOST_WORDS, "it must fit the setups");

static inline size_t frame_word(bool tilted) {
    return tilted ? WORD(Tilted, sheet) : WORD(Flat, sheet);
}

// Flat, untextured, unrotated and centred.
static inline bool item_is_plain(const Item *item) {
    const Style *style = &item->now.sprites->style;
    return !animated_shows_picture(&item->now) && !item->tilted && style->anchor[0] == 0.5 &&
           style->anchor[1] == 0.5 && !item_rotates(item);
}

static inline size_t quad_words(const Item *item) {
    return item->tilted ? WORDS(Tilted) : item_is_plain(item) ? WORD(Flat, cosine) : WORDS(Flat);
}

void KERNEL(quad_setup)(PrimitiveSetup *setups, const Span *span, size_t first, size_t count);
size_t KERNEL(quad_setup_uncovered)(PrimitiveSetup *setups, const Span *span, size_t first,
                                    size_t count, const CoarseDepth *coarse);
