// Finds where pixels lie in a quad's footprint, by quad_formula.h.
#pragma once

#include "renderer/primitives/quad/footprint.h"
#include "renderer/primitives/quad/texture_sampler.h"
#include "renderer/primitives/raster.h"

// Callers pass these two as constants, so that each pair gets a loop of its own.
typedef enum Placement { QUAD_PLAIN, QUAD_TURNED, QUAD_TILTED, PLACEMENT_COUNT } Placement;
typedef enum QuadShading {
    SHADING_FLAT,
    SHADING_SPHERE,
    SHADING_GLOW,
    SHADING_TEXTURE,
    SHADING_COUNT
} QuadShading;

typedef struct Quad {
    const Item *item;
    Placement placement;
    QuadShading shading;
    QuadMap map;
    float x, y;    // the map's origin
    float corners; // 0 for a round shape, or else more than a corner lies outside the circle
    int32_t key;
    bool white;
    Sampler sampler;
    QuadPoint point; // of the pixels last located
} Quad;

static inline Placement item_placement(const Item *item) {
    return item->tilted ? QUAD_TILTED : item_is_plain(item) ? QUAD_PLAIN : QUAD_TURNED;
}

static inline QuadShading item_shading(const Item *item) {
    Shape shape = item_row_shape(item);
    return item->now.texture       ? SHADING_TEXTURE
           : shape == SHAPE_SPHERE ? SHADING_SPHERE
           : shape == SHAPE_GLOW   ? SHADING_GLOW
                                   : SHADING_FLAT;
}

SIMD_INLINE void unfold_flat(Quad *quad, const Flat *flat) {
    float a = flat->half_width, b = flat->half_height;
    float c = quad->placement == QUAD_PLAIN ? 1 : flat->cosine,
          s = quad->placement == QUAD_PLAIN ? 0 : flat->sine;
    quad->map = flat_quad_map(a, b, c, s, flat->z);
    quad->x = flat->x;
    quad->y = flat->y;
    quad->key = flat->header.nearest;
    if (quad->shading == SHADING_SPHERE) {
        const View *view = quad->item->view;
        quad->map.radius = MAX(a, b) / ((float)view->focal / (view->orthographic ? 1 : flat->z));
    }
}

SIMD_INLINE Quad quad_of(const Item *item, const void *footprint, Placement placement,
                         QuadShading shading) {
    const Style *style = &item->now.sprites->style;
    Quad quad = {.item = item, .placement = placement, .shading = shading};
    if (placement == QUAD_TILTED) {
        quad.map = ((const Tilted *)footprint)->map;
        quad.x = (float)item->view->center[0] - SAMPLE_OFFSET;
        quad.y = (float)item->view->center[1] - SAMPLE_OFFSET;
    } else {
        unfold_flat(&quad, footprint);
    }
    quad.corners = style->shape == SHAPE_SQUARE && shading == SHADING_FLAT ? 2 : 0;
    if (shading == SHADING_TEXTURE) {
        uint32_t sheet = ((const uint32_t *)footprint)[frame_word(placement == QUAD_TILTED)];
        int frame = (int)(sheet & ((1U << LEVEL_SHIFT) - 1));
        quad.sampler = sampler_for(item->now.texture, frame, (int)(sheet >> LEVEL_SHIFT),
                                   item->blend == BLEND_OPAQUE);
        quad.white = style->fill != FILL_TEXTURE;
    }
    return quad;
}

SIMD_INLINE Fragments quad_locate(void *state, Floats x, Floats y) {
    Quad *quad = state;
    const bool tilted = quad->placement == QUAD_TILTED;
    QuadPoint point =
        quad_point(quad->map, x - quad->x, y - quad->y, quad->placement != QUAD_PLAIN, tilted);
    Fragments found = {point.inside, point.inside, ints_of(quad->key)};
    if (quad->shading != SHADING_TEXTURE)
        found.in_shape &= point.rest > -quad->corners;
    if (quad->shading == SHADING_SPHERE)
        point.z += impostor_normal(point).z * quad->map.radius;
    if (tilted || quad->shading == SHADING_SPHERE)
        found.key = depth_keys(quad->item, point.z);
    quad->point = point;
    return found;
}

SIMD_INLINE Band quad_band(const Quad *quad, const void *footprint) {
    if (quad->placement == QUAD_TURNED)
        return band_of(flat_quad_band(quad->map, quad->x, quad->y));
    return quad->placement == QUAD_TILTED ? ((const Tilted *)footprint)->band : (Band){0};
}

static inline Band quad_footprint_band(const Item *item, const void *footprint) {
    Quad quad = quad_of(item, footprint, item_placement(item), SHADING_FLAT);
    return quad_band(&quad, footprint);
}
