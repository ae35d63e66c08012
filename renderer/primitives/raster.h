// The loop that draws a footprint into a tile, and the same for one pixel of a pick. A kind gives
// it two inline functions and constant traits, and so gets a loop with only its own work in it.
#pragma once

#include "renderer/primitives/k_buffer.h"
#include "renderer/primitives/setup.h"

typedef enum Trait {
    TRAIT_TEXTURED = 1, // Material.texels is set
    TRAIT_SOFT = 2,     // Material.coverage is set
    TRAIT_LIT = 4,      // Material.normal is set
    TRAIT_CHEAP = 8, // it costs less than the mispredicted branches that would skip hidden pixels
    TRAIT_RAW = 16,  // an opaque pixel keeps the alpha of Material.color, as data
} Trait;

typedef struct Fragments {
    Ints in_bounds, in_shape;
    Ints key;
} Fragments;

// For a shape that is its own outline.
SIMD_INLINE Fragments fragments_of(const Item *item, Ints found, Floats z) {
    return (Fragments){found, found, depth_keys(item, z)};
}

// What multiplies a primitive's colour in some pixels.
typedef struct Material {
    Ints color;      // straight; it comes set to the header's
    Colors texels;   // premultiplied
    Floats coverage; // from 0 to 1
    Float3 normal;   // of unit length, on the side that the eye sees
    Floats lift;     // in view units: how far it may lie inside the shape that casts its shadow
} Material;

typedef struct Shader {
    void *state; // passes what `locate` finds on to `shade`
    Fragments (*locate)(void *state, Floats x, Floats y);
    void (*shade)(void *state, Material *material); // or NULL
    unsigned traits;
} Shader;

// Undoes premultiplication, but leaves alpha as it is.
SIMD_INLINE Colors colors_straight(Colors colors) {
    Ints alpha = colors_alpha(colors), joined = colors_join(colors);
    Ints straight = (Ints)((Bits)alpha << 24);
    Floats factor = 1 / floats_max(to_floats(alpha), floats_of(1));
    for (int channel = 0; channel < 3; channel++)
        straight |= unit_to_byte(channel_floats(joined, channel) * factor) << 8 * channel;
    return colors_split(straight);
}

// The shape's or the texture's own colours, premultiplied.
SIMD_INLINE Colors material_albedo(const Material *material, unsigned traits) {
    if (traits & TRAIT_TEXTURED)
        return material->texels;
    return colors_gray(traits & TRAIT_SOFT ? unit_to_byte(material->coverage) : ints_of(255));
}

// What multiplies a lit colour. It leaves alpha as it is.
SIMD_INLINE Colors diffuse_colors(Lighting light, Float3 normal) {
    Colors lit = colors_gray(unit_to_byte(light_diffuse(light, normal)));
    lit.green_alpha |= (Shorts)ints_of(0xff0000);
    return lit;
}

// An opaque surface's colour in the light.
SIMD_INLINE Ints lit_color(Lighting light, Float3 normal, Ints color) {
    color = colors_join(colors_product(diffuse_colors(light, normal), colors_split(color)));
    return colors_add(color, unit_to_byte(light_specular(light, normal)) * 0x010101);
}

SIMD_INLINE void put_deferred(Tile *tile, int cell, Ints mask, Ints key, const Material *material) {
    tile_own(tile, cell, mask);
    if (tile->light->stage == LIGHT_NEVER) {
        plane_put(tile->depth, cell, mask, key);
        return;
    }
    const int32_t gloss = (int32_t)(tile->light->gloss * DEFERRED_GLOSS + 0.5F);
    tile_put(tile, cell, mask, key, (material->color & 0xffffff) | gloss << 24);
    plane_put(tile->normal[0], cell, mask, (Ints)material->normal.x);
    plane_put(tile->normal[1], cell, mask, (Ints)material->normal.y);
    plane_put(tile->normal[2], cell, mask, (Ints)material->normal.z);
    plane_put(tile->lift, cell, mask, (Ints)material->lift);
}

