// What a quad puts in its pixels.
#include "renderer/primitives/quad/interpolate.h"

// A tilted quad has a level for each pixel.
SIMD_INLINE void choose_levels(Quad *quad) {
    const Texture *texture = quad->item->now.texture;
    Floats ratio = tilted_minification(quad->map, quad->point, (float)texture->levels->width,
                                       (float)texture->levels->height);
    sampler_set_levels(&quad->sampler, texture, mip_level_for(ratio, texture->level_count - 1));
}

SIMD_INLINE void paint(void *state, Paint *paint) {
    Quad *quad = state;
    if (quad->look == LOOK_SPHERE)
        paint->normal = impostor_normal(quad->point);
    if (quad->look == LOOK_GLOW)
        paint->cover = glow_coverage(quad->point);
    if (quad->look != LOOK_TEXTURE)
        return;
    if (quad->form == FORM_TILTED)
        choose_levels(quad);
    paint->texels = sampler_read(&quad->sampler, quad->point.u, quad->point.v);
    if (quad->white)
        paint->texels = colors_gray(colors_alpha(paint->texels));
}

SIMD_INLINE Shader shader_of(Quad *quad, Look look) {
    unsigned traits = look == LOOK_TEXTURE  ? TRAIT_TEXTURED
                      : look == LOOK_GLOW   ? TRAIT_SOFT
                      : look == LOOK_SPHERE ? TRAIT_LIT
                                            : 0;
    return (Shader){quad, quad_locate, paint, traits | (look == LOOK_TEXTURE ? 0 : TRAIT_BRISK)};
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      Form form, Look look) {
    Quad quad = quad_of(item, footprint, form, look);
    Band band = patch_is_large(patch) ? quad_band(&quad, footprint) : (Band){0};
    raster(tile, footprint, patch, band, blend, shader_of(&quad, look));
}

DRAWERS(PLAIN_HARD, draw, FORM_PLAIN, LOOK_HARD);
DRAWERS(PLAIN_SPHERE, draw, FORM_PLAIN, LOOK_SPHERE);
DRAWERS(PLAIN_GLOW, draw, FORM_PLAIN, LOOK_GLOW);
DRAWERS(TURNED_HARD, draw, FORM_TURNED, LOOK_HARD);
DRAWERS(TURNED_TEXTURE, draw, FORM_TURNED, LOOK_TEXTURE);
// These are rarer, and share a loop among looks.
DRAWERS(TURNED, draw, FORM_TURNED, item_look(item));
DRAWERS(TILTED, draw, FORM_TILTED, item_look(item));

static Drawer drawer(const Item *item) {
    static const Drawer *const OWN[FORM_COUNT][LOOK_COUNT] = {
        [FORM_PLAIN] =
            {[LOOK_HARD] = PLAIN_HARD, [LOOK_SPHERE] = PLAIN_SPHERE, [LOOK_GLOW] = PLAIN_GLOW},
        [FORM_TURNED] = {[LOOK_HARD] = TURNED_HARD, [LOOK_TEXTURE] = TURNED_TEXTURE}};
    const Drawer *own = OWN[item_form(item)][item_look(item)];
    return (own ? own : item->tilted ? TILTED : TURNED)[item->blend];
}

static size_t words(const Item *item) {
    return item->tilted ? WORDS(Tilted) : item_is_plain(item) ? WORD(Flat, cosine) : WORDS(Flat);
}

static Band band(const Item *item, const void *footprint) {
    Quad quad = quad_of(item, footprint, item_form(item), LOOK_HARD);
    return quad_band(&quad, footprint);
}

static Touch touch(const Item *item, const void *footprint, int x, int y) {
    Quad quad = quad_of(item, footprint, item_form(item), item_look(item));
    return raster_touch(footprint, x, y, shader_of(&quad, quad.look));
}

const Kernels KERNEL(QUAD_KERNELS) = {.mark = KERNEL(quad_mark),
                                      .mark_uncovered = KERNEL(quad_mark_uncovered),
                                      .words = words,
                                      .drawer = drawer,
                                      .band = band,
                                      .touch = touch};
