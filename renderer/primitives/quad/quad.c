#include "renderer/primitives/quad/quad.h"

#include "base/color.h"

#include <cglm/vec3.h>

// What the two kinds of quad have in common.
typedef struct Draft {
    vec3 position;  // in view space
    float half[2];  // of its width and height, in the pose's unit
    float shift[2]; // from its position to its centre, in halves
    float cosine, sine;
    float center[2]; // in pixels
    float extent[4]; // left, top, right and bottom, in pixels
    float sides[2];  // in pixels
} Draft;

static float pixels_per_unit(const View *view, float depth) {
    return view->orthographic ? (float)view->focal : (float)view->focal / depth;
}

static bool in_depth(const View *view, float depth) {
    return depth > (view->orthographic ? -DEPTH_FAR : DEPTH_NEAR) && depth < DEPTH_FAR;
}

static bool make_flat(Quad *quad, Draft *draft) {
    const View *view = quad->item->view;
    float zoom = pixels_per_unit(view, draft->position[2]), c = draft->cosine, s = draft->sine;
    float scale = quad->item->now.size_px ? 1 : zoom;
    float a = draft->half[0] * scale, b = draft->half[1] * scale;
    float right = draft->shift[0] * a, down = draft->shift[1] * b;
    float x = draft->position[0] * zoom + (float)view->center[0] + (right * c + down * s);
    float y = draft->position[1] * zoom + (float)view->center[1] + (down * c - right * s);
    float across = fabsf(a * c) + fabsf(b * s), along = fabsf(a * s) + fabsf(b * c);
    *draft = (Draft){.position = {0, 0, draft->position[2]},
                     .center = {x, y},
                     .extent = {x - across, y - along, x + across, y + along},
                     .sides = {2 * a, 2 * b}};
    quad->x = x - SAMPLE_OFFSET;
    quad->y = y - SAMPLE_OFFSET;
    quad->u[0] = c / a;
    quad->u[1] = -s / a;
    quad->v[0] = s / b;
    quad->v[1] = c / b;
    quad->z = draft->position[2];
    quad->radius = MAX(a, b) / zoom;
    return in_depth(view, quad->z);
}

// The extent of the corners center +- a +- b, which are homogeneous and about the view's centre.
static bool measure_corners(const View *view, vec3 center, vec3 a, vec3 b, float extent[4]) {
    int behind = 0, outside = 0xf;
    extent[0] = extent[1] = INFINITY;
    extent[2] = extent[3] = -INFINITY;
    for (int i = 0; i < 4; i++) {
        vec3 corner = {center[0], center[1], center[2]};
        glm_vec3_muladds(a, i & 1 ? 1 : -1, corner);
        glm_vec3_muladds(b, i & 2 ? 1 : -1, corner);
        behind += corner[2] <= 0;
        int sides = 0;
        for (int j = 0; j < 2; j++) {
            float edge = (float)view->center[j], at = corner[j] / corner[2] + edge;
            sides |= (corner[j] < -edge * corner[2]) << j | (corner[j] > edge * corner[2])
                                                                << (j + 2);
            extent[j] = MIN(extent[j], at);
            extent[j + 2] = MAX(extent[j + 2], at);
        }
        outside &= sides;
    }
    if (behind) { // it runs past the eye, so it may reach any edge
        extent[0] = extent[1] = 0;
        extent[2] = 2 * (float)view->center[0];
        extent[3] = 2 * (float)view->center[1];
    }
    return !outside && behind < 4;
}

