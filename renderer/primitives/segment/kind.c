// The segment: a row that is a line, a rod or an arrow, a link, or a piece of a trail.
#include "renderer/primitives/kind.h"
#include "renderer/primitives/segment/endpoints.h"
#include "renderer/primitives/segment/rod_formula.h"

extern const Kernels KERNEL_VERSIONS(SEGMENT_KERNELS);

static bool draws_rows(const AnimatedObject *now, bool perspective) {
    (void)perspective;
    Shape shape = (Shape)now->sprites->style.shape;
    return animated_shows_shape(now) &&
           (shape == SHAPE_LINE || shape == SHAPE_ROD || shape == SHAPE_ARROW);
}

static Reach reach(const AnimatedObject *now, Part part, size_t block) {
    const Sprites *sprites = now->sprites;
    Reach reach = {0};
    const bool apart = part == PART_LINKS && sprites->links.elements.sizes;
    double size[3] = {apart ? sprites->stats.widest_link : sprites->links.size};
    if (part == PART_ROWS) {
        block_size(now, block, size);
        for (int i = 0; i < 3; i++) {
            Range way = sprites_range(sprites, COLUMN_DIRECTION, block, i);
            double low = way.min * sprites->style.length, high = way.max * sprites->style.length;
            reach.ahead.min[i] = way.min <= way.max ? fmin(0, fmin(low, high)) : 0;
            reach.ahead.max[i] = way.min <= way.max ? fmax(0, fmax(low, high)) : 0;
        }
    }
    double radius =
        fmax(size[0], 0) / 2 * (segment_shape(sprites, part) == SHAPE_ARROW ? HEAD_RADIUS : 1);
    // Perspective stretches a solid at the picture's edge.
    if (segment_in_pixels(now, part))
        reach.pixels = 2 * radius;
    else
        reach.radius = radius;
    return reach;
}

static size_t count(const AnimatedObject *now, Part part) {
    const Sprites *sprites = now->sprites;
    return part == PART_LINKS ? sprites_link_count(sprites) << sprites->links.periodic
                              : sprites->count * sprites->trail->count;
}

// Each half of a link belongs to the row at its end.
static size_t row(const Item *item, size_t element, float along) {
    if (item->part == PART_TRAIL)
        return element % item->now.sprites->count;
    const int periodic = item->now.sprites->links.periodic;
    uint32_t pair[1][2];
    sprites_links(item->now.sprites, element >> periodic, 1, pair);
    return pair[0][along > 0.5F || (periodic && element % 2)];
}

static NamedRows rows_named(const AnimatedObject *now, Part part, size_t element) {
    const Sprites *sprites = now->sprites;
    if (part == PART_TRAIL || sprites->links.strip)
        return (NamedRows){0, sprites->count - 1};
    return elements_rows(&sprites->links.elements, element >> sprites->links.periodic);
}

static const Kernels *kernels(void) {
    return KERNEL_CHOSEN(&SEGMENT_KERNELS);
}

const Kind KIND_SEGMENT = {.name = "segment",
                           .parts = 1 << PART_ROWS,
                           .draws = draws_rows,
                           .reach = reach,
                           .kernels = kernels};
// The same primitive, where its elements are not the rows.
const Kind KIND_JOIN = {.name = "segment",
                        .parts = 1 << PART_LINKS | 1 << PART_TRAIL,
                        .reach = reach,
                        .count = count,
                        .row = row,
                        .rows_named = rows_named,
                        .prepare = ends_prepare,
                        .kernels = kernels};
