// Sets up and draws triangles by their formulas. Most of a fine surface's cover one pixel or none.
// Those are settled here, a vector of triangles at a time, and become stamps.
#include "renderer/model/mesh.h"
#include "renderer/primitives/raster.h"
#include "renderer/primitives/triangle/triangle_run.h"

// An item keeps as much of it as it needs.
typedef struct Footprint {
    FootprintHeader header;
    float corners[TRIANGLE_WORDS];
    uint32_t colors[3];
    float numbers[3];
    float normals[TRIANGLE_WORDS];
} Footprint;

_Static_assert(WORDS(Footprint) <= MOST_WORDS, "it must fit the setups");

static const FaceShading FLAT = {0}, SMOOTH = {.smooth = true};

static const FaceShading *item_shading(const Item *item) {
    if (item->part == PART_FACES)
        return &((const Vertices *)item->prepared)->shading;
    return item->now.sprites->derived.mesh->smooth ? &SMOOTH : &FLAT;
}

static bool shading_is_flat(const FaceShading *shading) {
    return shading->colors == FACES_UNIFORM && !shading->smooth && !shading->edge_reach &&
           !shading->plane_count;
}

// Whether setup may light its opaque colours.
static bool lights_early(const Item *item) {
    return item->blend == BLEND_OPAQUE && item->light.stage != LIGHT_DEFERRED;
}

// Each lane may have a triangle of its own.
typedef struct Surface {
    const Item *item;
    const FaceShading *shading;
    Projection proj;
    TriangleTest test;
    Triangle normals;
    Float3 facet, numbers;
    Ints colors[3];
    bool draws_edges; // and not the rest
    // Of the pixels last located.
    Float3 weights;
    Ints color;
} Surface;

SIMD_INLINE Ints mapped_color(const FaceShading *shading, Floats number) {
    const int count = (int)shading->scale.color_count;
    if (shading->colors == FACES_LOG)
        number = log_place(number, floats_of(shading->log_factor), floats_of(shading->log_offset));
    int32_t items[SIMD_WIDTH];
    ints_store(items, place_index(number, count));
    for (int i = 0; i < SIMD_WIDTH; i++)
        items[i] = (int32_t)(items[i] < count ? shading->scale.colors[items[i]]
                                              : shading->extremes[items[i] - count]);
    return ints_load(items);
}

SIMD_INLINE Ints surface_color(const Surface *surface) {
    const FaceShading *shading = surface->shading;
    const Ints *own = surface->colors;
    if (shading->colors == FACES_UNIFORM)
        return own[0];
    Float3 weights = surface->weights;
    if (shading->colors == FACES_NEAREST)
        weights = nearest_corner(surface->test.corners, weights);
    Bits color = (Bits)channel_mix(own[0], own[1], own[2], 24, weights) << 24;
    if (shading->colors >= FACES_LINEAR) {
        Ints mapped = mapped_color(shading, corner_mix(surface->numbers, weights));
        return colors_join(
            colors_product(colors_split(mapped), colors_split((Ints)color | 0xffffff)));
    }
    for (int shift = 0; shift < 24; shift += 8)
        color |= (Bits)channel_mix(own[0], own[1], own[2], shift, weights) << shift;
    return (Ints)color;
}

SIMD_INLINE Ints planes_keep(const FaceShading *shading, Float3 point) {
    Ints kept = ints_of(-1);
    for (int i = 0; i < shading->plane_count; i++)
        kept &=
            plane_keeps(float3_spread(shading->planes[i]), floats_of(shading->planes[i][3]), point);
    return kept;
}

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    Surface *surface = state;
    const FaceShading *shading = surface->shading;
    const Triangle corners = surface->test.corners;
    const Coverage coverage = triangle_coverage(surface->proj, surface->test, x, y);
    const bool opaque = surface->item->blend == BLEND_OPAQUE;
    Ints found = coverage.inside;
    if (shading->edge_reach) {
        Ints on_edge = triangle_on_edge(surface->proj, surface->test, coverage,
                                        floats_of(shading->edge_reach));
        found = surface->draws_edges ? on_edge : found & ~on_edge;
    }
    surface->weights = triangle_weights(coverage.areas);
    const Floats z = triangle_depth(surface->proj, corners, surface->weights, opaque);
    found &= depth_in_range(surface->proj, z);
    if (shading->plane_count)
        found &= planes_keep(shading, triangle_mix(corners, surface->weights));
    if (shading->colors != FACES_UNIFORM && mask_bits(found)) {
        surface->color = surface_color(surface);
        found &= (Ints)((Bits)surface->color >> 24) >= least_alpha(opaque);
    }
    return fragments_of(surface->item, found, z);
}

