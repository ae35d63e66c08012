// What a quad puts in a few pixels. The cpu back end draws with this and picking asks it, so the
// two agree. shaders/sprite.frag is this file's twin.
#pragma once

#include "base/color.h"
#include "base/lanes.h"
#include "renderer/primitives/quad/quad.h"

// Callers pass a constant look, so that each gets a loop with only its own work in it.
typedef enum Look { LOOK_DISC, LOOK_SQUARE, LOOK_SPHERE, LOOK_GLOW, LOOK_TEXTURE, LOOK_SOLID } Look;

static inline Look quad_look(const Quad *quad) {
    const Instant *now = &quad->item->now;
    return quad->solid ? LOOK_SOLID : now->texture ? LOOK_TEXTURE : (Look)now->sprites->style.shape;
}

typedef struct Fragments {
    Floats u, v, w;
    Floats height; // of a sphere's surface, in radii
    Ints in_quad, in_shape;
    Ints key;
} Fragments;

LANES_INLINE Ints depth_keys(const Item *item, Floats z) {
    Ints bits = (Ints)(z + 0.0F);
    Bits ordered = (Bits)(bits ^ ((bits >> 31) | INT32_MIN));
    return (Ints)((ordered >> 2 & ~item->rank_mask) | item->rank);
}

// For the pixels at `x` and `y`. `key` is the quad's own, which a flat one has everywhere.
LANES_INLINE Fragments fragments_locate(const Quad *quad, Look look, bool tilted, Floats x,
                                        Floats y, int32_t key) {
    Fragments f = {.in_quad = ints_of(-1), .in_shape = ints_of(-1), .key = ints_of(key)};
    if (look == LOOK_SOLID)
        return f;
    Floats dx = x - quad->x, dy = y - quad->y, z = floats_of(quad->z);
    f.u = dx * quad->u[0] + (dy * quad->u[1] + quad->u[2]);
    f.v = dx * quad->v[0] + (dy * quad->v[1] + quad->v[2]);
    if (tilted) {
        f.w = dx * quad->w[0] + (dy * quad->w[1] + quad->w[2]);
        f.in_quad = f.w > 0;
        f.u /= f.w;
        f.v /= f.w;
        z += f.u * quad->z_per_u + f.v * quad->z_per_v;
    }
    f.in_quad &= (floats_abs(f.u) < 1) & (floats_abs(f.v) < 1);
    f.in_shape = f.in_quad;
    Floats rest = 1 - (f.u * f.u + f.v * f.v);
    if (look != LOOK_SQUARE && look != LOOK_TEXTURE)
        f.in_shape &= rest > 0;
    f.height = floats_max(rest, floats_of(0));
    if (look == LOOK_SPHERE) {
        f.height = floats_sqrt(f.height);
        z -= f.height * quad->radius;
    }
    if (tilted || look == LOOK_SPHERE)
        f.key = depth_keys(quad->item, z);
    return f;
}

// Where to sample a texture: one level for a flat quad, one for each pixel of a tilted one.
typedef struct Sampler {
    const uint32_t *texels;
    Ints offset, stride;
    Ints weights; // 255, or 0 for the nearest texel
    Floats width, height;
    bool white;
} Sampler;

LANES_INLINE void sampler_set_lane(Sampler *sampler, int lane, const Texture *texture, int level) {
    sampler->offset[lane] = texture->levels[level].offset;
    sampler->stride[lane] = texture->levels[level].width + 1;
    sampler->width[lane] = (float)texture->levels[level].width;
    sampler->height[lane] = (float)texture->levels[level].height;
    sampler->weights[lane] = texture->nearest && !level ? 0 : 255;
}

LANES_INLINE Sampler sampler_for(const Quad *quad) {
    const Instant *now = &quad->item->now;
    const Level *level = &now->texture->levels[quad->level];
    return (Sampler){texture_frame(now->texture, quad->frame),
                     ints_of(level->offset),
                     ints_of(level->width + 1),
                     ints_of(now->texture->nearest && !quad->level ? 0 : 255),
                     floats_of((float)level->width),
                     floats_of((float)level->height),
                     now->sprites->style.fill != FILL_TEXTURE};
}

