// Marks and draws ellipsoids and balls by their formulas.
#include "renderer/frame/sprite_pose.h"
#include "renderer/primitives/ellipsoid/ellipsoid_formula.h"
#include "renderer/primitives/raster.h"

typedef struct Footprint {
    Head head;
    float form[]; // a Ball, or an Ellipsoid's inverse
} Footprint;

static bool item_is_ball(const Item *item) {
    return item->now.sprites->style.shape == SHAPE_SPHERE;
}

// Its three semi-axes, in the unit of the pose's sizes.
static void pose_axes(Vectors axes[3], float *greatest, const Span *span, size_t first,
                      size_t count) {
    double diameters[RUN_ROWS][3];
    pose_orient(axes, span, first, count);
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

static void mark(PrimitiveSetup *restrict marks, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    const Lens lens = item_lens(item);
    const bool ball = item_is_ball(item);
    Pose pose;
    Vectors axes[3];
    float greatest[RUN_ROWS];
    pose_place(&pose, span, first, count);
    (ball ? pose_dress : pose_color)(&pose, span, first, count);
    if (!ball)
        pose_axes(axes, greatest, span, first, count);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Triple center = pose_position(&pose, i);
        Floats zoom = lens.focal / lens_divisor(lens, center.z), radius;
        Outline outline;
        if (ball) {
            Ball solid = {center, floats_load(pose.height + i) * 0.5F};
            radius = solid.radius;
            outline = ball_outline(lens, solid);
            mark_formula(marks, WORD(Footprint, form), i, &solid, FORMULA_WORDS(Ball));
        } else {
            Floats scale = item->now.size_px ? 1 / zoom : floats_of(1);
            Ellipsoid solid = {center, triple_scale(triple_load(&axes[0], i), scale),
                               triple_scale(triple_load(&axes[1], i), scale),
                               triple_scale(triple_load(&axes[2], i), scale)};
            Ellipsoid inverse = ellipsoid_inverse(solid);
            radius = floats_load(greatest + i) * scale;
            outline = ellipsoid_outline(lens, solid, radius);
            mark_formula(marks, WORD(Footprint, form), i, &inverse, FORMULA_WORDS(Ellipsoid));
        }
        outline.shows &= radius > 0;
        Floats light = item->blend == BLEND_ADDITIVE ? floats_load(pose.light + i) : floats_of(0);
        Ints tiny = outline.shows & ball_is_tiny(lens, radius, zoom), stamp = {0};
        if (mask_bits(tiny)) {
            light = floats_choose(tiny, light * ball_area(lens, radius, zoom), light);
            stamp = shrink_to_pixel(&outline, tiny, center.x * zoom + lens.center_x,
                                    center.y * zoom + lens.center_y, item, lens);
        }
        mark_outline(marks, i, count - i, item, lens, outline, stamp, ints_load(pose.color + i),
                     light);
    }
}

typedef struct Caster {
    const Item *item;
    Lens lens;
    bool is_ball;
    Ball ball;
    Ellipsoid inverse;
    Triple normal; // of the pixels last located
} Caster;

SIMD_INLINE Caster caster_of(const Item *item, const Footprint *footprint, bool is_ball) {
    Caster caster = {.item = item, .lens = item_lens(item), .is_ball = is_ball};
    if (is_ball)
        spread_formula(&caster.ball, footprint->form, FORMULA_WORDS(Ball));
    else
        spread_formula(&caster.inverse, footprint->form, FORMULA_WORDS(Ellipsoid));
    return caster;
}

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    Caster *caster = state;
    Contact contact = caster->is_ball ? ball_contact(caster->lens, caster->ball, x, y)
                                      : ellipsoid_contact(caster->lens, caster->inverse, x, y);
    caster->normal = contact.normal;
    return fragments_of(caster->item, contact.found, contact.z);
}

SIMD_INLINE void paint(void *state, Paint *paint) {
    paint->normal = ((const Caster *)state)->normal;
}

static Band band(const Item *item, const void *footprint) {
    if (item_is_ball(item))
        return (Band){0};
    Caster caster = caster_of(item, footprint, false);
    return band_of(ellipsoid_band(caster.lens, ellipsoid_inverse(caster.inverse)));
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      bool is_ball) {
    Caster caster = caster_of(item, footprint, is_ball);
    Band holding = !is_ball && patch_is_vast(patch) ? band(item, footprint) : (Band){0};
    raster(tile, footprint, patch, holding, blend, (Shader){&caster, locate, paint, TRAIT_LIT});
}

DRAWERS(BALLS, draw, true);
DRAWERS(ELLIPSOIDS, draw, false);

static Drawer drawer(const Item *item) {
    return (item_is_ball(item) ? BALLS : ELLIPSOIDS)[item->blend];
}

static size_t words(const Item *item) {
    return WORDS(Footprint) + (item_is_ball(item) ? FORMULA_WORDS(Ball) : FORMULA_WORDS(Ellipsoid));
}

static Touch touch(const Item *item, const void *footprint, int x, int y) {
    Caster caster = caster_of(item, footprint, item_is_ball(item));
    Touch found = raster_touch(footprint, x, y, (Shader){&caster, locate, paint, TRAIT_LIT});
    // Its whole rectangle is in its outline, at the depth of its centre.
    Triple center = caster.is_ball ? caster.ball.center : caster.inverse.center;
    found.in_outline = true;
    found.key = found.in_shape ? found.key : depth_key(item, center.z[0]);
    return found;
}

const Kernels KERNEL(ELLIPSOID_KERNELS) = {
    .mark = mark, .words = words, .drawer = drawer, .band = band, .touch = touch};
