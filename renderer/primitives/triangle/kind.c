// The triangle: one of an object's faces, or one of its mesh's for one row.
#include "renderer/primitives/kind.h"
#include "renderer/primitives/triangle/vertices.h"

extern const Kernels KERNEL_VERSIONS(TRIANGLE_KERNELS);

static Reach faces_reach(const AnimatedObject *now, Part part, size_t block) {
    (void)part, (void)block;
    return (Reach){.pixels = now->sprites->faces.has_edges ? 1 : 0};
}

static size_t faces_count(const AnimatedObject *now, Part part) {
    (void)part;
    return elements_count(&now->sprites->faces.elements);
}

static size_t faces_row(const Item *item, size_t element, float corner) {
    return elements_corners(&item->now.sprites->faces.elements, element)[(int)corner];
}

static NamedRows faces_rows_named(const AnimatedObject *now, Part part, size_t element) {
    (void)part;
    return elements_rows(&now->sprites->faces.elements, element);
}

static Reach mesh_reach(const AnimatedObject *now, Part part, size_t block) {
    (void)part;
    double size[3];
    block_size(now, block, size);
    double radius = fmax(fmax(size[0], size[1]), fmax(size[2], 0)) / 2;
    // Perspective stretches a solid at the picture's edge.
    return now->size_px ? (Reach){.pixels = 2 * radius} : (Reach){.radius = radius};
}

static size_t mesh_count(const AnimatedObject *now, Part part) {
    return now->sprites->count * elements_per_row(now->sprites, part);
}

static size_t mesh_row(const Item *item, size_t element, float corner) {
    (void)corner;
    return element / elements_per_row(item->now.sprites, item->part);
}

static const Kernels *kernels(void) {
    return KERNEL_CHOSEN(&TRIANGLE_KERNELS);
}

const Kind KIND_FACES = {.name = "triangle",
                         .parts = 1 << PART_FACES,
                         .reach = faces_reach,
                         .count = faces_count,
                         .row = faces_row,
                         .rows_named = faces_rows_named,
                         .prepare = vertices_prepare,
                         .kernels = kernels};
const Kind KIND_MESH = {.name = "triangle",
                        .parts = 1 << PART_MESH,
                        .reach = mesh_reach,
                        .count = mesh_count,
                        .row = mesh_row,
                        .kernels = kernels};