SIMD_INLINE void shade(void *state, Material *material) {
    const Surface *surface = state;
    if (surface->shading->colors != FACES_UNIFORM)
        material->color = surface->color;
    material->normal = surface->facet;
    if (surface->shading->smooth)
        material->normal =
            float3_unit(triangle_mix(surface->normals, surface->weights), surface->facet);
}

// An edge is not lit, and is as opaque as its face.
SIMD_INLINE void shade_edge(void *state, Material *material) {
    const Surface *surface = state;
    shade(state, material);
    const Ints edge = ints_of((int32_t)surface->shading->edge_color);
    const Ints face =
        lit_color(lighting_of(&surface->item->light), material->normal, material->color);
    material->color &= (int32_t)COLOR_ALPHA;
    for (int shift = 0; shift < 24; shift += 8)
        material->color |= channel_over(edge, face, shift) << shift;
}

// The pixels that the small triangles of a vector cover: how many, and the last.
typedef struct Covered {
    Ints count, x, y;
} Covered;

SIMD_INLINE Covered count_pixels(const Surface *surface, PixelBox box, Ints small) {
    Covered covered = {.x = box.left, .y = box.top};
    for (Ints y = box.top; mask_bits(small & (y < box.bottom)); y += 1)
        for (Ints x = box.left, open; mask_bits(open = small & (y < box.bottom) & (x < box.right));
             x += 1) {
            Ints inside =
                open &
                triangle_coverage(surface->proj, surface->test, to_floats(x), to_floats(y)).inside;
            covered.count -= inside;
            covered.x = choose(inside, x, covered.x);
            covered.y = choose(inside, y, covered.y);
        }
    return covered;
}

// Drops the small triangles that cover no pixel. Those that cover one become its stamp, if they
// can be lit now: `bounds` and `color` are then the pixel's, and the result is their mask.
SIMD_INLINE Ints settle_small(Surface *surface, ScreenBounds *bounds, Ints *color) {
    const PixelBox box = bounds_pixels(surface->proj, *bounds);
    const Ints small = box.shows & (box.right - box.left <= 3) & (box.bottom - box.top <= 3);
    if (!mask_bits(small))
        return small;
    const Covered covered = count_pixels(surface, box, small);
    const Ints single = small & (covered.count == 1);
    bounds->shows &= ~(small & (covered.count == 0));
    if (!lights_early(surface->item) || !mask_bits(single))
        return ints_of(0);
    const Floats x = to_floats(covered.x), y = to_floats(covered.y);
    bounds->shows &= ~single | locate(surface, x, y).in_shape;
    *bounds = bounds_replace(*bounds, single, x, y, x + 1, y + 1);
    const Floats z = triangle_depth(surface->proj, surface->test.corners, surface->weights, true);
    bounds->nearest = floats_choose(single, z, bounds->nearest);
    bounds->middle = floats_choose(single, z, bounds->middle);
    if (!shading_is_flat(surface->shading)) {
        Material material = {.color = *color};
        shade(surface, &material);
        Ints lit = lit_color(lighting_of(&surface->item->light), material.normal, material.color);
        *color = choose(single, lit, *color);
    }
    return single;
}