SIMD_INLINE void put_opaque(Tile *tile, int cell, Ints mask, Ints key, const Material *material,
                            unsigned traits) {
    Ints color = material->color;
    if (traits & TRAIT_LIT && tile->light->plain) {
        color = lit_color(lighting_of(&PLAIN_LIGHT), material->normal, color);
    } else if (traits & TRAIT_LIT && tile->light->stage == LIGHT_AT_ONCE) {
        color = lit_color(lighting_of(tile->light), material->normal, color);
    } else if (traits & TRAIT_LIT) {
        put_deferred(tile, cell, mask, key, material);
        return;
    } else if (traits & (TRAIT_TEXTURED | TRAIT_SOFT)) {
        Colors surface = material_albedo(material, traits);
        if (mask_bits(mask & (colors_alpha(surface) != 255)))
            surface = colors_straight(surface);
        Colors tinted = colors_product(surface, colors_split(color));
        mask &= colors_alpha(tinted) >= 128;
        color = colors_join(tinted);
    }
    tile_own(tile, cell, mask);
    tile_put(tile, cell, mask, key, traits & TRAIT_RAW ? color : color | (int32_t)COLOR_ALPHA);
}

SIMD_INLINE Ints material_is_solid(const Material *material, unsigned traits) {
    Ints solid = lanes_solid(material->color);
    if (traits & (TRAIT_TEXTURED | TRAIT_SOFT))
        solid &= colors_alpha(material_albedo(material, traits)) == 255;
    return solid;
}

SIMD_INLINE void put_alpha(Tile *tile, AlphaStep step, int cell, Ints mask, Ints key,
                           const Material *material, unsigned traits) {
    Colors colors = colors_wide_premultiplied(material->color);
    if (traits & (TRAIT_TEXTURED | TRAIT_SOFT))
        colors = colors_scale(colors, colors_widen(material_albedo(material, traits)));
    if (traits & TRAIT_LIT) {
        const Lighting light = lighting_of(tile->light);
        colors = colors_scale(colors, colors_widen(diffuse_colors(light, material->normal)));
        Floats share = floats_min(light_specular(light, material->normal), floats_of(1));
        Ints shine = to_ints(share * 257 * channel_floats(material->color, 3));
        colors.red_blue = shorts_add(colors.red_blue, colors_gray(shine).red_blue);
        colors.green_alpha = shorts_add(colors.green_alpha, (Shorts)shine);
    }
    tile_put_fragment(tile, step, cell, mask, material_is_solid(material, traits), key, colors);
}

SIMD_INLINE void put_emission(Tile *tile, int cell, Ints mask, Ints key, float emission,
                              const Material *material, unsigned traits) {
    Floats weight = traits & TRAIT_SOFT ? material->coverage * emission : floats_of(emission);
    if (__builtin_expect(tile->peel != PEEL_NONE, 0))
        weight *= tile_transmittance(tile, cell, key);
    Floats diffuse = ONES, specular = ZEROS;
    if (traits & TRAIT_LIT) {
        diffuse = floats_min(light_diffuse(lighting_of(tile->light), material->normal), ONES);
        specular = light_specular(lighting_of(tile->light), material->normal);
    }
    for (int channel = 0; channel < 3; channel++) {
        Floats value = channel_floats(material->color, channel);
        if (traits & TRAIT_TEXTURED)
            value *= channel_floats(colors_join(material->texels), channel) * (1.0F / 255);
        if (traits & TRAIT_LIT)
            value = value * diffuse + 255 * specular;
        tile_add_emission(tile, cell, channel, mask, value * weight);
    }
}

// Narrows rows of the picture to those in which the band meets a strip.
SIMD_INLINE void band_rows(Band band, float per_down, int x, int *top, int *bottom) {
    float middle = -(band.across * ((float)x + 1.5F) + band.offset) * per_down;
    float reach = (1 + 1.5F * fabsf(band.across)) * fabsf(per_down) + 0.05F;
    float first = middle - reach, last = middle + reach;
    int lowest = *bottom;
    if (last < (float)*bottom)
        *bottom = last < (float)*top ? *top - 1 : (int)last;
    if (first > (float)*top)
        *top = first > (float)lowest ? lowest + 1 : (int)first + 1;
}

// A band pays only where the patch is much larger than a block.
static inline bool patch_is_large(Patch patch) {
    return patch.right - patch.left > 1 && patch.bottom - patch.top > 7;
}

// The same, for a band that is dear to work out.
static inline bool patch_is_vast(Patch patch) {
    return patch.right - patch.left > 3 && patch.bottom - patch.top > 15;
}

