// Gathers the corners of a run of faces from their rows.
#include "renderer/primitives/triangle/triangle_run.h"

SIMD_INLINE void gather_corner(TriangleRun *run, size_t i, size_t k, const Vertices *vertices,
                               const uint32_t rows[SIMD_WIDTH]) {
    const uint32_t *words = (const uint32_t *)vertices->items;
    const Ints index = ints_load(rows) * (int32_t)WORDS(Vertex);
    Ints x, y, z, color;
    load_pairs(words, index, &x, &y);
    load_pairs(words + WORD(Vertex, z), index, &z, &color);
    corner_store(run->corners + 3 * k, i, float3_of((Floats)x, (Floats)y, (Floats)z));
    ints_store(run->colors[k] + i, color);
    for (size_t lane = 0; vertices->numbers && lane < SIMD_WIDTH; lane++)
        run->numbers[k][i + lane] = vertices->numbers[rows[lane]];
    for (size_t lane = 0; vertices->normals && lane < SIMD_WIDTH; lane++)
        for (size_t axis = 0; axis < 3; axis++)
            run->normals[3 * k + axis][i + lane] = vertices->normals[rows[lane]][axis];
    for (size_t lane = 0; vertices->emissions && lane < SIMD_WIDTH; lane++)
        run->emission[i + lane] =
            MAX(k ? run->emission[i + lane] : 0, vertices->emissions[rows[lane]]);
}

// The rows are white then, and give only opacity.
static void color_by_values(TriangleRun *run, const Sprites *sprites, size_t element,
                            size_t count) {
    const ColorScale scale = sprites_number_scale(sprites);
    uint32_t own[RUN_ROWS] = {0};
    color_scale_apply(&scale, sprites->faces.elements.values->chunks[element / BLOCK_ROWS],
                      element % BLOCK_ROWS, count, own);
    for (size_t k = 0; k < 3; k++)
        for (size_t i = 0; i < count; i += SIMD_WIDTH)
            ints_store(run->colors[k] + i,
                       colors_join(colors_product(colors_split(ints_load(run->colors[k] + i)),
                                                  colors_split(ints_load(own + i)))));
}

void KERNEL(gather_faces)(TriangleRun *run, const Span *span, size_t first, size_t count) {
    const Sprites *sprites = span->item->now.sprites;
    const uint32_t *triangles = elements_corners(&sprites->faces.elements, span->first + first);
    alignas(64) uint32_t rows[3][RUN_ROOM];
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 3; k++)
            rows[k][i] = triangles[3 * i + k];
    for (size_t k = 0; k < 3; k++) {
        ints_store(rows[k] + count, ints_of(0));
        for (size_t i = 0; i < count; i += SIMD_WIDTH)
            gather_corner(run, i, k, span->item->prepared, rows[k] + i);
    }
    if (sprites->faces.elements.values)
        color_by_values(run, sprites, span->first + first, count);
}