// Takes what else the lanes' footprints need from the run. Returns the colour for their headers,
// which is as opaque as any corner.
SIMD_INLINE Ints take_shading(Surface *surface, PrimitiveSetup *setups, const TriangleRun *run,
                              size_t i) {
    const FaceShading *shading = surface->shading;
    Ints color = ints_load(run->colors[0] + i);
    surface->facet = triangle_normal(surface->proj, surface->test.corners);
    for (size_t k = 0; shading->colors != FACES_UNIFORM && k < 3; k++) {
        surface->colors[k] = ints_load(run->colors[k] + i);
        ints_store(setups->words[WORD(Footprint, colors) + k] + i, surface->colors[k]);
        color = choose((Bits)surface->colors[k] > (Bits)color, surface->colors[k], color);
    }
    if (shading->colors >= FACES_LINEAR) {
        surface->numbers = corner_load(run->numbers[0] + i, RUN_ROOM);
        store_formula(setups, WORD(Footprint, numbers), i, &surface->numbers, 3);
    }
    if (shading->smooth) {
        surface->normals =
            corner_normals(triangle_load(run->normals[0] + i, RUN_ROOM), surface->facet);
        store_formula(setups, WORD(Footprint, normals), i, &surface->normals, TRIANGLE_WORDS);
    }
    return color;
}

SIMD_INLINE void set_up_run(PrimitiveSetup *restrict setups, const Item *item,
                            const FaceShading *shading, const TriangleRun *run, size_t count) {
    const Projection proj = item_projection(item);
    const Floats reach = floats_of(shading->edge_reach);
    Surface surface = {.item = item, .shading = shading, .proj = proj};
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        const Triangle corners = triangle_load(run->corners[0] + i, RUN_ROOM);
        if (!mask_bits(floats_abs(corners.a.x) < INFINITY)) {
            ints_store(setups->shown + i, ints_of(0));
            continue;
        }
        const ScreenTriangle screen = triangle_project(proj, corners);
        ScreenBounds bounds = triangle_bounds(proj, corners, screen, reach);
        bounds.shows &= LANE_NUMBERS < (int32_t)(count - i);
        if (mask_bits(bounds.shows & ~screen.ahead))
            bounds = triangle_bounds_past_eye(proj, corners, screen, reach, bounds);
        Ints stamp = {0}, tiny = {0}, color = {0};
        Floats emission = item->blend == BLEND_ADDITIVE ? floats_load(run->emission + i) : ZEROS;
        if (item->part == PART_MESH) {
            bounds.shows &=
                ~(triangle_facing(proj, corners) * floats_load(run->hidden_side + i) > 0);
            tiny = floats_load(run->tiny_area + i) > 0;
        }
        if (mask_bits(bounds.shows)) {
            surface.test = triangle_test(proj, corners);
            store_formula(setups, WORD(Footprint, corners), i, &corners, TRIANGLE_WORDS);
            color = take_shading(&surface, setups, run, i);
            if (shading_is_flat(shading) && lights_early(item))
                color = lit_color(lighting_of(&item->light), surface.facet, color);
            if (!shading->edge_reach)
                stamp = settle_small(&surface, &bounds, &color) & 1;
        }
        if (mask_bits(tiny)) {
            bounds.shows |= tiny & depth_in_range(proj, corners.a.z);
            color = choose(tiny, ints_load(run->colors[0] + i), color);
            emission *= floats_choose(tiny, floats_load(run->tiny_area + i), ONES);
            stamp |= shrink_to_pixel(&bounds, tiny, screen.x.x, screen.y.x, item, proj);
        }
        store_bounds(setups, i, count - i, item, proj, bounds, stamp, color, emission);
    }
}

static size_t setup_uncovered(PrimitiveSetup *setups, const Span *span, size_t first, size_t count,
                              const CoarseDepth *coarse) {
    const Item *item = span->item;
    TriangleRun run;
    if (item->part == PART_MESH)
        count = KERNEL(gather_mesh)(&run, span, first, count, coarse);
    else if (coarse)
        return SIZE_MAX;
    else
        KERNEL(gather_faces)(&run, span, first, count);
    if (shading_is_flat(item_shading(item)))
        set_up_run(setups, item, &FLAT, &run, count);
    else
        set_up_run(setups, item, item_shading(item), &run, count);
    return count;
}

