// A kind of primitive. Planning, binning, sorting, culling, picking and fitting know only this.
#pragma once

#include "base/simd.h"
#include "renderer/frame/plan.h"
#include "renderer/primitives/coarse_depth.h"

#include <stdalign.h>

// How far primitives lie from the positions of the rows that they belong to.
typedef struct Reach {
    Box ahead;     // offsets in object space, which include 0
    double radius; // beyond those, in the object's unit
    double pixels; // and beyond that, on screen
} Reach;

// A footprint is all that is needed to draw one primitive: a struct of 32-bit words that starts
// with this. The rest is its kind's own.
typedef struct FootprintHeader {
    int32_t nearest; // no pixel has a lesser key
    uint32_t color;  // straight
    float emission;  // what multiplies the colour of an additive one, in place of its alpha
} FootprintHeader;

// With LIGHT_DEFERRED, the alpha of an opaque pixel says what it is until it is lit. Up to
// DEFERRED_GLOSS it is a surface of so much gloss. A stamp has no normal, and is only darkened.
enum { DEFERRED_GLOSS = 100, DEFERRED_STAMP = 127 };

enum { MOST_WORDS = 28, STAMP = 4 };

#define WORD(type, member) (offsetof(type, member) / sizeof(int32_t))
#define WORDS(type) (sizeof(type) / sizeof(int32_t))

// A run of footprints, word by word, and the pixels that each can touch.
typedef struct PrimitiveSetup {
    alignas(64) int32_t words[MOST_WORDS][RUN_ROWS];
    int32_t left[RUN_ROWS], top[RUN_ROWS], right[RUN_ROWS], bottom[RUN_ROWS]; // ends included
    int32_t key[RUN_ROWS];                                                    // to sort it by
    // If not 0, it is just these of the 4 x 4 pixels at its top left, in its header's colour at its
    // key. A row of them is four bits.
    int32_t stamp[RUN_ROWS];
    int32_t shown[RUN_ROWS]; // a mask; the rest means nothing without it
} PrimitiveSetup;

// It holds a footprint's pixels: those where |x * across + y * down + offset| < 1. Zeroed, it holds
// every pixel.
typedef struct Band {
    float across, down, offset;
} Band;

// A rectangle in a tile, ends included: in strips of 4 pixels across, and in pixels down.
typedef struct Patch {
    uint8_t left, right, top, bottom;
} Patch;

typedef struct Tile Tile;
typedef void (*RasterFunction)(Tile *tile, const Item *item, const void *footprint, Patch patch);

// What a footprint has at one pixel.
typedef struct PickSample {
    bool in_bounds, in_shape; // for `pick: "quad"`, and for `pick: "pixels"`
    bool solid;               // it is fully opaque there
    uint32_t key;
    uint32_t alpha; // of the shape or texel alone
    float along;    // for Kind.row
} PickSample;

// The part that is compiled for each set of instructions.
typedef struct Kernels {
    // Fills the setups of up to RUN_ROWS elements, counted from the start of the span. Lanes past
    // the end are not shown.
    void (*setup)(PrimitiveSetup *setups, const Span *span, size_t first, size_t count);
    // Or NULL. As `setup`, but it may leave out primitives in view that the coarse depth hides,
    // sooner than their setups would tell. Returns how many setups there are, closed up, or
    // SIZE_MAX if it has no quick way for this item and has done nothing.
    size_t (*setup_uncovered)(PrimitiveSetup *setups, const Span *span, size_t first, size_t count,
                              const CoarseDepth *coarse);
    size_t (*words)(const Item *item); // in each footprint
    RasterFunction (*raster_function)(const Item *item);
    Band (*band)(const Item *item, const void *footprint);
    PickSample (*pick_sample)(const Item *item, const void *footprint, int x, int y);
} Kernels;

struct Kind {
    const char *name;
    unsigned parts; // a bit for each Part that it can draw
    // Or NULL for all. Whether it draws those of this object. The first in the table that does is
    // used.
    bool (*draws)(const AnimatedObject *now, bool perspective);
    // Of the primitives that belong to a block of rows.
    Reach (*reach)(const AnimatedObject *now, Part part, size_t block);
    // How many primitives the part has, and the row that one belongs to at a pixel. Both are NULL
    // if they are simply the rows.
    size_t (*count)(const AnimatedObject *now, Part part);
    size_t (*row)(const Item *item, size_t element, float along);
    // Or NULL for all. The rows that the BLOCK_ROWS elements from this one on belong to.
    NamedRows (*rows_named)(const AnimatedObject *now, Part part, size_t element);
    // Or NULL. Makes Item.prepared from any of the item's spans: a reference-counted block that
    // speeds up `setup`, or NULL. Faces cannot do without theirs.
    void *(*prepare)(const Span *span);
    const Kernels *(*kernels)(void);
};

static inline bool sprites_have_part(const Sprites *sprites, Part part) {
    if (part_follows_rows(part))
        return (part == PART_MESH) == sprites_show_mesh(sprites) && !sprites_are_vertices(sprites);
    if (sprites->style.blend == BLEND_DENSITY)
        return false;
    if (part == PART_FACES)
        return elements_count(&sprites->faces.elements);
    return part == PART_LINKS ? sprites->links.elements.corners || sprites->links.strip
                              : sprites->trail && sprites->style.trail;
}

// NULL past the end of the table.
const Kind *kind_at(int index);
// For a plan whose spans are to be set up on the CPU. False when memory runs out.
bool kinds_prepare(const Plan *plan);
// NULL if the object has no such part.
const Kind *kind_for(const AnimatedObject *now, Part part, bool perspective);

static inline void setup_footprint(const PrimitiveSetup *setups, size_t i, size_t words,
                                   int32_t *footprint) {
    for (size_t word = 0; word < words; word++)
        footprint[word] = setups->words[word][i];
}
