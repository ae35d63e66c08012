// Finds where pixels lie in a quad's footprint, by quad_formula.h.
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
    QuadMap map;
    float x, y;    // the map's origin
    float corners; // 0 for a round shape, or else more than a corner lies outside the circle
    int32_t key;
    bool white;
    Sampler sampler;
    QuadPoint point; // of the pixels last located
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
    quad->map = flat_quad_map(a, b, c, s, flat->z);
    quad->x = flat->x;
    quad->y = flat->y;
    quad->key = flat->head.nearest;
    if (quad->look == LOOK_SPHERE) {
        const View *view = quad->item->view;
        quad->map.radius = MAX(a, b) / ((float)view->focal / (view->orthographic ? 1 : flat->z));
    }
}

SIMD_INLINE Quad quad_of(const Item *item, const void *footprint, Form form, Look look) {
    const Style *style = &item->now.sprites->style;
    Quad quad = {.item = item, .form = form, .look = look};
    if (form == FORM_TILTED) {
        quad.map = ((const Tilted *)footprint)->map;
        quad.x = (float)item->view->center[0] - SAMPLE_OFFSET;
        quad.y = (float)item->view->center[1] - SAMPLE_OFFSET;
    } else {
        unfold_flat(&quad, footprint);
    }
    quad.corners = style->shape == SHAPE_SQUARE && look == LOOK_HARD ? 2 : 0;
    if (look == LOOK_TEXTURE) {
        uint32_t sheet = ((const uint32_t *)footprint)[sheet_word(form == FORM_TILTED)];
        int frame = (int)(sheet & ((1U << LEVEL_SHIFT) - 1));
        quad.sampler = sampler_for(item->now.texture, frame, (int)(sheet >> LEVEL_SHIFT),
                                   item->blend == BLEND_OPAQUE);
        quad.white = style->fill != FILL_TEXTURE;
    }
    return quad;
}

SIMD_INLINE Fragments quad_locate(void *state, Floats x, Floats y) {
    Quad *quad = state;
    const bool tilted = quad->form == FORM_TILTED;
    QuadPoint point =
        quad_point(quad->map, x - quad->x, y - quad->y, quad->form != FORM_PLAIN, tilted);
    Fragments found = {point.inside, point.inside, ints_of(quad->key)};
    if (quad->look != LOOK_TEXTURE)
        found.in_shape &= point.rest > -quad->corners;
    if (quad->look == LOOK_SPHERE)
        point.z += impostor_normal(point).z * quad->map.radius;
    if (tilted || quad->look == LOOK_SPHERE)
        found.key = depth_keys(quad->item, point.z);
    quad->point = point;
    return found;
}

SIMD_INLINE Band quad_band(const Quad *quad, const void *footprint) {
    if (quad->form == FORM_TURNED)
        return band_of(flat_quad_band(quad->map, quad->x, quad->y));
    return quad->form == FORM_TILTED ? ((const Tilted *)footprint)->band : (Band){0};
}