static void setup(PrimitiveSetup *setups, const Span *span, size_t first, size_t count) {
    setup_uncovered(setups, span, first, count, NULL);
}

static size_t words(const Item *item) {
    const FaceShading *shading = item_shading(item);
    return shading->smooth                    ? WORDS(Footprint)
           : shading->colors >= FACES_LINEAR  ? WORD(Footprint, normals)
           : shading->colors != FACES_UNIFORM ? WORD(Footprint, numbers)
                                              : WORD(Footprint, colors);
}

SIMD_INLINE void surface_init(Surface *surface, const Item *item, const FaceShading *shading,
                              const Footprint *footprint) {
    Triangle corners;
    spread_formula(&corners, footprint->corners, TRIANGLE_WORDS);
    *surface = (Surface){.item = item, .shading = shading, .proj = item_projection(item)};
    surface->test = triangle_test(surface->proj, corners);
    surface->facet = triangle_normal(surface->proj, corners);
    for (int k = 0; shading->colors != FACES_UNIFORM && k < 3; k++)
        surface->colors[k] = ints_of((int32_t)footprint->colors[k]);
    if (shading->colors >= FACES_LINEAR)
        spread_formula(&surface->numbers, footprint->numbers, 3);
    if (shading->smooth)
        spread_formula(&surface->normals, footprint->normals, TRIANGLE_WORDS);
}

static Band band(const Item *item, const void *footprint) {
    Triangle corners;
    spread_formula(&corners, ((const Footprint *)footprint)->corners, TRIANGLE_WORDS);
    return band_of(triangle_band(triangle_project(item_projection(item), corners),
                                 floats_of(item_shading(item)->edge_reach)));
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      bool flat) {
    const Band holding = patch_is_vast(patch) ? band(item, footprint) : (Band){0};
    Surface surface;
    if (flat && blend == BLEND_OPAQUE && lights_early(item)) {
        surface_init(&surface, item, &FLAT, footprint);
        raster(tile, footprint, patch, holding, blend,
               (Shader){&surface, locate, NULL, TRAIT_CHEAP});
        return;
    }
    surface_init(&surface, item, flat ? &FLAT : item_shading(item), footprint);
    raster(tile, footprint, patch, holding, blend, (Shader){&surface, locate, shade, TRAIT_LIT});
    surface.draws_edges = true;
    if (surface.shading->edge_reach)
        raster(tile, footprint, patch, holding, blend, (Shader){&surface, locate, shade_edge, 0});
}

RASTER_FUNCTIONS(FLAT_TRIANGLES, draw, true);
RASTER_FUNCTIONS(SHADED_TRIANGLES, draw, false);

static RasterFunction raster_function(const Item *item) {
    return (shading_is_flat(item_shading(item)) ? FLAT_TRIANGLES : SHADED_TRIANGLES)[item->blend];
}

// `along` is the number of the nearest corner.
static PickSample pick_sample(const Item *item, const void *footprint, int x, int y) {
    Surface surface;
    surface_init(&surface, item, item_shading(item), footprint);
    PickSample found = {0};
    for (int edges = 0; edges < 2 && !found.in_shape; edges++) {
        surface.draws_edges = edges;
        found = raster_pick(footprint, x, y, (Shader){&surface, locate, shade, TRAIT_LIT});
    }
    const Float3 corner = nearest_corner(surface.test.corners, surface.weights);
    found.along = corner.y[0] + 2 * corner.z[0];
    return found;
}

const Kernels KERNEL(TRIANGLE_KERNELS) = {.setup = setup,
                                          .setup_uncovered = setup_uncovered,
                                          .words = words,
                                          .raster_function = raster_function,
                                          .band = band,
                                          .pick_sample = pick_sample};
