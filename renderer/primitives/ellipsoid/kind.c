// The solids that are ray-cast whole: ellipsoids, cubes, cylinders, capsules and a liquid's balls.
// It also draws a round sphere of a size in the world when that is seen in perspective, where a
// quad's impostor of one would meet other solids in the wrong place.
#include "renderer/primitives/kind.h"
#include "renderer/primitives/ellipsoid/ball_formula.h"

extern const Kernels KERNEL_VERSIONS(ELLIPSOID_KERNELS);

static bool draws(const AnimatedObject *now, bool perspective) {
    const Style *style = &now->sprites->style;
    if (!animated_shows_shape(now))
        return false;
    return shape_has_axes(style->shape) || style->shape == SHAPE_LIQUID ||
           (style->shape == SHAPE_SPHERE && perspective && !now->size_px && animated_is_ball(now));
}

static Reach reach(const AnimatedObject *now, Part part, size_t block) {
    (void)part;
    double size[3];
    block_size(now, block, size);
    const int shape = now->sprites->style.shape;
    const double a = fmax(size[0], 0) / 2, b = fmax(size[1], 0) / 2, c = fmax(size[2], 0) / 2;
    const double across = shape == SHAPE_CUBE ? hypot(a, b) : fmax(a, b);
    const bool cornered = shape_has_axes(shape) && shape != SHAPE_ELLIPSOID;
    double radius = cornered ? hypot(across, c) : fmax(across, c);
    radius *= shape == SHAPE_LIQUID ? LIQUID_REACH : 1;
    // Perspective stretches a solid at the picture's edge.
    return now->size_px ? (Reach){.pixels = 2 * radius} : (Reach){.radius = radius};
}

static const Kernels *kernels(void) {
    return KERNEL_CHOSEN(&ELLIPSOID_KERNELS);
}

const Kind KIND_ELLIPSOID = {.name = "ellipsoid",
                             .parts = 1 << PART_ROWS,
                             .draws = draws,
                             .reach = reach,
                             .kernels = kernels};
