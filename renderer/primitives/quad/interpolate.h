// Where pixels lie in a quad.
#pragma once

#include "renderer/primitives/quad/footprint.h"
#include "renderer/primitives/quad/texture_sampler.h"
#include "renderer/primitives/raster.h"

// Callers pass these two as constants, so that each pair gets a loop of its own.
typedef enum Form { FORM_PLAIN, FORM_TURNED, FORM_TILTED, FORM_COUNT } Form;
typedef enum Look { LOOK_HARD, LOOK_SPHERE, LOOK_GLOW, LOOK_TEXTURE, LOOK_COUNT } Look;

typedef struct Quad {
    const Item *item;
    Form form;
    Look look;
    Tilted is; // with w = 1 if it is flat
    float x, y;
    float corners; // 0 for a round shape, or else more than a corner lies outside the circle
    int32_t key;
    bool white;
    Sampler sampler;
    Floats u, v, w, rest; // of the pixels last located
} Quad;

static inline Form item_form(const Item *item) {
    return item->tilted ? FORM_TILTED : item_is_plain(item) ? FORM_PLAIN : FORM_TURNED;
}

static inline Look item_look(const Item *item) {
    Shape shape = (Shape)item->now.sprites->style.shape;
    return item->now.texture       ? LOOK_TEXTURE
           : shape == SHAPE_SPHERE ? LOOK_SPHERE
           : shape == SHAPE_GLOW   ? LOOK_GLOW
                                   : LOOK_HARD;
}

SIMD_INLINE void unfold_flat(Quad *quad, const Flat *flat) {
    float a = flat->half_width, b = flat->half_height;
    float c = quad->form == FORM_PLAIN ? 1 : flat->cosine,
          s = quad->form == FORM_PLAIN ? 0 : flat->sine;
    quad->is = (Tilted){.u = {c / a, -s / a}, .v = {s / b, c / b}, .z = {flat->z}};
    quad->x = flat->x;
    quad->y = flat->y;
    quad->key = flat->head.nearest;
    if (quad->look == LOOK_TEXTURE)
        quad->is.sheet = flat->sheet;
    if (quad->look == LOOK_SPHERE) {
        const View *view = quad->item->view;
        quad->is.radius = MAX(a, b) / ((float)view->focal / (view->orthographic ? 1 : flat->z));
    }
}

SIMD_INLINE Quad quad_of(const Item *item, const void *footprint, Form form, Look look) {
    const Style *style = &item->now.sprites->style;
    Quad quad = {.item = item, .form = form, .look = look};
    if (form == FORM_TILTED) {
        quad.is = *(const Tilted *)footprint;
        quad.x = (float)item->view->center[0] - SAMPLE_OFFSET;
        quad.y = (float)item->view->center[1] - SAMPLE_OFFSET;
    } else {
        unfold_flat(&quad, footprint);
    }
    quad.corners = style->shape == SHAPE_SQUARE && look == LOOK_HARD ? 2 : 0;
    if (look == LOOK_TEXTURE) {
        int frame = (int)(quad.is.sheet & ((1U << LEVEL_SHIFT) - 1));
        quad.sampler = sampler_for(item->now.texture, frame, (int)(quad.is.sheet >> LEVEL_SHIFT),
                                   item->blend == BLEND_OPAQUE);
        quad.white = style->fill != FILL_TEXTURE;
    }
    return quad;
}

SIMD_INLINE Fragments quad_locate(void *state, Floats x, Floats y) {
    Quad *quad = state;
    const Tilted *is = &quad->is;
    Fragments found = {.in_outline = ints_of(-1), .key = ints_of(quad->key)};
    Floats dx = x - quad->x, dy = y - quad->y, z = floats_of(is->z[0]);
    Floats u = dx * is->u[0], v = dy * is->v[1];
    if (quad->form != FORM_PLAIN) {
        u += dy * is->u[1];
        v += dx * is->v[0];
    }
    if (quad->form == FORM_TILTED) {
        quad->w = dx * is->w[0] + (dy * is->w[1] + is->w[2]);
        found.in_outline = quad->w > 0;
        u = (u + is->u[2]) / quad->w;
        v = (v + is->v[2]) / quad->w;
        z += u * is->z[1] + v * is->z[2];
    }
    Floats rest = 1 - (u * u + v * v);
    found.in_outline &= floats_max(floats_abs(u), floats_abs(v)) < 1;
    found.in_shape = found.in_outline;
    if (quad->look != LOOK_TEXTURE)
        found.in_shape &= rest > -quad->corners;
    quad->rest = floats_max(rest, floats_of(0));
    quad->u = u;
    quad->v = v;
    if (quad->look == LOOK_SPHERE)
        z -= floats_sqrt(quad->rest) * is->radius;
    if (quad->form == FORM_TILTED || quad->look == LOOK_SPHERE)
        found.key = depth_keys(quad->item, z);
    return found;
}

// Across its narrower side.
SIMD_INLINE Band quad_band(const Quad *quad) {
    if (quad->form != FORM_TURNED)
        return quad->is.band;
    const Tilted *is = &quad->is;
    bool tall = fabsf(is->u[0]) + fabsf(is->u[1]) > fabsf(is->v[0]) + fabsf(is->v[1]);
    float across = tall ? is->u[0] : is->v[0], down = tall ? is->u[1] : is->v[1];
    if (!(fabsf(quad->x) + fabsf(quad->y) < 1e5F))
        return (Band){0};
    return (Band){across, down, -(across * quad->x + down * quad->y)};
}
