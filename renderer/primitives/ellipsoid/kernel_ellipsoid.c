// Sets up and draws ellipsoids and balls by their formulas.
#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/ellipsoid/ellipsoid_formula.h"
#include "renderer/primitives/raster.h"

typedef struct Footprint {
    FootprintHeader header;
    float geometry[]; // a Ball, or an Ellipsoid's inverse
} Footprint;

static bool item_is_ball(const Item *item) {
    return item->now.sprites->style.shape == SHAPE_SPHERE;
}

// Its three semi-axes, in the unit of the pose's sizes.
static void pose_axes(Vectors axes[3], float *greatest, const Span *span, size_t first,
                      size_t count) {
    double diameters[RUN_ROWS][3];
    pose_orientations(axes, span, first, count);
    animated_diameters(&span->item->now, span->first + first, count, diameters);
    for (size_t i = 0; i < count; i++) {
        bool solid = diameters[i][0] > 0 && diameters[i][1] > 0 && diameters[i][2] > 0;
        greatest[i] = 0;
        for (int axis = 0; axis < 3; axis++) {
            float radius = solid ? (float)(diameters[i][axis] * span->item->size_scale / 2) : 0;
            axes[axis].x[i] *= radius;
            axes[axis].y[i] *= radius;
            axes[axis].z[i] *= radius;
            greatest[i] = MAX(greatest[i], radius);
        }
    }
}

static void setup(PrimitiveSetup *restrict setups, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    const Projection proj = item_projection(item);
    const bool ball = item_is_ball(item);
    Pose pose;
    Vectors axes[3];
    float greatest[RUN_ROWS];
    pose_place(&pose, span, first, count);
    (ball ? pose_size_and_color : pose_color)(&pose, span, first, count);
    if (!ball)
        pose_axes(axes, greatest, span, first, count);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Float3 center = pose_position(&pose, i);
        Floats zoom = proj.focal / clip_w(proj, center.z), radius;
        ScreenBounds bounds;
        if (ball) {
            Ball solid = {center, floats_load(pose.height + i) * 0.5F};
            radius = solid.radius;
            bounds = ball_bounds(proj, solid);
            store_formula(setups, WORD(Footprint, geometry), i, &solid, FORMULA_WORDS(Ball));
        } else {
            Floats scale = item->now.size_px ? 1 / zoom : floats_of(1);
            Ellipsoid solid = {center, float3_scale(float3_load(&axes[0], i), scale),
                               float3_scale(float3_load(&axes[1], i), scale),
                               float3_scale(float3_load(&axes[2], i), scale)};
            Ellipsoid inverse = ellipsoid_inverse(solid);
            radius = floats_load(greatest + i) * scale;
            bounds = ellipsoid_bounds(proj, solid, radius);
            store_formula(setups, WORD(Footprint, geometry), i, &inverse, FORMULA_WORDS(Ellipsoid));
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
    bool is_ball;
    Ball ball;
    Ellipsoid inverse;
    Float3 normal; // of the pixels last located
} RayCaster;

SIMD_INLINE RayCaster caster_of(const Item *item, const Footprint *footprint, bool is_ball) {
    RayCaster caster = {.item = item, .proj = item_projection(item), .is_ball = is_ball};
    if (is_ball)
        spread_formula(&caster.ball, footprint->geometry, FORMULA_WORDS(Ball));
    else
        spread_formula(&caster.inverse, footprint->geometry, FORMULA_WORDS(Ellipsoid));
    return caster;
}

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    RayCaster *caster = state;
    RayHit hit = caster->is_ball ? ball_hit(caster->proj, caster->ball, x, y)
                                 : ellipsoid_hit(caster->proj, caster->inverse, x, y);
    caster->normal = hit.normal;
    return fragments_of(caster->item, hit.found, hit.z);
}

SIMD_INLINE void shade(void *state, Material *material) {
    material->normal = ((const RayCaster *)state)->normal;
}

static Band band(const Item *item, const void *footprint) {
    if (item_is_ball(item))
        return (Band){0};
    RayCaster caster = caster_of(item, footprint, false);
    return band_of(ellipsoid_band(caster.proj, ellipsoid_inverse(caster.inverse)));
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      bool is_ball) {
    RayCaster caster = caster_of(item, footprint, is_ball);
    Band holding = !is_ball && patch_is_vast(patch) ? band(item, footprint) : (Band){0};
    raster(tile, footprint, patch, holding, blend, (Shader){&caster, locate, shade, TRAIT_LIT});
}

RASTER_FUNCTIONS(BALLS, draw, true);
RASTER_FUNCTIONS(ELLIPSOIDS, draw, false);

static RasterFunction raster_function(const Item *item) {
    return (item_is_ball(item) ? BALLS : ELLIPSOIDS)[item->blend];
}

static size_t words(const Item *item) {
    return WORDS(Footprint) + (item_is_ball(item) ? FORMULA_WORDS(Ball) : FORMULA_WORDS(Ellipsoid));
}

static PickSample pick_sample(const Item *item, const void *footprint, int x, int y) {
    RayCaster caster = caster_of(item, footprint, item_is_ball(item));
    PickSample found = raster_pick(footprint, x, y, (Shader){&caster, locate, shade, TRAIT_LIT});
    // Its whole rectangle is in its bounds, at the depth of its centre.
    Float3 center = caster.is_ball ? caster.ball.center : caster.inverse.center;
    found.in_bounds = true;
    found.key = found.in_shape ? found.key : depth_key(item, center.z[0]);
    return found;
}

const Kernels KERNEL(ELLIPSOID_KERNELS) = {.setup = setup,
                                           .words = words,
                                           .raster_function = raster_function,
                                           .band = band,
                                           .pick_sample = pick_sample};
