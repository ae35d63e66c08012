#include "renderer/gl/order.h"

#include "renderer/frame/sort.h"
#include "renderer/primitives/quad/quad.h"

#include <glad/gl.h>

// With no `sorted`, the sprites go in turn.
static bool store_indices(const Keyed *sorted, size_t sprites, bool points) {
    static const uint32_t CORNERS[QUAD_INDICES] = {0, 1, 2, 2, 1, 3};
    size_t bytes = sprites * (points ? 1 : QUAD_INDICES) * sizeof(uint32_t);
    if (bytes > INT32_MAX)
        return false;
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)bytes, NULL,
                 sorted ? GL_STREAM_DRAW : GL_STATIC_DRAW);
    uint32_t *indices = glMapBuffer(GL_ELEMENT_ARRAY_BUFFER, GL_WRITE_ONLY);
    if (!indices)
        return false;
    for (size_t i = 0; i < sprites; i++) {
        uint32_t sprite = sorted ? sorted[i].data[0] : (uint32_t)i;
        if (points)
            indices[i] = sprite;
        else
            for (size_t j = 0; j < QUAD_INDICES; j++)
                indices[i * QUAD_INDICES + j] = 4 * sprite + CORNERS[j];
    }
    return glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
}

bool order_in_turn(size_t sprites) {
    return store_indices(NULL, sprites, false);
}

// Returns how many it added.
static size_t add_keys(const Plan *plan, const Span *span, size_t first, Keyed *keys) {
    const Item *item = span->item;
    const double *anchor = item->now.sprites->style.anchor;
    // The key is of the quad's centre, which is mostly as deep as the sprite's position.
    bool leans = item->tilted && (anchor[0] != 0.5 || anchor[1] != 0.5);
    size_t added = 0;
    for (size_t row = 0; row < span->rows; row += RUN_ROWS) {
        size_t count = run_length(row, span->rows);
        Pose pose;
        Quad quad;
        (leans ? pose_whole : pose_place)(&pose, span, row, count);
        for (size_t i = 0; i < count; i++)
            if (!leans || quad_make(&quad, item, &pose, i, plan->width, plan->height))
                keys[added++] = (Keyed){depth_key(item, leans ? quad.z : pose.z[i]),
                                        {(uint32_t)(first + row + i), 0}};
    }
    return added;
}

bool order_far_to_near(const Plan *plan, const Span *spans, size_t span_count, size_t sprites,
                       bool points, size_t *index_count) {
    Keyed *keys = mem_alloc(2 * sprites * sizeof(Keyed));
    if (!keys)
        return false;
    size_t count = 0;
    for (size_t i = 0, first = 0; i < span_count; first += spans[i++].rows)
        count += add_keys(plan, &spans[i], first, keys + count);
    bool ok = !count || store_indices(sort_far_to_near(keys, keys + count, count), count, points);
    mem_release(keys);
    *index_count = count * (points ? 1 : QUAD_INDICES);
    return ok;
}
