// What a quad puts in its pixels.
#include "renderer/primitives/quad/interpolate.h"
#include "renderer/primitives/quad/value_sampler.h"

// A tilted quad has a level for each pixel.
SIMD_INLINE void choose_levels(Quad *quad) {
    const Texture *texture = quad->item->now.texture;
    Floats ratio = tilted_minification(quad->map, quad->point, (float)texture->levels->width,
                                       (float)texture->levels->height);
    sampler_set_levels(&quad->sampler, texture, mip_level_for(ratio, texture->level_count - 1));
}

SIMD_INLINE void shade(void *state, Material *material) {
    Quad *quad = state;
    if (quad->shading == SHADING_SPHERE)
        material->normal = impostor_normal(quad->point);
    if (quad->shading == SHADING_SPHERE && !quad->item->view->orthographic)
        material->lift = floats_of(IMPOSTOR_SHEAR * quad->map.radius);
    if (quad->shading == SHADING_GLOW)
        material->coverage = glow_coverage(quad->point);
    if (quad->shading != SHADING_TEXTURE)
        return;
    if (quad->placement == QUAD_TILTED)
        choose_levels(quad);
    material->texels = sampler_read(&quad->sampler, quad->point.u, quad->point.v);
    if (quad->white)
        material->texels = colors_gray(colors_alpha(material->texels));
}

SIMD_INLINE Shader shader_of(Quad *quad, QuadShading shading) {
    unsigned traits = shading == SHADING_TEXTURE  ? TRAIT_TEXTURED
                      : shading == SHADING_GLOW   ? TRAIT_SOFT
                      : shading == SHADING_SPHERE ? TRAIT_LIT
                                                  : 0;
    return (Shader){quad, quad_locate, shade,
                    traits | (shading == SHADING_TEXTURE ? 0 : TRAIT_CHEAP)};
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch patch, Blend blend,
                      Placement placement, QuadShading shading) {
    Quad quad = quad_of(item, footprint, placement, shading);
    // A patch starts on an even row. One more row than it needs may cost a block in every strip.
    if (placement == QUAD_TURNED) {
        const Flat *flat = footprint;
        float down = fabsf(flat->half_width * flat->sine) + fabsf(flat->half_height * flat->cosine);
        patch.top += flat->y - (float)(tile->top + patch.top) > down * 1.001F + 0.01F;
    }
    Band band = patch_is_large(patch) ? quad_band(&quad, footprint) : (Band){0};
    raster(tile, footprint, patch, band, blend, shader_of(&quad, shading));
}

// A quad whose texture has numbers.
typedef struct ValueSprite {
    Quad quad;
    ValueColors colors;
} ValueSprite;

SIMD_INLINE void shade_values(void *state, Material *material) {
    ValueSprite *sprite = state;
    Quad *quad = &sprite->quad;
    if (quad->placement == QUAD_TILTED)
        choose_levels(quad);
    Ints color = sampler_read_values(&quad->sampler, &sprite->colors, quad->point.u, quad->point.v);
    Colors alpha = colors_gray(colors_alpha(colors_split(color)));
    material->texels =
        quad->white ? alpha : colors_product(colors_split(color | (int32_t)COLOR_ALPHA), alpha);
}

SIMD_INLINE Shader value_shader(ValueSprite *sprite, const Item *item, const void *footprint) {
    sprite->quad =
        quad_of(item, footprint, item->tilted ? QUAD_TILTED : QUAD_TURNED, SHADING_TEXTURE);
    sprite->colors = value_colors_for(item->now.texture, &item->now.sprites->style);
    return (Shader){sprite, quad_locate, shade_values, TRAIT_TEXTURED};
}

SIMD_INLINE void draw_values(Tile *tile, const Item *item, const void *footprint, Patch patch,
                             Blend blend, Band band) {
    ValueSprite sprite;
    raster(tile, footprint, patch, band, blend, value_shader(&sprite, item, footprint));
}

RASTER_FUNCTIONS(VALUES, draw_values, (Band){0});
RASTER_FUNCTIONS(PLAIN_HARD, draw, QUAD_PLAIN, SHADING_FLAT);
RASTER_FUNCTIONS(PLAIN_SPHERE, draw, QUAD_PLAIN, SHADING_SPHERE);
RASTER_FUNCTIONS(PLAIN_GLOW, draw, QUAD_PLAIN, SHADING_GLOW);
RASTER_FUNCTIONS(TURNED_HARD, draw, QUAD_TURNED, SHADING_FLAT);
RASTER_FUNCTIONS(TURNED_TEXTURE, draw, QUAD_TURNED, SHADING_TEXTURE);
// These are rarer, and share a loop among looks.
RASTER_FUNCTIONS(TURNED, draw, QUAD_TURNED, item_shading(item));
RASTER_FUNCTIONS(TILTED, draw, QUAD_TILTED, item_shading(item));

static RasterFunction raster_function(const Item *item) {
    static const RasterFunction *const OWN[PLACEMENT_COUNT][SHADING_COUNT] = {
        [QUAD_PLAIN] = {[SHADING_FLAT] = PLAIN_HARD,
                        [SHADING_SPHERE] = PLAIN_SPHERE,
                        [SHADING_GLOW] = PLAIN_GLOW},
        [QUAD_TURNED] = {[SHADING_FLAT] = TURNED_HARD, [SHADING_TEXTURE] = TURNED_TEXTURE}};
    if (texture_has_values(item->now.texture))
        return VALUES[item->blend];
    const RasterFunction *own = OWN[item_placement(item)][item_shading(item)];
    return (own ? own : item->tilted ? TILTED : TURNED)[item->blend];
}

static PickSample pick_sample(const Item *item, const void *footprint, int x, int y) {
    ValueSprite sprite;
    if (texture_has_values(item->now.texture))
        return raster_pick(footprint, x, y, value_shader(&sprite, item, footprint));
    Quad quad = quad_of(item, footprint, item_placement(item), item_shading(item));
    return raster_pick(footprint, x, y, shader_of(&quad, quad.shading));
}

const Kernels KERNEL(QUAD_KERNELS) = {.setup = KERNEL(quad_setup),
                                      .setup_uncovered = KERNEL(quad_setup_uncovered),
                                      .words = quad_words,
                                      .raster_function = raster_function,
                                      .band = quad_footprint_band,
                                      .pick_sample = pick_sample};
