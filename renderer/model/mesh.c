#include "renderer/model/mesh.h"

#include "base/dynamic_array.h"
#include "base/hash_table.h"
#include "base/math3d.h"
#include "base/simd.h"
#include "renderer/model/column_chunk.h"

#include <cglm/vec3.h>

Mesh *mesh_create(size_t vertex_count, size_t triangle_count, bool smooth) {
    const Mesh head = {.vertex_count = vertex_count,
                       .triangle_count = triangle_count,
                       .smooth = smooth,
                       .stride = triangle_count + MAX_SIMD_WIDTH};
    Mesh *mesh = mem_zalloc(sizeof head + vertex_count * sizeof *head.vertices +
                            triangle_count * sizeof *head.triangles +
                            mesh_words(&head) * sizeof *head.corners);
    if (!mesh)
        return NULL;
    *mesh = head;
    mesh->vertices = (double(*)[3])(mesh + 1);
    mesh->triangles = (uint32_t(*)[3])(mesh->vertices + vertex_count);
    mesh->corners = (float *)(mesh->triangles + triangle_count);
    return mesh;
}

// In doubles, as the squares may be too small for floats.
static bool nearly_in_line(const vec3 a, const vec3 b) {
    const double u[3] = {a[0], a[1], a[2]}, v[3] = {b[0], b[1], b[2]};
    return dot3(u, v) * dot3(u, v) > 0.7 * dot3(u, u) * dot3(v, v);
}

void normals_add(float (*sums)[3], const uint32_t triangle[3], const float *a, const float *b,
                 const float *c) {
    vec3 u, v, n;
    glm_vec3_sub((float *)b, (float *)a, u);
    glm_vec3_sub((float *)c, (float *)a, v);
    glm_vec3_cross(u, v, n);
    if (!isfinite(n[0] + n[1] + n[2]))
        return;
    for (int k = 0; k < 3; k++) {
        float *sum = sums[triangle[k]];
        if (glm_vec3_dot(sum, n) < 0 && nearly_in_line(sum, n))
            glm_vec3_sub(sum, n, sum);
        else
            glm_vec3_add(sum, n, sum);
    }
}

static void measure(Mesh *mesh) {
    double extent = 0, radius = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 9; k++)
            extent = fmax(extent, fabs(mesh->vertices[mesh->triangles[t][k / 3]][k % 3]));
    int exponent;
    frexp(extent, &exponent);
    mesh->unit = ldexp(1, exponent - 1);
    for (size_t t = 0; t < mesh->triangle_count; t++)
        for (size_t k = 0; k < 3; k++) {
            double corner[3];
            for (size_t i = 0; i < 3; i++) {
                corner[i] = mesh->vertices[mesh->triangles[t][k]][i] / mesh->unit;
                mesh->corners[(3 * k + i) * mesh->stride + t] = (float)corner[i] + 0.0F;
            }
            radius = fmax(radius, length3(corner));
        }
    mesh->radius = (float)radius;
}

static void read_corners(const Mesh *mesh, size_t triangle, float corners[3][3]) {
    for (size_t k = 0; k < 9; k++)
        corners[k / 3][k % 3] = mesh->corners[k * mesh->stride + triangle];
}

// Back faces are hidden if it is closed, and every face turns the same way as seen from its middle.
// It is closed if each edge is also walked the other way, so that their hashes cancel.
static int find_winding(const Mesh *mesh) {
    double middle[3] = {0};
    for (size_t k = 0; k < 9; k++)
        for (size_t t = 0; t < mesh->triangle_count; t++)
            middle[k % 3] +=
                mesh->corners[k * mesh->stride + t] / (3.0 * (double)mesh->triangle_count);
    uint64_t unmatched = 0;
    bool outwards = false, inwards = false;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        float corners[3][3];
        double spokes[3][3], normal[3];
        read_corners(mesh, t, corners);
        for (int k = 0; k < 3; k++) {
            const float *from = corners[k], *to = corners[(k + 1) % 3];
            unmatched += hash_bytes(hash_bytes(0, from, sizeof *corners), to, sizeof *corners) -
                         hash_bytes(hash_bytes(0, to, sizeof *corners), from, sizeof *corners);
            add3((double[]){from[0], from[1], from[2]}, middle, -1, spokes[k]);
        }
        cross3(spokes[0], spokes[1], normal);
        outwards |= dot3(normal, spokes[2]) > 1e-14;
        inwards |= dot3(normal, spokes[2]) < -1e-14;
    }
    return unmatched ? 0 : outwards - inwards;
}

static bool average_normals(Mesh *mesh) {
    float(*sums)[3] = mem_zalloc(mesh->vertex_count * sizeof *sums);
    for (size_t t = 0; sums && t < mesh->triangle_count; t++) {
        float corners[3][3];
        read_corners(mesh, t, corners);
        normals_add(sums, mesh->triangles[t], corners[0], corners[1], corners[2]);
    }
    for (size_t t = 0; sums && t < mesh->triangle_count; t++)
        for (size_t k = 0; k < 9; k++)
            mesh->corners[(9 + k) * mesh->stride + t] = sums[mesh->triangles[t][k / 3]][k % 3];
    mem_release(sums);
    return sums;
}

bool mesh_complete(Mesh *mesh) {
    mesh->generation = generation_next();
    mesh->digest = hash_bytes(2 * mesh->vertex_count + mesh->smooth, mesh->vertices,
                              (size_t)((char *)mesh->corners - (char *)mesh->vertices));
    measure(mesh);
    mesh->winding = find_winding(mesh);
    return !mesh->smooth || average_normals(mesh);
}
