// Sets up and draws segments by their formulas.
#include "renderer/primitives/raster.h"
#include "renderer/primitives/segment/endpoints.h"
#include "renderer/primitives/segment/line_formula.h"
#include "renderer/primitives/segment/rod_formula.h"

typedef struct Footprint {
    FootprintHeader header;
    uint32_t end_color;
    float geometry[]; // a Line or a Rod
} Footprint;

_Static_assert(WORDS(Footprint) + FORMULA_WORDS(Line) <= MOST_WORDS, "it must fit the setups");

static Shape item_shape(const Item *item) {
    return segment_shape(item->now.sprites, item->part);
}

SIMD_INLINE Floats girth_of(Shape shape) {
    return floats_of(shape == SHAPE_ARROW ? HEAD_RADIUS : 1);
}

// Most pieces of a slow trail pass between the samples. Finding those here is far cheaper than
// sorting and drawing them.
SIMD_INLINE Ints misses_all_samples(Projection proj, LineFootprint made) {
    const PixelBox box = bounds_pixels(proj, made.bounds);
    Ints misses = (box.right - box.left <= 2) & (box.bottom - box.top <= 2);
    for (int i = 0; i < 4 && mask_bits(misses); i++)
        misses &= ~line_hit(proj, made.line, ZEROS, to_floats(box.left + i % 2),
                            to_floats(box.top + i / 2))
                       .found;
    return misses;
}

static void setup(PrimitiveSetup *restrict setups, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    const Projection proj = item_projection(item);
    const Shape shape = item_shape(item);
    const bool in_pixels = segment_in_pixels(&item->now, item->part);
    Ends ends;
    ends_find(&ends, span, first, count);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Floats half = floats_load(ends.width + i) * 0.5F, emission = floats_load(ends.emission + i);
        ViewSegment segment = {float3_load(&ends.start, i), float3_load(&ends.end, i),
                               in_pixels ? floats_of(0) : half, in_pixels ? half : floats_of(0)};
        ScreenBounds bounds;
        if (shape == SHAPE_LINE) {
            LineFootprint made = line_footprint(proj, segment);
            store_formula(setups, WORD(Footprint, geometry), i, &made.line, FORMULA_WORDS(Line));
            bounds = made.bounds;
            emission *= made.fullness;
            if (item->part == PART_TRAIL)
                bounds.shows &= ~misses_all_samples(proj, made);
        } else {
            Rod rod = rod_of(proj, segment);
            store_formula(setups, WORD(Footprint, geometry), i, &rod, FORMULA_WORDS(Rod));
            bounds = rod_footprint(proj, rod, girth_of(shape)).bounds;
            bounds.shows &= segment_exists(segment);
        }
        // A trail's pieces join up however short they are.
        Ints tiny = {0}, stamp = {0};
        if (item->part != PART_TRAIL)
            tiny = bounds.shows & segment_is_tiny(proj, bounds, girth_of(shape));
        if (mask_bits(tiny))
            stamp = shrink_to_pixel(&bounds, tiny, (bounds.left + bounds.right) / 2,
                                    (bounds.top + bounds.bottom) / 2, item, proj);
        ints_store(setups->words[WORD(Footprint, end_color)] + i, ints_load(ends.color[1] + i));
        store_bounds(setups, i, count - i, item, proj, bounds, stamp, ints_load(ends.color[0] + i),
                     emission);
    }
}

typedef struct RayCaster {
    const Item *item;
    Projection proj;
    Shape shape;
    uint32_t end_color;
    Line line;
    Floats rounded;
    Rod rod;
    Shaft shaft;
    // Of the pixels last located.
    RayHit hit;
    AxialRay axial;
    ConeHit entry;
} RayCaster;

SIMD_INLINE RayCaster caster_of(const Item *item, const Footprint *footprint, Shape shape) {
    RayCaster caster = {.item = item,
                        .proj = item_projection(item),
                        .shape = shape,
                        .end_color =
                            footprint->end_color ? footprint->end_color : footprint->header.color};
    if (shape == SHAPE_LINE) {
        spread_formula(&caster.line, footprint->geometry, FORMULA_WORDS(Line));
        caster.rounded = floats_of(item->part == PART_LINKS);
    } else {
        spread_formula(&caster.rod, footprint->geometry, FORMULA_WORDS(Rod));
        caster.shaft = shaft_of(caster.rod);
    }
    return caster;
}

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    RayCaster *caster = state;
    if (caster->shape == SHAPE_LINE) {
        caster->hit = line_hit(caster->proj, caster->line, caster->rounded, x, y);
        return fragments_of(caster->item, caster->hit.found, caster->hit.z);
    }
    caster->axial = axial_ray(pixel_ray(caster->proj, x, y, caster->shaft.origin), caster->shaft);
    caster->entry = caster->shape == SHAPE_ARROW ? arrow_entry(caster->axial, caster->shaft)
                                                 : rod_entry(caster->axial, caster->shaft);
    Floats z = entry_depth(caster->shaft, caster->axial, caster->entry);
    return fragments_of(caster->item, caster->entry.found & depth_in_range(caster->proj, z), z);
}

SIMD_INLINE void shade(void *state, Material *material) {
    RayCaster *caster = state;
    if (caster->shape != SHAPE_LINE)
        caster->hit = entry_hit(caster->proj, caster->shaft, caster->axial, caster->entry);
    material->normal = caster->hit.normal;
    material->color =
        choose(caster->hit.along > 0.5F, ints_of((int32_t)caster->end_color), material->color);
}

SIMD_INLINE Shader shader_of(RayCaster *caster, Shape shape) {
    return (Shader){caster, locate, shade, shape == SHAPE_LINE ? TRAIT_CHEAP : TRAIT_LIT};
}

static Band band(const Item *item, const void *footprint) {
    RayCaster caster = caster_of(item, footprint, item_shape(item));
    if (caster.shape == SHAPE_LINE)
        return band_of(line_band(caster.line));
    return band_of(rod_band(rod_footprint(caster.proj, caster.rod, girth_of(caster.shape))));
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      Shape shape) {
    RayCaster caster = caster_of(item, footprint, shape);
    Band holding = patch_is_vast(patch) ? band(item, footprint) : (Band){0};
    raster(tile, footprint, patch, holding, blend, shader_of(&caster, shape));
}

RASTER_FUNCTIONS(LINES, draw, SHAPE_LINE);
RASTER_FUNCTIONS(RODS, draw, SHAPE_ROD);
RASTER_FUNCTIONS(ARROWS, draw, SHAPE_ARROW);

static RasterFunction raster_function(const Item *item) {
    Shape shape = item_shape(item);
    return (shape == SHAPE_LINE ? LINES : shape == SHAPE_ROD ? RODS : ARROWS)[item->blend];
}

static size_t words(const Item *item) {
    return WORDS(Footprint) +
           (item_shape(item) == SHAPE_LINE ? FORMULA_WORDS(Line) : FORMULA_WORDS(Rod));
}

static PickSample pick_sample(const Item *item, const void *footprint, int x, int y) {
    RayCaster caster = caster_of(item, footprint, item_shape(item));
    PickSample found = raster_pick(footprint, x, y, shader_of(&caster, caster.shape));
    found.along = ((const Footprint *)footprint)->end_color ? caster.hit.along[0] : 0;
    return found;
}

const Kernels KERNEL(SEGMENT_KERNELS) = {.setup = setup,
                                         .words = words,
                                         .raster_function = raster_function,
                                         .band = band,
                                         .pick_sample = pick_sample};
