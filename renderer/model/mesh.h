// A shape made of triangles, which rows are instances of. It is one reference-counted block and
// never changes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Mesh {
    uint64_t generation;
    uint64_t digest; // a hash of all that it is made from
    size_t vertex_count, triangle_count;
    double (*vertices)[3];
    uint32_t (*triangles)[3];
    bool smooth;
    // If faces that turn away from the eye are always hidden: 1 where their normals point outwards
    // by the right-hand rule, and -1 where they point inwards. Otherwise 0.
    int winding;
    double unit;  // a power of two, in which `radius` and `corners` are measured
    float radius; // about the origin
    // An array of `stride` numbers for each coordinate of each corner, with one for each triangle.
    // If it is smooth, nine more follow with the normals. A vector may be read from any triangle
    // on.
    size_t stride;
    float *corners;
} Mesh;

// The caller fills `vertices` and `triangles`, and then completes it. These two fail when memory
// runs out.
Mesh *mesh_create(size_t vertex_count, size_t triangle_count, bool smooth);
bool mesh_complete(Mesh *mesh);

// Of the ball about the origin that holds it.
static inline double mesh_diameter(const Mesh *mesh) {
    return 2 * mesh->unit * mesh->radius;
}

static inline size_t mesh_words(const Mesh *mesh) {
    return (mesh->smooth ? 18 : 9) * mesh->stride;
}

// Adds a triangle's normal, by its area, to the sums at its corners. One that nearly opposes a sum
// is of a triangle that was wound the other way, and is turned round. One that is not finite is
// left out.
void normals_add(float (*sums)[3], const uint32_t triangle[3], const float *a, const float *b,
                 const float *c);