SIMD_INLINE void raster_blocks(Tile *tile, const FootprintHeader *footprint, Patch patch, Band band,
                               Blend blend, Shader shader, bool depth_only) {
    const FootprintHeader header = *footprint; // a copy, which the stores to the tile cannot alias
    const bool skips = !(shader.traits & TRAIT_CHEAP);
    const unsigned traits = shader.traits & ~(unsigned)TRAIT_CHEAP;
    const AlphaStep step = tile->step;
    const int left = tile->left, top = tile->top;
    const Ints across = LANE_NUMBERS & (STRIP - 1), down = LANE_NUMBERS / STRIP;
    const float per_down = band.down != 0 ? 1 / band.down : 0;
    for (int x = patch.left * STRIP; x <= patch.right * STRIP; x += STRIP) {
        int first = top + patch.top, last = top + patch.bottom;
        if (per_down != 0)
            band_rows(band, per_down, left + x, &first, &last);
        int cell = tile_cell(x, first - top);
        for (int y = first; y <= last; y += BLOCK_HEIGHT, cell += SIMD_WIDTH) {
            Ints wanted =
                (down + y <= last) & tile_open(tile, cell, ints_of(header.nearest), blend);
            if (skips && !mask_bits(wanted))
                continue;
            Fragments found =
                shader.locate(shader.state, to_floats(across + (left + x)), to_floats(down + y));
            Ints mask = wanted & found.in_shape & tile_open(tile, cell, found.key, blend);
            if (skips && !mask_bits(mask))
                continue;
            if (depth_only) {
                tile_own(tile, cell, mask);
                plane_put(tile->depth, cell, mask, found.key);
                continue;
            }
            Material material = {.color = ints_of((int32_t)header.color)};
            if (shader.shade)
                shader.shade(shader.state, &material);
            if (blend == BLEND_OPAQUE)
                put_opaque(tile, cell, mask, found.key, &material, traits);
            else if (blend == BLEND_ALPHA)
                put_alpha(tile, step, cell, mask, found.key, &material, traits);
            else
                put_emission(tile, cell, mask, found.key, header.emission, &material, traits);
        }
    }
}

SIMD_INLINE void raster(Tile *tile, const FootprintHeader *footprint, Patch patch, Band band,
                        Blend blend, Shader shader) {
    const bool only_lit = (shader.traits & ~(unsigned)TRAIT_CHEAP) == TRAIT_LIT;
    if (blend == BLEND_OPAQUE && only_lit && tile->depth_only)
        raster_blocks(tile, footprint, patch, band, blend, shader, true);
    else
        raster_blocks(tile, footprint, patch, band, blend, shader, false);
}

SIMD_INLINE PickSample raster_pick(const FootprintHeader *footprint, int x, int y, Shader shader) {
    Fragments found = shader.locate(shader.state, floats_of((float)x), floats_of((float)y));
    Material material = {.color = ints_of((int32_t)footprint->color)};
    if (shader.shade)
        shader.shade(shader.state, &material);
    Ints alpha = colors_alpha(material_albedo(&material, shader.traits));
    return (PickSample){.in_bounds = found.in_bounds[0],
                        .in_shape = found.in_shape[0],
                        .solid =
                            found.in_shape[0] && material_is_solid(&material, shader.traits)[0],
                        .key = (uint32_t)found.key[0],
                        .alpha = (uint32_t)alpha[0]};
}

// Defines `name`, an array of a RasterFunction for each Blend. Each calls the inline function
// draw(tile, item, footprint, patch, blend, ...).
#define RASTER_FUNCTIONS(name, draw, ...)                                                          \
    RASTER_FUNCTION(name##_opaque, draw, BLEND_OPAQUE, __VA_ARGS__)                                \
    RASTER_FUNCTION(name##_alpha, draw, BLEND_ALPHA, __VA_ARGS__)                                  \
    RASTER_FUNCTION(name##_additive, draw, BLEND_ADDITIVE, __VA_ARGS__)                            \
    static const RasterFunction name[] = {[BLEND_OPAQUE] = name##_opaque,                          \
                                          [BLEND_ALPHA] = name##_alpha,                            \
                                          [BLEND_ADDITIVE] = name##_additive}
#define RASTER_FUNCTION(name, draw, ...)                                                           \
    static void name(Tile *tile, const Item *item, const void *footprint, Patch patch) {           \
        tile->light = &item->light;                                                                \
        draw(tile, item, footprint, patch, __VA_ARGS__);                                           \
    }