LANES_INLINE void sampler_choose_levels(Sampler *sampler, const Quad *quad, const Fragments *f) {
    const Texture *texture = quad->item->now.texture;
    Floats across = 0.5F * (float)texture->levels->width / f->w;
    Floats down = 0.5F * (float)texture->levels->height / f->w;
    Floats ratio = {0};
    for (int i = 0; i < 2; i++) {
        Floats du = (quad->u[i] - f->u * quad->w[i]) * across;
        Floats dv = (quad->v[i] - f->v * quad->w[i]) * down;
        ratio = floats_max(du * du + dv * dv, ratio);
    }
    for (int lane = 0; lane < LANES; lane++)
        sampler_set_lane(sampler, lane, texture, level_for(texture, ratio[lane]));
}

// A texel coordinate with 8 bits of fraction, kept inside the level even for a NaN.
LANES_INLINE Ints texel_coordinate(Floats u, Floats size, Ints weights) {
    Floats at = u * (size * 128) + (size * 128 - to_floats(weights & 128));
    return to_ints(floats_min(floats_max(at, floats_of(0)), size * 256 - 256));
}

LANES_INLINE Colors sampler_read(const Sampler *sampler, const Fragments *f) {
    Ints x = texel_coordinate(f->u, sampler->width, sampler->weights);
    Ints y = texel_coordinate(f->v, sampler->height, sampler->weights);
    Ints index = sampler->offset + (y >> 8) * sampler->stride + (x >> 8), left, right;
    x &= sampler->weights;
    y &= sampler->weights;
    load_pairs(sampler->texels, index, &left, &right);
    Colors texels = colors_split(left);
    if (mask_bits((x | y) > 0)) {
        texels = colors_mix(texels, colors_split(right), x);
        load_pairs(sampler->texels, index + sampler->stride, &left, &right);
        texels = colors_mix(texels, colors_mix(colors_split(left), colors_split(right), x), y);
    }
    return sampler->white ? colors_gray(colors_alpha(texels)) : texels;
}

// The shape's or the texture's own colours, premultiplied.
LANES_INLINE Colors fragments_surface(const Quad *quad, Look look, bool tilted, const Fragments *f,
                                      Sampler *sampler) {
    if (look == LOOK_TEXTURE) {
        if (tilted)
            sampler_choose_levels(sampler, quad, f);
        return sampler_read(sampler, f);
    }
    if (look == LOOK_GLOW)
        return colors_gray(unit_to_byte((f->height * f->height) * (f->height * f->height)));
    if (look != LOOK_SPHERE)
        return colors_gray(ints_of(255));
    Floats facing = floats_max(f->height * 0.8F - f->u * 0.36F - f->v * 0.48F, floats_of(0));
    Colors lit = colors_gray(unit_to_byte(0.25F + 0.8F * facing));
    lit.green_alpha |= (Shorts)ints_of(0xff0000);
    return lit;
}

// A sphere's highlight, to add to its red, green and blue.
LANES_INLINE Ints fragments_shine(const Fragments *f, float alpha) {
    Floats shine = floats_max(f->height * 0.9487F - f->u * 0.1897F - f->v * 0.253F, floats_of(0));
    for (int i = 0; i < 5; i++)
        shine *= shine;
    return unit_to_byte(shine * (0.4F * alpha)) * 0x010101;
}

// Undoes premultiplication, but leaves alpha as it is.
LANES_INLINE Colors colors_straight(Colors colors) {
    Ints alpha = colors_alpha(colors), joined = colors_join(colors),
         straight = (Ints)((Bits)alpha << 24);
    Floats factor = 1 / floats_max(to_floats(alpha), floats_of(1));
    for (int shift = 0; shift < 24; shift += 8)
        straight |= unit_to_byte(to_floats(joined >> shift & 0xff) * factor) << shift;
    return colors_split(straight);
}
