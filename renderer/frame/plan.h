// The passes that draw one view of a frame into one render target: its objects in drawing order,
// culled to the blocks that can show. Both back ends and picking work from this.
#pragma once

#include "base/simd.h"
#include "renderer/frame/frame.h"
#include "renderer/image/image.h"

// Beyond every depth. See depth_key.h.
enum { KEY_CLEAR = 0x3f800000 };

// One layer of one space: it has a depth buffer to itself.
typedef struct Layer {
    const View *view;
    bool screen;
    double unit, eye_depth; // these turn a depth in view units into the target's distance
    // In an orthographic view a solid pixel covers an older sprite of equal depth, even one of a
    // later pass. The low bits of the keys carry that order.
    uint32_t rank_mask;
    bool peeled;          // some of its items are: see peel_plan.h
    float peel_tolerance; // see peel_end()
} Layer;

enum { PEEL_COUNT = 4 }; // the layers of peeled fragments that a pixel keeps

// What a blended fragment does with those layers.
typedef enum PeelStage {
    PEEL_NONE,
    PEEL_FIND,    // a peeled one gives them its depth
    PEEL_FILL,    // and then its colour
    PEEL_THROUGH, // any other is seen through them, unless it is an alpha one behind the last
    PEEL_BEHIND,  // all alpha ones behind the last are blended beneath them
} PeelStage;

// A layer's passes come in this order.
typedef enum PassKind {
    PASS_OPAQUE,
    PASS_LIQUID, // draws balls into a target of its own, and makes one opaque surface of them
    PASS_SSAO,   // darkens what is opaque, by its depths; it has no spans
    PASS_ALPHA,
    PASS_ADDITIVE,
    PASS_DENSITY, // of one field
} PassKind;

// What an alpha pass does about its solid pixels. See alpha_depth_plan.h.
typedef enum Solids {
    SOLIDS_IGNORED,  // it has none, or the sort is exact and nothing reads their depths
    SOLIDS_SORTED,   // the sort is exact, but their depths are read later
    SOLIDS_CROSSING, // sprites may pass through each other, so only their depths tell the order
} Solids;

// One step of a plan. It draws through its layer's view, into its plan's target.
typedef struct Pass {
    PassKind kind;
    const Layer *layer;
    size_t first_span, end_span;
    Solids solids;
} Pass;

static inline bool pass_writes_depth(const Pass *pass) {
    return pass->kind == PASS_OPAQUE || pass->solids != SOLIDS_IGNORED;
}

// What an object draws. In a layer, each is over the one before at equal depths.
// Rows that show a mesh have PART_MESH in place of PART_ROWS, with an element for each triangle of
// each row.
typedef enum Part { PART_FACES, PART_TRAIL, PART_LINKS, PART_MESH, PART_ROWS, PART_COUNT } Part;

static inline bool part_is_triangles(Part part) {
    return part == PART_FACES || part == PART_MESH;
}

// Whether each of its spans lies in one block of rows, which then have so many elements each.
static inline bool part_follows_rows(Part part) {
    return part >= PART_MESH;
}

static inline size_t elements_per_row(const Sprites *sprites, Part part) {
    return part == PART_MESH ? sprites->derived.mesh->triangle_count : 1;
}

// Whether it takes colours from the colour map by itself, and not from its rows. Faces do so for
// their rows' numbers too, once they have interpolated them.
static inline bool part_maps_values(const Sprites *sprites, Part part) {
    if (part == PART_FACES)
        return sprites->faces.elements.values ||
               (sprites_have_values(sprites) && !sprites->derived.palette);
    return part == PART_LINKS && sprites->links.elements.values;
}

enum { BLEND_COUNT = 0 BLENDS(AS_ONE_MORE), PENDING_LIQUID = BLEND_COUNT };

typedef struct Kind Kind;

// When the cpu back end lights an item's opaque pixels.
typedef enum LightStage {
    LIGHT_AT_ONCE,
    LIGHT_DEFERRED, // after their pass, with the shadows
    LIGHT_NEVER,    // they are drawn for their depths alone
} LightStage;

// What light_formula.h needs of an item. The directions are in view space, and of unit length.
typedef struct ItemLight {
    float toward[3], halfway[3]; // to the light, and between that and the eye
    float gloss;
    LightStage stage;
    bool plain; // it is PLAIN_LIGHT
} ItemLight;

// Above and left of the eye. Kernels have a way of their own for it, with its numbers as constants.
static const ItemLight PLAIN_LIGHT = {.toward = {-0.36F, -0.48F, -0.8F},
                                      .halfway = {-0.1897F, -0.253F, -0.9487F},
                                      .gloss = 0.5F,
                                      .plain = true};

