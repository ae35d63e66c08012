// A run of triangles in view space, from faces or from a mesh, on its way to being set up.
#pragma once

#include "renderer/primitives/setup.h"
#include "renderer/primitives/triangle/shading_formula.h"
#include "renderer/primitives/triangle/vertices.h"

// A vector may be stored from any element on.
enum { RUN_ROOM = RUN_ROWS + MAX_SIMD_WIDTH, TRIANGLE_WORDS = FORMULA_WORDS(Triangle) };

// It has only what its FaceShading needs.
typedef struct TriangleRun {
    alignas(64) float corners[TRIANGLE_WORDS][RUN_ROOM]; // the first is NaN if it is hidden
    float normals[TRIANGLE_WORDS][RUN_ROOM];
    uint32_t colors[3][RUN_ROOM];
    float numbers[3][RUN_ROOM];
    // Of a mesh: instance_hidden_side(); and for a triangle that stands for a tiny row, at its
    // first corner, the row's area in pixels.
    float hidden_side[RUN_ROOM], tiny_area[RUN_ROOM];
    float emission[RUN_ROOM];
} TriangleRun;

// `words` has arrays of `stride` numbers, one after another.
SIMD_INLINE Float3 corner_load(const float *words, size_t stride) {
    return float3_of(floats_load(words), floats_load(words + stride),
                     floats_load(words + 2 * stride));
}

SIMD_INLINE Triangle triangle_load(const float *words, size_t stride) {
    return (Triangle){corner_load(words, stride), corner_load(words + 3 * stride, stride),
                      corner_load(words + 6 * stride, stride)};
}

SIMD_INLINE void corner_store(float (*words)[RUN_ROOM], size_t i, Float3 corner) {
    floats_store(words[0] + i, corner.x);
    floats_store(words[1] + i, corner.y);
    floats_store(words[2] + i, corner.z);
}

// These fill whole vectors. `first` counts from the start of the span.
void KERNEL(gather_faces)(TriangleRun *run, const Span *span, size_t first, size_t count);
// With `coarse`, it leaves out the rows that are hidden. Returns how many triangles are left.
size_t KERNEL(gather_mesh)(TriangleRun *run, const Span *span, size_t first, size_t count,
                           const CoarseDepth *coarse);
