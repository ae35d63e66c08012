// GLSL port of renderer/primitives/raster.h: what a primitive puts in one pixel. C blends 16-bit
// integers from near to far, and this gives floats for OpenGL to blend from far to near.
#include "kind.glsl"
#include <kinds>
#if WITH_SHADOWS
#include "shadow_lookup.glsl"
#endif

struct Fragment {
    bool covered;
    bool solid; // it is fully opaque
    uint key;
    vec4 color; // premultiplied
};

Lighting lighting; // of the fragment that is being shaded

// The shape's or the texture's own colours, premultiplied.
uvec4 material_albedo(Material material) {
    uvec4 surface = uvec4(255);
    if (material.lit)
        surface.rgb = uvec3(unit_to_byte(light_diffuse(lighting, material.normal)));
    if (SHADING && has(setup_flags, FLAG_SOFT))
        surface = uvec4(unit_to_byte(material.coverage));
    return TEXTURES && has(setup_flags, FLAG_TEXTURED) ? material.texel : surface;
}

float material_specular(Material material) {
    return material.lit ? light_specular(lighting, material.normal) : 0.0;
}

// Its alpha is left in, to say whether a cut-out covers the pixel.
vec4 opaque_color(Material material) {
    uvec4 color = material.color;
    if (SHADING || TEXTURES) {
        uvec4 surface = material_albedo(material);
        vec3 straight = vec3(ivec3(surface.rgb)) * (1.0 / max(float(int(surface.a)), 1.0));
        color = color_product(uvec4(ivec3(min(straight, 1.0) * 255.0 + 0.5), surface.a), color);
        color.rgb += unit_to_byte(material_specular(material));
    }
    return vec4(ivec4(color)) * (1.0 / 255.0);
}

// An additive sprite has its emission in place of its alpha, and a soft one's is not rounded.
vec4 blended_color(Material material) {
    bool additive = batch.blend == BLEND_ADDITIVE;
    vec4 color = vec4(ivec4(material.color)) * (1.0 / 255.0);
    vec4 surface = vec4(ivec4(material_albedo(material))) * (1.0 / 255.0);
    if (SHADING && additive && has(setup_flags, FLAG_SOFT))
        surface = vec4(material.coverage);
    vec4 straight = vec4(color.rgb, 1) * surface + vec4(vec3(material_specular(material)), 0);
    return straight * (additive ? setup_emission : color.a);
}

#if WITH_SHADOWS
// GLSL port of renderer/effects/shadows/kernel_deferred_light.c.
void receive_shadows(vec2 pixel, inout Material material) {
    bool stamp = has(setup_flags, FLAG_TINY);
    Receiver receiver = receiver_at(batch_proj(), pixel.x, pixel.y, material.z, 0.0, lighting,
                                    material.normal, material.lift, stamp);
    bool faces = dot(receiver.normal, lighting.toward) > 0.0;
    lighting.visibility = shadow_visibility(receiver, material.found && faces && setup_shadowed != 0u);
    if (stamp)
        material.color.rgb =
            color_product(material.color, uvec4(unit_to_byte(stamp_light(lighting.visibility)))).rgb;
}
#endif

// A tiny sprite is a plain square that covers every pixel which it is given.
Fragment shade_fragment(vec2 pixel) {
    Material material = Material(true, setup_z, color_split(setup_color), uvec4(255), 1.0,
                                 float3_of(0.0, 0.0, -1.0), 0.0,
                                 SHADING && has(setup_flags, FLAG_LIT));
    uint own_kind = (setup_flags >> KIND_SHIFT) & KIND_MASK;
#define SHADE(name, kind) if (is_kind(own_kind, kind)) name##_shade(pixel, material);
    if (!has(setup_flags, FLAG_TINY)) {
        EACH_KIND(SHADE)
    }
    lighting = batch_lighting(setup_gloss);
#if WITH_SHADOWS
    receive_shadows(pixel, material);
#endif
    Fragment fragment;
    bool opaque = COVERS && (!BLENDS || batch.blend == BLEND_OPAQUE);
    vec4 color = opaque ? opaque_color(material) : blended_color(material);
    bool cut_out = (TEXTURES || SHADING) && has(setup_flags, FLAG_TEXTURED | FLAG_SOFT);
    fragment.covered = material.found && !(opaque && cut_out && color.a < 0.5);
    fragment.solid = material.color.a == 255u && material_albedo(material).a == 255u;
    fragment.key = ranked_key(material.z, setup_flags >> RANK_SHIFT);
    fragment.color = vec4(color.rgb, opaque && !has(setup_flags, FLAG_LIQUID) ? 1.0 : color.a);
    return fragment;
}
