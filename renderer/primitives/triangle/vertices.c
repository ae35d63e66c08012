#include "renderer/primitives/triangle/vertices.h"

#include "renderer/frame/sprite_pose.h"
#include "renderer/model/mesh.h"

// A clear colour hides nothing, as a surface may fade out, unless it is additive.
static void hide_rows(Pose *pose, const Item *item, size_t row, size_t count) {
    const AnimatedObject *now = &item->now;
    for (size_t i = 0; item->blend == BLEND_ADDITIVE && i < count; i++)
        pose->x[i] = pose->color[i] ? pose->x[i] : NAN;
    if (now->sprites->derived.row_filter) {
        uint8_t passes[RUN_ROWS];
        filter_rows(now, row, count, passes);
        for (size_t i = 0; i < count; i++)
            pose->x[i] = passes[i] ? pose->x[i] : NAN;
    }
    if (sprites_expire(now->sprites)) {
        double lives[RUN_ROWS];
        animated_lives(now, row, count, lives);
        for (size_t i = 0; i < count; i++)
            pose->x[i] = lives[i] > 0 ? pose->x[i] : NAN;
    }
}

// What is interpolated for each value. It is finite or NaN.
static void face_numbers(const FaceShading *shading, const double *values, size_t count,
                         float *numbers) {
    const Ramp ramp = shading->colors == FACES_LOG ? (Ramp){.factor = ldexp(1, shading->log_shift)}
                                                   : shading->ramp;
    for (size_t i = 0; i < count; i++) {
        const double number = (values[i] - ramp.start) * ramp.factor + ramp.middle;
        numbers[i] = (float)(number < -1e30 ? -1e30 : number > 1e30 ? 1e30 : number);
    }
}

static void pose_vertices(Vertices *vertices, const Span *span, size_t row, size_t count) {
    Span block = span_of_row(span, row);
    Pose pose;
    block.planes = 0; // they cut pixels
    pose_place(&pose, &block, row - block.first, count);
    pose_color(&pose, &block, row - block.first, count);
    hide_rows(&pose, span->item, row, count);
    for (size_t i = 0; i < count; i++)
        vertices->items[row + i] = (Vertex){pose.x[i], pose.y[i], pose.z[i], pose.color[i]};
    if (vertices->emissions)
        memcpy(vertices->emissions + row, pose.emission, count * sizeof *pose.emission);
    if (!vertices->numbers)
        return;
    double values[RUN_ROWS];
    animated_values(&span->item->now, row, count, values);
    face_numbers(&vertices->shading, values, count, vertices->numbers + row);
}

static void average_normals(Vertices *vertices, const Sprites *sprites) {
    const Elements *faces = &sprites->faces.elements;
    const Vertex *items = vertices->items;
    memset(vertices->normals, 0, sprites->count * sizeof *vertices->normals);
    for (size_t block = 0; block < blocks_for(elements_count(faces)); block++) {
        const uint32_t *rows = elements_corners(faces, block * BLOCK_ROWS);
        for (size_t left = block_rows(elements_count(faces), block); left--; rows += 3)
            normals_add(vertices->normals, rows, &items[rows[0]].x, &items[rows[1]].x,
                        &items[rows[2]].x);
    }
}

void *vertices_prepare(const Span *span) {
    const Sprites *sprites = span->item->now.sprites;
    const FaceShading shading = face_shading(span);
    const size_t count = sprites->count, numbers = shading.colors >= FACES_LINEAR ? count : 0;
    const size_t emissions = span->item->blend == BLEND_ADDITIVE ? count : 0;
    const size_t floats = numbers + emissions + (shading.smooth ? 3 * count : 0);
    Vertices *vertices =
        mem_alloc(sizeof *vertices + count * sizeof(Vertex) + floats * sizeof(float));
    if (!vertices)
        return NULL;
    float *rest = (float *)(vertices->items + count);
    *vertices = (Vertices){shading, numbers ? rest : NULL, emissions ? rest + numbers : NULL,
                           shading.smooth ? (float(*)[3])(rest + numbers + emissions) : NULL};
    for (size_t row = 0; row < count; row += RUN_ROWS)
        pose_vertices(vertices, span, row, run_length(row, count));
    if (shading.smooth)
        average_normals(vertices, sprites);
    return vertices;
}