static bool make_tilted(Quad *quad, Draft *draft) {
    const Item *item = quad->item;
    const View *view = item->view;
    float scale = item->now.size_px ? 1 / pixels_per_unit(view, draft->position[2]) : 1;
    vec3 a, b, center;
    for (int i = 0; i < 3; i++) {
        a[i] =
            (item->right[i] * draft->cosine + item->up[i] * draft->sine) * draft->half[0] * scale;
        b[i] =
            (item->right[i] * draft->sine - item->up[i] * draft->cosine) * draft->half[1] * scale;
        center[i] = draft->position[i] + a[i] * draft->shift[0] + b[i] * draft->shift[1];
    }
    quad->z = center[2];
    quad->z_per_u = a[2];
    quad->z_per_v = b[2];
    quad->radius = MAX(draft->half[0], draft->half[1]) * scale;
    // To homogeneous pixels, scaled so that the products below neither overflow nor vanish.
    float w = view->orthographic ? 1 : 1 / (fabsf(center[2]) + quad->radius);
    vec3 project = {(float)view->focal * w, (float)view->focal * w, view->orthographic ? 0 : w};
    glm_vec3_mul(a, project, a);
    glm_vec3_mul(b, project, b);
    glm_vec3_mul(center, project, center);
    center[2] += view->orthographic;

    glm_vec3_cross(b, center, quad->u);
    glm_vec3_cross(center, a, quad->v);
    glm_vec3_cross(a, b, quad->w);
    float inverse = 1 / glm_vec3_dot(center, quad->w);
    glm_vec3_scale(quad->u, inverse, quad->u);
    glm_vec3_scale(quad->v, inverse, quad->v);
    glm_vec3_scale(quad->w, inverse, quad->w);
    quad->x = (float)view->center[0] - SAMPLE_OFFSET;
    quad->y = (float)view->center[1] - SAMPLE_OFFSET;

    // A tilted sprite is tiny if it would be when facing the screen.
    float zoom = center[2] > 0 ? project[0] / center[2] : INFINITY;
    for (int i = 0; i < 2; i++) {
        draft->center[i] = center[i] / center[2] + (float)view->center[i];
        draft->sides[i] = 2 * draft->half[i] * scale * zoom;
    }
    return scale > 0 && fabsf(quad->z) < DEPTH_FAR &&
           measure_corners(view, center, a, b, draft->extent);
}

static void make_tiny(Quad *quad, Draft *draft) {
    const Item *item = quad->item;
    float side = (float)item->supersample;
    for (int i = 0; i < 2; i++) {
        draft->extent[i] = floorf((draft->center[i] + SAMPLE_BIAS) / side) * side;
        draft->extent[i + 2] = draft->extent[i] + side;
    }
    quad->solid = true;
    if (!item->now.texture)
        return;
    uint32_t mean = texture_frame(item->now.texture, quad->frame)[TEXEL_MEAN];
    if (item->now.sprites->style.fill != FILL_TEXTURE)
        mean |= ~COLOR_ALPHA;
    if (item->blend == BLEND_OPAQUE && mean >> 24) // a sparse cut-out must not vanish
        mean |= COLOR_ALPHA;
    quad->color = color_product(quad->color, mean);
}

// The pixels whose sample points lie in an extent (left, top, right, bottom). False if none do.
static bool pixels_within(Pixels *pixels, const float extent[4], int width, int height) {
    if (!(extent[0] < (float)width && extent[1] < (float)height && extent[2] > 0 && extent[3] > 0))
        return false;
    int left = (int)(MAX(extent[0], 0) + (1 - SAMPLE_OFFSET));
    int top = (int)(MAX(extent[1], 0) + (1 - SAMPLE_OFFSET));
    int right = (int)(MIN(extent[2], (float)width) + (1 - SAMPLE_OFFSET)) - 1;
    int bottom = (int)(MIN(extent[3], (float)height) + (1 - SAMPLE_OFFSET)) - 1;
    *pixels = (Pixels){(uint16_t)left, (uint16_t)top, (uint16_t)right, (uint16_t)bottom};
    return left <= right && top <= bottom;
}

bool quad_make(Quad *quad, const Item *item, const Pose *pose, size_t i, int width, int height) {
    const Style *style = &item->now.sprites->style;
    const Texture *texture = item->now.texture;
    float angle = pose->sine[i];
    if (!(pose->width[i] > 0 && pose->height[i] > 0) ||
        !isfinite(pose->x[i] + pose->y[i] + pose->width[i] + pose->height[i] + angle))
        return false;
    Draft draft = {.position = {pose->x[i], pose->y[i], pose->z[i]},
                   .half = {pose->width[i] / 2, pose->height[i] / 2},
                   .shift = {1 - 2 * (float)style->anchor[0], 1 - 2 * (float)style->anchor[1]},
                   .cosine = pose->cosine[i],
                   .sine = angle};
    *quad = (Quad){.item = item, .color = pose->color[i]};
    if (!(item->tilted ? make_tilted : make_flat)(quad, &draft))
        return false;
    if (texture) {
        quad->frame = (uint16_t)pose->frame[i];
        float ratio = MAX((float)texture->levels->width / draft.sides[0],
                          (float)texture->levels->height / draft.sides[1]);
        quad->level = (uint8_t)level_for(texture, ratio * ratio);
        if (style->fill == FILL_CORNER)
            quad->color =
                color_product(quad->color, texture_frame(texture, quad->frame)[TEXEL_CORNER]);
    }
    if (MAX(draft.sides[0], draft.sides[1]) < TINY_SIDE * (float)item->supersample)
        make_tiny(quad, &draft);
    return quad->color >> 24 >= (item->blend == BLEND_OPAQUE ? 128U : 1U) &&
           pixels_within(&quad->pixels, draft.extent, width, height);
}
