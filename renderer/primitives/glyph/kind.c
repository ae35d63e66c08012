// Text. A row is one quad of its caption's size, which is shaded a glyph at a time.
#include "renderer/primitives/kind.h"

extern const Kind KIND_QUAD;
extern const Kernels KERNEL_VERSIONS(GLYPH_KERNELS);

static bool draws(const AnimatedObject *now, bool perspective) {
    (void)perspective;
    return now->sprites->derived.text_layout;
}

static Reach reach(const AnimatedObject *now, Part part, size_t block) {
    return KIND_QUAD.reach(now, part, block);
}

static const Kernels *kernels(void) {
    return KERNEL_CHOSEN(&GLYPH_KERNELS);
}

const Kind KIND_GLYPH = {
    .name = "glyph", .parts = 1 << PART_ROWS, .draws = draws, .reach = reach, .kernels = kernels};
