#include "renderer/gl/triangle_upload.h"

#include "renderer/gl/optional_records.h"
#include "renderer/model/mesh.h"
#include "renderer/primitives/triangle/vertices.h"

static int32_t upload_mesh(Uploader *uploader, const Item *item) {
    const Mesh *mesh = item->now.sprites->derived.mesh;
    TrianglesRecord record = {
        .smooth_normals = mesh->smooth,
        .corners = upload_asset(uploader, mesh->generation, mesh->corners, mesh_words(mesh)),
        .stride = (int32_t)mesh->stride,
        .per_row = (int32_t)mesh->triangle_count,
        .radius = mesh->radius,
        .winding = item->blend == BLEND_OPAQUE ? (float)mesh->winding : 0,
        .sense = item->now.scale < 0 ? -1 : 1};
    return upload_record(uploader, &record, sizeof record);
}

// A shader cannot find a row's triangles, so the normals are averaged here. They are in view space.
static uint32_t upload_normals(Uploader *uploader, const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    Vertices *vertices = vertices_prepare(span);
    uploader->failed |= !vertices;
    if (!vertices)
        return STORAGE_NONE;
    const Chunk normals = {.generation = generation_next(),
                           .data = vertices->normals,
                           .rows = (uint32_t)sprites->count,
                           .type = CHUNK_F4,
                           .width = 3};
    const uint64_t key = hash_bytes(sprites->serial, "normals", sizeof "normals");
    const uint32_t source = upload_chunk(uploader, key, &normals);
    mem_release(vertices);
    return source;
}

static int32_t upload_faces(Uploader *uploader, const Span *span, int32_t colors) {
    const Item *item = span->item;
    const FaceShading shading = face_shading(span);
    TrianglesRecord record = {
        .face_colors = (int32_t)shading.colors,
        .smooth_normals = shading.smooth,
        .edge_color = shading.edge_color,
        .edge_reach = shading.edge_reach,
        .plane_count = shading.plane_count,
        .colors = colors,
        .color_count = (int32_t)shading.scale.color_count,
        .log_shift = shading.log_shift,
        .log_factor = shading.log_factor,
        .log_offset = shading.log_offset,
        .normals = shading.smooth ? upload_normals(uploader, span) : STORAGE_NONE,
        .block_texels = (int32_t)(sizeof(BlockRecord) / sizeof(Texel) + item_test_count(item)),
        .corners = upload_elements(uploader, item->now.sprites, TABLE_FACES)};
    memcpy(record.extremes, shading.extremes, sizeof record.extremes);
    const int32_t address = upload_record(uploader, &record, sizeof record);
    upload_record(uploader, shading.planes, (size_t)shading.plane_count * sizeof *shading.planes);
    return address;
}

int32_t upload_triangles(Uploader *uploader, const Span *span, int32_t colors) {
    return span->item->part == PART_MESH ? upload_mesh(uploader, span->item)
                                         : upload_faces(uploader, span, colors);
}
