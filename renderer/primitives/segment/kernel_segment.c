// Marks and draws segments by their formulas.
#include "renderer/primitives/raster.h"
#include "renderer/primitives/segment/endpoints.h"
#include "renderer/primitives/segment/line_formula.h"
#include "renderer/primitives/segment/rod_formula.h"

typedef struct Footprint {
    Head head;
    uint32_t end_color;
    float form[]; // a Line or a Rod
} Footprint;

_Static_assert(WORDS(Footprint) + FORMULA_WORDS(Line) <= MOST_WORDS, "it must fit the marks");

static Shape item_shape(const Item *item) {
    return segment_shape(item->now.sprites, item->part);
}

SIMD_INLINE Floats girth_of(Shape shape) {
    return floats_of(shape == SHAPE_ARROW ? HEAD_RADIUS : 1);
}

static void mark(PrimitiveSetup *restrict marks, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    const Lens lens = item_lens(item);
    const Shape shape = item_shape(item);
    const bool in_pixels = segment_in_pixels(&item->now, item->part);
    Ends ends;
    ends_find(&ends, span, first, count);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Floats half = floats_load(ends.width + i) * 0.5F, light = floats_load(ends.light + i);
        Stick stick = {triple_load(&ends.start, i), triple_load(&ends.end, i),
                       in_pixels ? floats_of(0) : half, in_pixels ? half : floats_of(0)};
        Outline outline;
        if (shape == SHAPE_LINE) {
            LineFootprint made = line_footprint(lens, stick);
            mark_formula(marks, WORD(Footprint, form), i, &made.line, FORMULA_WORDS(Line));
            outline = made.outline;
            light *= made.fullness;
        } else {
            Rod rod = rod_of(lens, stick);
            mark_formula(marks, WORD(Footprint, form), i, &rod, FORMULA_WORDS(Rod));
            outline = rod_footprint(lens, rod, girth_of(shape)).outline;
            outline.shows &= stick_exists(stick);
        }
        // A trail's pieces join up however short they are.
        Ints tiny = {0}, stamp = {0};
        if (item->part != PART_TRAIL)
            tiny = outline.shows & stick_is_tiny(lens, outline, girth_of(shape));
        if (mask_bits(tiny))
            stamp = shrink_to_pixel(&outline, tiny, (outline.left + outline.right) / 2,
                                    (outline.top + outline.bottom) / 2, item, lens);
        ints_store(marks->words[WORD(Footprint, end_color)] + i, ints_load(ends.color[1] + i));
        mark_outline(marks, i, count - i, item, lens, outline, stamp, ints_load(ends.color[0] + i),
                     light);
    }
}

typedef struct Caster {
    const Item *item;
    Lens lens;
    Shape shape;
    uint32_t end_color;
    Line line;
    Floats rounded;
    Rod rod;
    Shaft shaft;
    // Of the pixels last located.
    Contact contact;
    Approach approach;
    Entry entry;
} Caster;

SIMD_INLINE Caster caster_of(const Item *item, const Footprint *footprint, Shape shape) {
    Caster caster = {
        .item = item, .lens = item_lens(item), .shape = shape, .end_color = footprint->end_color};
    if (shape == SHAPE_LINE) {
        spread_formula(&caster.line, footprint->form, FORMULA_WORDS(Line));
        caster.rounded = floats_of(item->part == PART_LINKS);
    } else {
        spread_formula(&caster.rod, footprint->form, FORMULA_WORDS(Rod));
        caster.shaft = shaft_of(caster.rod);
    }
    return caster;
}

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    Caster *caster = state;
    if (caster->shape == SHAPE_LINE) {
        caster->contact = line_contact(caster->lens, caster->line, caster->rounded, x, y);
        return fragments_of(caster->item, caster->contact.found, caster->contact.z);
    }
    caster->approach =
        approach_of(lens_ray(caster->lens, x, y, caster->shaft.origin), caster->shaft);
    caster->entry = caster->shape == SHAPE_ARROW ? arrow_entry(caster->approach, caster->shaft)
                                                 : rod_entry(caster->approach, caster->shaft);
    Floats z = entry_depth(caster->shaft, caster->approach, caster->entry);
    return fragments_of(caster->item, caster->entry.found & lens_sees_depth(caster->lens, z), z);
}

SIMD_INLINE void paint(void *state, Paint *paint) {
    Caster *caster = state;
    if (caster->shape != SHAPE_LINE)
        caster->contact =
            entry_contact(caster->lens, caster->shaft, caster->approach, caster->entry);
    paint->normal = caster->contact.normal;
    paint->color =
        choose(caster->contact.along > 0.5F, ints_of((int32_t)caster->end_color), paint->color);
}

SIMD_INLINE Shader shader_of(Caster *caster, Shape shape) {
    return (Shader){caster, locate, paint, shape == SHAPE_LINE ? TRAIT_BRISK : TRAIT_LIT};
}

static Band band(const Item *item, const void *footprint) {
    Caster caster = caster_of(item, footprint, item_shape(item));
    if (caster.shape == SHAPE_LINE)
        return band_of(line_band(caster.line));
    return band_of(rod_band(rod_footprint(caster.lens, caster.rod, girth_of(caster.shape))));
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      Shape shape) {
    Caster caster = caster_of(item, footprint, shape);
    Band holding = patch_is_vast(patch) ? band(item, footprint) : (Band){0};
    raster(tile, footprint, patch, holding, blend, shader_of(&caster, shape));
}

DRAWERS(LINES, draw, SHAPE_LINE);
DRAWERS(RODS, draw, SHAPE_ROD);
DRAWERS(ARROWS, draw, SHAPE_ARROW);

static Drawer drawer(const Item *item) {
    Shape shape = item_shape(item);
    return (shape == SHAPE_LINE ? LINES : shape == SHAPE_ROD ? RODS : ARROWS)[item->blend];
}

static size_t words(const Item *item) {
    return WORDS(Footprint) +
           (item_shape(item) == SHAPE_LINE ? FORMULA_WORDS(Line) : FORMULA_WORDS(Rod));
}

static Touch touch(const Item *item, const void *footprint, int x, int y) {
    Caster caster = caster_of(item, footprint, item_shape(item));
    Touch found = raster_touch(footprint, x, y, shader_of(&caster, caster.shape));
    found.along = caster.contact.along[0];
    return found;
}

const Kernels KERNEL(SEGMENT_KERNELS) = {
    .mark = mark, .words = words, .drawer = drawer, .band = band, .touch = touch};
