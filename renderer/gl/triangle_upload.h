// What the shaders need of faces and of meshes.
#pragma once

#include "renderer/gl/upload.h"

// For any span of an item of PART_FACES or PART_MESH. Returns the address of a TrianglesRecord.
// `colors` is that of its colour map, if it has one.
int32_t upload_triangles(Uploader *uploader, const Span *span, int32_t colors);
