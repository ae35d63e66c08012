// The quad: a disc, a square, a sphere's impostor, a glow or a frame of a texture.
#include "renderer/primitives/kind.h"

extern const Kernels KERNEL_VERSIONS(QUAD_KERNELS);

static Reach reach(const AnimatedObject *now, Part part, size_t block) {
    (void)part;
    const Style *style = &now->sprites->style;
    double size[3], longest[3];
    block_size(now, block, size);
    if (style->billboard == BILLBOARD_DIRECTION && style->stretch > 0) {
        for (int i = 0; i < 3; i++) {
            Range way = sprites_range(now->sprites, COLUMN_DIRECTION, block, i);
            longest[i] = fmax(0, fmax(way.max, -way.min));
        }
        size[1] = fmax(size[1], 0) + style->stretch * fabs(style->length) * length3(longest);
    }
    double radius = quad_reach(style, size);
    if (!now->size_px)
        return (Reach){.radius = radius};
    // Perspective stretches a tilted quad beyond its size in pixels.
    return (Reach){.pixels = radius * (style->billboard == BILLBOARD_SCREEN ? 1 : 4)};
}

static const Kernels *kernels(void) {
    return KERNEL_CHOSEN(&QUAD_KERNELS);
}

const Kind KIND_QUAD = {
    .name = "quad", .parts = 1 << PART_ROWS, .reach = reach, .kernels = kernels};
