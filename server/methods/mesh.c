// `mesh`.
#include "server/methods/handlers.h"

#include "protocol/limits.h"
#include "renderer/model/mesh.h"

static bool check_count(const char *key, size_t count, int limit, Error *error) {
    if (count > (size_t)limit)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "%s: %zu, but the limit for a mesh is %d", key,
                    count, limit);
    return count || INVALID(error, "%s: expected at least one", key);
}

static bool read_triangles(Mesh *mesh, const Array *array, Error *error) {
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        double corners[3];
        array_read(array, 3 * t, 3, corners);
        for (int k = 0; k < 3; k++) {
            if (corners[k] >= (double)mesh->vertex_count)
                return INVALID(error, "triangles: vertex %.0f, but the mesh has %zu", corners[k],
                               mesh->vertex_count);
            mesh->triangles[t][k] = (uint32_t)corners[k];
        }
    }
    return true;
}

bool prepare_mesh(Arg *args, const Source *source, Error *error) {
    const Array *vertices = &args[MESH_VERTICES].array, *triangles = &args[MESH_TRIANGLES].array;
    if (!check_count("vertices", vertices->shape[0], LIMIT_MESH_VERTICES, error) ||
        !check_count("triangles", triangles->shape[0], LIMIT_MESH_TRIANGLES, error))
        return false;
    Mesh *mesh = mesh_create(vertices->shape[0], triangles->shape[0], arg_int(&args[MESH_SMOOTH]));
    if (!prepare_block(&args[MESH_ID], mesh, source, error))
        return false;
    for (size_t i = 0, width = vertices->shape[1]; i < mesh->vertex_count; i++)
        array_read(vertices, i * width, width, mesh->vertices[i]);
    return read_triangles(mesh, triangles, error) && (mesh_complete(mesh) || NO_MEMORY(error));
}

CHANGE(change_mesh) {
    (void)result;
    return scene_set_asset(scene, ASSET_MESH, args[MESH_ID].text, args[MESH_ID].prepared) ||
           NO_MEMORY(error);
}
