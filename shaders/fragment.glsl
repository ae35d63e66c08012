// GLSL port of renderer/primitives/raster.h: what a primitive puts in one pixel. C blends 16-bit
// integers from near to far, and this gives floats for OpenGL to blend from far to near.
#include "kind.glsl"
#include <kinds>

struct Fragment {
    bool covered;
    bool solid; // it is fully opaque
    uint key;
    vec4 color; // premultiplied
};

// The shape's or the texture's own colours, premultiplied.
uvec4 paint_surface(Paint paint) {
    uvec4 surface = uvec4(255);
    if (SHADING && has(mark_flags, FLAG_LIT))
        surface.rgb = uvec3(unit_to_byte(light_diffuse(paint.normal)));
    if (SHADING && has(mark_flags, FLAG_SOFT))
        surface = uvec4(unit_to_byte(paint.cover));
    return TEXTURES && has(mark_flags, FLAG_TEXTURED) ? paint.texel : surface;
}

float paint_shine(Paint paint) {
    return SHADING && has(mark_flags, FLAG_LIT) ? light_shine(paint.normal) : 0.0;
}

// Its alpha is left in, to say whether a cut-out covers the pixel.
vec4 opaque_color(Paint paint) {
    uvec4 color = paint.color;
    if (SHADING || TEXTURES) {
        uvec4 surface = paint_surface(paint);
        vec3 straight = vec3(ivec3(surface.rgb)) * (1.0 / max(float(int(surface.a)), 1.0));
        color = color_product(uvec4(ivec3(min(straight, 1.0) * 255.0 + 0.5), surface.a), color);
        color.rgb += unit_to_byte(paint_shine(paint));
    }
    return vec4(ivec4(color)) * (1.0 / 255.0);
}

// An additive sprite has its light in place of its alpha, and a soft one's is not rounded.
vec4 blended_color(Paint paint) {
    bool additive = batch.blend == BLEND_ADDITIVE;
    vec4 color = vec4(ivec4(paint.color)) * (1.0 / 255.0);
    vec4 surface = vec4(ivec4(paint_surface(paint))) * (1.0 / 255.0);
    if (SHADING && additive && has(mark_flags, FLAG_SOFT))
        surface = vec4(paint.cover);
    vec4 straight = vec4(color.rgb, 1) * surface + vec4(vec3(paint_shine(paint)), 0);
    return straight * (additive ? mark_light : color.a);
}

// A tiny sprite is a plain square that covers every pixel which it is given.
Fragment paint_pixel(vec2 pixel) {
    Paint paint = Paint(true, mark_z, color_split(mark_color), uvec4(255), 1.0,
                        triple_of(0.0, 0.0, -1.0));
    uint own_kind = (mark_flags >> KIND_SHIFT) & KIND_MASK;
#define PAINT(name, kind) if (is_kind(own_kind, kind)) name##_paint(pixel, paint);
    if (!has(mark_flags, FLAG_TINY)) {
        EACH_KIND(PAINT)
    }
    Fragment fragment;
    bool opaque = COVERS && (!BLENDS || batch.blend == BLEND_OPAQUE);
    vec4 color = opaque ? opaque_color(paint) : blended_color(paint);
    bool cut_out = (TEXTURES || SHADING) && has(mark_flags, FLAG_TEXTURED | FLAG_SOFT);
    fragment.covered = paint.found && !(opaque && cut_out && color.a < 0.5);
    fragment.solid = paint.color.a == 255u && paint_surface(paint).a == 255u;
    fragment.key = ranked_key(paint.z, mark_flags >> RANK_SHIFT);
    fragment.color = vec4(color.rgb, opaque ? 1.0 : color.a);
    return fragment;
}