// One part of one periodic image of an object.
typedef struct Item {
    AnimatedObject now; // its position is the image's
    const View *view;
    const RenderSettings *setting;
    const Kind *kind;
    Part part;
    Blend blend;
    uint32_t layer, rank_mask, rank;
    uint32_t tint; // multiplies the rows' own colours, or white if they have none to use
    float opacity; // the tint's alpha, unrounded
    bool counted;  // in the statistics; the viewer's own sprites have no id, and are not
    bool own_colors;
    bool peeled; // see peel_plan.h
    bool tilted; // its quads are not parallel to the screen
    bool still;  // its positions are as they are stored
    int supersample;
    double pixel;          // the samples along a pixel of a size
    double size_scale;     // from the object's sizes to samples, or else to view units
    double turn[3][3];     // rows: directions in view space from those in object space
    float matrix[3][3];    // the same, scaled to view units and stretched
    float right[3], up[3]; // of a tilted quad, in view space
    ItemLight light;
    void *prepared; // see Kind.prepare
} Item;

static inline bool item_is_liquid(const Item *item) {
    return item->part == PART_ROWS && item->now.sprites->style.shape == SHAPE_LIQUID &&
           animated_shows_shape(&item->now);
}

static inline bool item_is_flat_quads(const Item *item) {
    const Shape shape = (Shape)item->now.sprites->style.shape;
    return item->part == PART_ROWS && (!animated_shows_shape(&item->now) || shape == SHAPE_DISC ||
                                       shape == SHAPE_SQUARE || shape == SHAPE_GLOW);
}

// A sphere casts the same shadow as the disc through its centre that faces the light, and that is
// much quicker to draw.
static inline Shape item_row_shape(const Item *item) {
    const Shape shape = (Shape)item->now.sprites->style.shape;
    return shape == SHAPE_SPHERE && item->light.stage == LIGHT_NEVER ? SHAPE_DISC : shape;
}

// Up to BLOCK_ROWS of an item's elements: a block of rows, or some links or pieces of trails. A row
// is at matrix * (position - pivot) + offset, with the pivot so near that the difference fits a
// float.
typedef struct Span {
    const Item *item;
    size_t first; // its first element in the item
    uint32_t rows;
    unsigned planes; // a bit for each clipping plane that may cut its rows
    bool solid;      // it is of an alpha item, and may have solid pixels
    float offset[3];
    double pivot[3];
} Span;

// For a part that follows its rows: the row of its first element.
static inline size_t span_first_row(const Span *span) {
    const Item *item = span->item;
    return item->part == PART_MESH ? span->first / elements_per_row(item->now.sprites, PART_MESH)
                                   : span->first;
}

// It points into itself and into the frame, so a copy is valid only while the original is.
typedef struct Plan {
    Drawing drawing;
    const Frame *frame;
    // Targets are numbered in drawing order, so the main view's is the last. A pass may read those
    // before its own, and `inputs` has their plans.
    size_t target;
    const struct Plan *inputs;
    const struct ShadowMap *shadow_maps; // how to read each of those
    bool depth_only;                     // its target has no colour attachment
    int width, height, supersample;      // the sizes are supersampled
    View world, screen;
    View guarded[2]; // those two with a guard band, for liquids; see plan_guard()
    DYN_ARRAY(Layer) layers;
    DYN_ARRAY(Pass) passes;
    DYN_ARRAY(Item) items;
    DYN_ARRAY(Span) spans; // by pass, then oldest first
    size_t rows;
    DYN_ARRAY(Span) pending[PENDING_LIQUID + 1]; // while it is built: a layer's spans, by blend
} Plan;

// A liquid's balls are drawn this many samples past each edge of the picture, since those there
// shape the surface inside it.
static inline int plan_guard(const Plan *plan) {
    return MAX(plan->frame->height / 8, MAX_SIMD_WIDTH) * plan->supersample;
}

// For a target up to the plan's own.
static inline const Plan *plan_for_target(const Plan *plan, size_t target) {
    return target < plan->target ? &plan->inputs[target] : plan;
}

static inline bool plan_peels(const Plan *plan) {
    for (size_t i = 0; i < plan->layers.count; i++)
        if (plan->layers.items[i].peeled)
            return true;
    return false;
}

// image_init(), with the size and the attachments of the plan's target.
bool target_image_init(Image *image, const Plan *plan);
// A screen layer's light is always the default.
ItemLight light_in_view(const View *view, const RenderSettings *setting, const Style *style);
// A clipping plane, in the item's object space.
void item_plane(const Item *item, int index, double plane[4]);
