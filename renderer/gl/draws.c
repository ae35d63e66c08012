#include "renderer/gl/draws.h"

#include "renderer/gl/order.h"

enum {
    LARGE_SPAN = 4096,      // rows that are worth a draw to themselves
    MOST_SHARED = 1 << 20,  // sprites in an unsorted draw, which bounds `quads`
    WORTH_A_VARIANT = 1024, // fewer sprites do not repay the pause to compile one
    LARGEST_POINT = 64,     // pixels; a larger one wastes more in its corners than it saves
};

typedef struct Draw {
    const Span *spans;
    const Parameters *parameters;
    size_t span_count, sprites;
} Draw;

bool draws_init(Draws *draws, Error *error) {
    GLuint vertex_array; // the core profile needs one, though no attribute is used
    GLfloat point_sizes[2];
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glGenBuffers(1, &draws->quads);
    glGenBuffers(1, &draws->sorted);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glGetFloatv(GL_POINT_SIZE_RANGE, point_sizes);
    draws->largest_point = MIN(point_sizes[1], LARGEST_POINT);
    texels_init(&draws->table, UNIT_TABLE, sizeof(Texel));
    return program_use(&draws->programs[VARIANT_GENERAL], VARIANT_GENERAL) ||
           FAIL(error, ERROR_UNSUPPORTED, "no usable OpenGL: the driver refuses the shaders");
}

// No side of the box of a flat sprite's pixels is longer.
static double pixel_bound(const Span *span) {
    const Item *item = span->item;
    const View *view = item->view;
    size_t block = span->first / BLOCK_ROWS;
    double size = 2 * block_reach(&item->now, block) * item->size_scale;
    if (!item->now.size_px)
        size *= view->focal;
    if (!item->now.size_px && !view->orthographic) {
        Bounds bounds = block_bounds(&item->now, block);
        double center[3], half[3];
        box_split(&bounds.box, center, half);
        view_from_world(view, center, center);
        double nearest = center[2] - box_extent(half, view->axes[2]) / view->unit;
        size = nearest > 0 ? size / nearest : INFINITY;
    }
    return size + 1 + item->supersample;
}

static unsigned choose_features(const Draws *draws, const Draw *draw) {
    if (draw->sprites < WORTH_A_VARIANT)
        return VARIANT_GENERAL;
    uint32_t flags = 0;
    bool turned = false, points = true;
    for (size_t i = 0; i < draw->span_count; i++) {
        flags |= draw->parameters[i].flags;
        turned |= draw->parameters[i].angle != 0;
        points = points && !(flags & FLAG_TILTED) &&
                 pixel_bound(&draw->spans[i]) <= draws->largest_point;
    }
    return (points ? FEATURE_POINTS : 0) | (draw->span_count > 1 ? FEATURE_TABLE : 0) |
           (turned || flags & EXTRAS_MASK ? FEATURE_EXTRAS : 0) |
           (flags & FLAG_TEXTURED ? FEATURE_TEXTURES : 0) |
           (flags & FLAG_TILTED ? FEATURE_TILTS : 0) |
           (flags & (FLAG_SPHERE | FLAG_GLOW) ? FEATURE_SHADING : 0);
}

static bool set_program(Draws *draws, const Draw *draw, unsigned features) {
    const Item *item = draw->spans->item;
    const View *view = item->view;
    const Stage stage = {.center = {(float)view->center[0], (float)view->center[1]},
                         .focal = (float)view->focal,
                         .supersample = (float)item->supersample,
                         .orthographic = view->orthographic,
                         .opaque = item->blend == BLEND_OPAQUE,
                         .rank_mask = item->rank_mask,
                         .span_count = (uint32_t)draw->span_count};
    Program *program = &draws->programs[features];
    if (!program_use(program, features))
        return false;
    glUniform4uiv(program->stage, sizeof stage / sizeof(Texel), (const void *)&stage);
    if (features & FEATURE_TABLE)
        return texels_store(&draws->table, draw->span_count * PARAMETER_TEXELS, draw->parameters);
    glUniform4uiv(program->own_parameters, PARAMETER_TEXELS, (const void *)draw->parameters);
    return true;
}

static bool bind_quads(Draws *draws, size_t count) {
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, draws->quads);
    if (count > draws->quad_count)
        draws->quad_count = order_in_turn(count + count / 2) ? count + count / 2 : 0;
    return draws->quad_count;
}

static bool issue(Draws *draws, const Plan *plan, const Draw *draw, DrawStats *stats) {
    unsigned features = choose_features(draws, draw);
    bool points = features & FEATURE_POINTS, sorted = draw->spans->item->blend == BLEND_ALPHA;
    size_t count = draw->sprites * (points ? 1 : QUAD_INDICES);
    if (!set_program(draws, draw, features))
        return false;
    if (sorted) {
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, draws->sorted);
        if (!order_far_to_near(plan, draw->spans, draw->span_count, draw->sprites, points, &count))
            return false;
        stats->upload_bytes += count * sizeof(uint32_t);
    } else if (!points && !bind_quads(draws, draw->sprites)) {
        return false;
    }
    if (points && !sorted)
        glDrawArrays(GL_POINTS, 0, (GLsizei)count);
    else
        glDrawElements(points ? GL_POINTS : GL_TRIANGLES, (GLsizei)count, GL_UNSIGNED_INT, NULL);
    stats->draw_calls++;
    return true;
}

// Whether a span can join a draw. Sorted sprites interleave, so theirs is never split.
static bool joins(const Draw *draw, const Span *span) {
    return !draw->span_count || span->item->blend == BLEND_ALPHA ||
           (draw->spans->rows < LARGE_SPAN && span->rows < LARGE_SPAN &&
            draw->sprites < MOST_SHARED);
}

bool draws_issue(Draws *draws, const Plan *plan, Parameters *parameters, size_t first, size_t end,
                 DrawStats *stats) {
    const Span *spans = plan->spans.items;
    for (size_t i = first; i < end;) {
        Draw draw = {.spans = spans + i, .parameters = parameters + i};
        for (; i < end && joins(&draw, &spans[i]); i++, draw.span_count++) {
            parameters[i].first = (uint32_t)draw.sprites;
            draw.sprites += spans[i].rows;
        }
        if (!issue(draws, plan, &draw, stats))
            return false;
    }
    return true;
}
