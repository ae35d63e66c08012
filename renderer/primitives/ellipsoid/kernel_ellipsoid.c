// Sets up and draws balls and the other convex solids by their formulas.
#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/ellipsoid/convex_formula.h"
#include "renderer/primitives/raster.h"

typedef struct Footprint {
    FootprintHeader header;
    float geometry[]; // a Ball, or a Convex's inverse
} Footprint;

static Shape item_shape(const Item *item) {
    return (Shape)item->now.sprites->style.shape;
}

static bool item_is_ball(const Item *item) {
    return !shape_has_axes(item_shape(item));
}

// Their three semi-axes' lengths, in the unit of the pose's sizes. All are 0 unless all are
// positive.
static void pose_radii(Vectors *radii, const Span *span, size_t first, size_t count) {
    double diameters[RUN_ROWS][3];
    animated_diameters(&span->item->now, span->first + first, count, diameters);
    for (size_t i = 0; i < count; i++) {
        const double *own = diameters[i];
        const double scale =
            own[0] > 0 && own[1] > 0 && own[2] > 0 ? span->item->size_scale / 2 : 0;
        radii->x[i] = (float)(own[0] * scale);
        radii->y[i] = (float)(own[1] * scale);
        radii->z[i] = (float)(own[2] * scale);
    }
}

static void setup(PrimitiveSetup *restrict setups, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    const Projection proj = item_projection(item);
    const bool ball = item_is_ball(item);
    Pose pose;
    Vectors axes[3], lengths;
    pose_place(&pose, span, first, count);
    (ball ? pose_size_and_color : pose_color)(&pose, span, first, count);
    if (!ball) {
        pose_orientations(axes, span, first, count);
        pose_radii(&lengths, span, first, count);
    }
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Float3 center = pose_position(&pose, i);
        Floats zoom = proj.focal / clip_w(proj, center.z), radius;
        ScreenBounds bounds;
        if (ball) {
            Ball solid = {center, floats_load(pose.height + i) * 0.5F};
            if (item->now.size_px)
                solid.radius *= pixel_scale(proj, center) / zoom;
            radius = solid.radius;
            bounds = ball_bounds(proj, solid);
            store_formula(setups, WORD(Footprint, geometry), i, &solid, FORMULA_WORDS(Ball));
        } else {
            Floats scale = item->now.size_px ? pixel_scale(proj, center) / zoom : floats_of(1);
            Float3 radii = float3_scale(float3_load(&lengths, i), scale);
            Convex solid = {center, float3_scale(float3_load(&axes[0], i), radii.x),
                            float3_scale(float3_load(&axes[1], i), radii.y),
                            float3_scale(float3_load(&axes[2], i), radii.z)};
            Convex inverse = convex_inverse(solid);
            radius = floats_max(floats_max(radii.x, radii.y), radii.z);
            bounds = convex_bounds(proj, solid, item_shape(item));
            store_formula(setups, WORD(Footprint, geometry), i, &inverse, FORMULA_WORDS(Convex));
        }
        bounds.shows &= radius > 0;
        Floats emission =
            item->blend == BLEND_ADDITIVE ? floats_load(pose.emission + i) : floats_of(0);
        Ints tiny = bounds.shows & ball_is_tiny(proj, radius, zoom), stamp = {0};
        if (mask_bits(tiny)) {
            emission = floats_choose(tiny, emission * ball_area(proj, radius, zoom), emission);
            stamp = shrink_to_pixel(&bounds, tiny, center.x * zoom + proj.center_x,
                                    center.y * zoom + proj.center_y, item, proj);
        }
        store_bounds(setups, i, count - i, item, proj, bounds, stamp, ints_load(pose.color + i),
                     emission);
    }
}

typedef struct RayCaster {
    const Item *item;
    Projection proj;
    Shape shape;
    Ball ball;
    Convex inverse;
    Float3 normal; // of the pixels last located
} RayCaster;

