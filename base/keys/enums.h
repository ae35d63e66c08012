// The choices of the scene's keys. The renderer's enums and the protocol's names both come from
// these lists. The first of a list is the default, unless the key's row gives one.
#pragma once

#include <stdbool.h>

// Makes an enum of any table whose rows begin with an enumerator.
#define AS_ID(id, ...) id,

// clang-format off
#define SHAPES(X) \
    X(SHAPE_DISC, "disc") X(SHAPE_SQUARE, "square") X(SHAPE_SPHERE, "sphere") \
    X(SHAPE_GLOW, "glow") X(SHAPE_LINE, "line") X(SHAPE_ROD, "rod") X(SHAPE_ARROW, "arrow") \
    X(SHAPE_ELLIPSOID, "ellipsoid") X(SHAPE_CUBE, "cube") X(SHAPE_CYLINDER, "cylinder") \
    X(SHAPE_CAPSULE, "capsule") X(SHAPE_LIQUID, "liquid")
#define FILLS(X) X(FILL_TEXTURE, "texture") X(FILL_WHITE, "white") X(FILL_CORNER, "corner")
#define BILLBOARDS(X) \
    X(BILLBOARD_SCREEN, "screen") X(BILLBOARD_AXIS, "axis") X(BILLBOARD_NONE, "none") \
    X(BILLBOARD_DIRECTION, "direction")
#define BLENDS(X) \
    X(BLEND_AUTO, "auto") X(BLEND_OPAQUE, "opaque") X(BLEND_ALPHA, "alpha") \
    X(BLEND_ADDITIVE, "additive") X(BLEND_DENSITY, "density")
#define SPACES(X) X(SPACE_WORLD, "world") X(SPACE_SCREEN, "screen")
#define PICKINGS(X) X(PICKING_PIXELS, "pixels") X(PICKING_QUAD, "quad") X(PICKING_NONE, "none")
#define NORMS(X) X(NORM_LINEAR, "linear") X(NORM_LOG, "log")
#define COLORMAPS(X) \
    X(COLORMAP_VIRIDIS, "viridis") X(COLORMAP_PLASMA, "plasma") X(COLORMAP_INFERNO, "inferno") \
    X(COLORMAP_MAGMA, "magma") X(COLORMAP_TURBO, "turbo") X(COLORMAP_COOLWARM, "coolwarm") \
    X(COLORMAP_GRAY, "gray")
#define LOOPS(X) X(LOOP_ONCE, "once") X(LOOP_REPEAT, "repeat") X(LOOP_PINGPONG, "pingpong")
#define EASINGS(X) X(EASING_LINEAR, "linear") X(EASING_SMOOTH, "smooth")
#define SAMPLINGS(X) X(SAMPLING_LINEAR, "linear") X(SAMPLING_NEAREST, "nearest")
#define PROJECTIONS(X) \
    X(PROJECTION_PERSPECTIVE, "perspective") X(PROJECTION_ORTHOGRAPHIC, "orthographic")

typedef enum Shape { SHAPES(AS_ID) } Shape;
typedef enum Fill { FILLS(AS_ID) } Fill;
typedef enum Billboard { BILLBOARDS(AS_ID) } Billboard;
typedef enum Blend { BLENDS(AS_ID) } Blend;
typedef enum Space { SPACES(AS_ID) } Space;
typedef enum Picking { PICKINGS(AS_ID) } Picking;
typedef enum Norm { NORMS(AS_ID) } Norm;
typedef enum Loop { LOOPS(AS_ID) } Loop;
enum { COLORMAPS(AS_ID) COLORMAP_NAMED_COUNT };
enum { EASINGS(AS_ID) };
enum { SAMPLINGS(AS_ID) };
enum { PROJECTIONS(AS_ID) };
// clang-format on

// Whether it has three sizes, along axes that `orientation` turns.
static inline bool shape_has_axes(int shape) {
    return shape >= SHAPE_ELLIPSOID && shape <= SHAPE_CAPSULE;
}
