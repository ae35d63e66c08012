// The rows of an object with faces, posed once for all the triangles that share them.
#pragma once

#include "renderer/primitives/triangle/face_shading.h"

// In view space. `x` is NaN if the row is hidden.
typedef struct Vertex {
    float x, y, z;
    uint32_t color;
} Vertex;

// One reference-counted block.
typedef struct Vertices {
    FaceShading shading;
    float *numbers;      // or NULL: each row's face_numbers()
    float *emissions;    // or NULL
    float (*normals)[3]; // or NULL; they are of any length, and on either side
    Vertex items[];
} Vertices;

// For any span of the item. NULL when memory runs out.
void *vertices_prepare(const Span *span);