SIMD_INLINE RayCaster caster_of(const Item *item, const Footprint *footprint, Shape shape) {
    RayCaster caster = {.item = item, .proj = item_projection(item), .shape = shape};
    if (!shape_has_axes(shape))
        spread_formula(&caster.ball, footprint->geometry, FORMULA_WORDS(Ball));
    else
        spread_formula(&caster.inverse, footprint->geometry, FORMULA_WORDS(Convex));
    return caster;
}

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    RayCaster *caster = state;
    RayHit hit = shape_has_axes(caster->shape)
                     ? convex_hit(caster->proj, caster->inverse, caster->shape, x, y)
                     : ball_hit(caster->proj, caster->ball, x, y);
    caster->normal = hit.normal;
    return fragments_of(caster->item, hit.found, hit.z);
}

SIMD_INLINE void shade(void *state, Material *material) {
    material->normal = ((const RayCaster *)state)->normal;
}

static Band band(const Item *item, const void *footprint) {
    if (item_is_ball(item))
        return (Band){0};
    RayCaster caster = caster_of(item, footprint, item_shape(item));
    return band_of(convex_band(caster.proj, convex_inverse(caster.inverse), caster.shape));
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      Shape shape) {
    RayCaster caster = caster_of(item, footprint, shape);
    bool banded = shape_has_axes(shape) && patch_is_vast(patch);
    Band holding = banded ? band(item, footprint) : (Band){0};
    raster(tile, footprint, patch, holding, blend, (Shader){&caster, locate, shade, TRAIT_LIT});
}

SIMD_INLINE void shade_liquid(void *state, Material *material) {
    const RayCaster *caster = state;
    material->color = (material->color & 0xffffff) | radius_code(caster->proj, caster->ball) << 24;
}

// Into the target of a PASS_LIQUID, which lights the surface that it makes of them.
static void draw_liquid(Tile *tile, const Item *item, const void *footprint, Patch patch) {
    RayCaster caster = caster_of(item, footprint, SHAPE_LIQUID);
    raster(tile, footprint, patch, (Band){0}, BLEND_OPAQUE,
           (Shader){&caster, locate, shade_liquid, TRAIT_RAW});
}

RASTER_FUNCTIONS(BALLS, draw, SHAPE_SPHERE);
RASTER_FUNCTIONS(ELLIPSOIDS, draw, SHAPE_ELLIPSOID);
RASTER_FUNCTIONS(CUBES, draw, SHAPE_CUBE);
RASTER_FUNCTIONS(CYLINDERS, draw, SHAPE_CYLINDER);
RASTER_FUNCTIONS(CAPSULES, draw, SHAPE_CAPSULE);

static RasterFunction raster_function(const Item *item) {
    static const RasterFunction *const BY_SHAPE[] = {[SHAPE_SPHERE] = BALLS,
                                                     [SHAPE_ELLIPSOID] = ELLIPSOIDS,
                                                     [SHAPE_CUBE] = CUBES,
                                                     [SHAPE_CYLINDER] = CYLINDERS,
                                                     [SHAPE_CAPSULE] = CAPSULES};
    const Shape shape = item_shape(item);
    return shape == SHAPE_LIQUID ? draw_liquid : BY_SHAPE[shape][item->blend];
}

static size_t words(const Item *item) {
    return WORDS(Footprint) + (item_is_ball(item) ? FORMULA_WORDS(Ball) : FORMULA_WORDS(Convex));
}

static PickSample pick_sample(const Item *item, const void *footprint, int x, int y) {
    RayCaster caster = caster_of(item, footprint, item_shape(item));
    PickSample found = raster_pick(footprint, x, y, (Shader){&caster, locate, shade, TRAIT_LIT});
    // Its whole rectangle is in its bounds, at the depth of its centre.
    Float3 center = item_is_ball(item) ? caster.ball.center : caster.inverse.center;
    found.in_bounds = true;
    found.key = found.in_shape ? found.key : depth_key(item, center.z[0]);
    return found;
}

const Kernels KERNEL(ELLIPSOID_KERNELS) = {.setup = setup,
                                           .words = words,
                                           .raster_function = raster_function,
                                           .band = band,
                                           .pick_sample = pick_sample};
