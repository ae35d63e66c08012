// What a quad puts in one pixel. This is the twin of renderer/primitives/quad/shade.h.

layout(location = 0) out vec4 pixel;

// depth_key(), as the float that has its bits. Keys are positive and below 1, so they keep their
// order in a float depth buffer.
float depth_of(float z) {
    int bits = z == 0.0 ? 0 : floatBitsToInt(z);
    uint ordered = uint(bits) ^ (uint(bits >> 31) | 0x80000000u);
    return uintBitsToFloat(ordered >> 2 & ~rank_mask | quad_flags >> RANK_SHIFT);
}

int tilted_level(vec2 uv, float w) {
    vec2 texels = 0.5 * vec2(quad_levels.xy) / w;
    vec2 du = (quad_u.xy - uv.x * quad_w.xy) * texels.x;
    vec2 dv = (quad_v.xy - uv.y * quad_w.xy) * texels.y;
    vec2 ratios = du * du + dv * dv;
    return level_for(quad_levels.z, max(ratios.x, ratios.y));
}

// `weight` of `b`, out of 256.
uvec4 color_mix(uvec4 a, uvec4 b, int weight) {
    return (a * uint(256 - weight) + b * uint(weight) + 128u) >> 8;
}

uvec4 read_pair(int address, int weight) {
    uvec4 left = color_split(sheet_word(address)), right = color_split(sheet_word(address + 1));
    return color_mix(left, right, weight);
}

uvec4 read_texture(vec2 uv, int level) {
    ivec2 size = (quad_levels.xy + (1 << level) - 1) >> level;
    int weights = has(quad_flags, NEAREST) && level == 0 ? 0 : 255;
    vec2 middle = vec2(size * 128);
    ivec2 at = ivec2(uv * middle + (middle - float(weights & 128)));
    at = clamp(at, ivec2(0), size * 256 - 256);
    int address = quad_sheet.y + int(sheet_word(quad_sheet.x + level * LEVEL_WORDS)) +
                  (at.y >> 8) * (size.x + 1) + (at.x >> 8);
    at &= weights;
    uvec4 texel = color_mix(read_pair(address, at.x), read_pair(address + size.x + 1, at.x), at.y);
    return has(quad_flags, WHITE) ? texel.aaaa : texel;
}

uvec4 color_straight(uvec4 color) {
    vec3 straight = vec3(color.rgb) * (1.0 / max(float(color.a), 1.0));
    return uvec4(min(straight, 1.0) * 255.0 + 0.5, color.a);
}

uvec4 light_sphere(vec2 uv, float height, uvec4 tint) {
    float facing = max(height * 0.8 - uv.x * 0.36 - uv.y * 0.48, 0.0);
    float shine = max(height * 0.9487 - uv.x * 0.1897 - uv.y * 0.253, 0.0);
    for (int i = 0; i < 5; i++)
        shine *= shine;
    uvec4 color = color_product(uvec4(uvec3(unit_to_byte(0.25 + 0.8 * facing)), 255), tint);
    color.rgb += unit_to_byte(shine * (opaque ? 0.4 : 0.4 * float(tint.a) / 255.0));
    return min(color, 255u);
}

void main() {
    vec2 d = (gl_FragCoord.xy - 0.5) - quad_origin;
    vec2 uv = d * vec2(quad_u.x, quad_v.y);
    if (EXTRAS || TILTS) // else these are 0, and leaving them out saves passing them
        uv += d.yx * vec2(quad_u.y, quad_v.x);
    float w = 1.0, z = quad_z.x;
    if (TILTS) {
        w = dot(d, quad_w.xy) + quad_w.z;
        uv = (uv + vec2(quad_u.z, quad_v.z)) / w;
        z += dot(uv, quad_z.yz);
    }
    float rest = 1.0 - dot(uv, uv);
    if (!(w > 0.0 && all(lessThan(abs(uv), vec2(1))) && (rest > 0.0 || !has(quad_flags, ROUND))))
        discard;

    uvec4 color = color_split(quad_tint);
    if (SHADING && has(quad_flags, SPHERE)) {
        z -= sqrt(rest) * quad_radius;
        color = light_sphere(uv, sqrt(rest), color);
    }
    bool textured = TEXTURES && has(quad_flags, TEXTURED);
    if (textured || SHADING && has(quad_flags, GLOW)) {
        uvec4 surface = uvec4(unit_to_byte((rest * rest) * (rest * rest)));
        if (textured)
            surface = read_texture(uv, TILTS && has(quad_flags, TILTED) ? tilted_level(uv, w)
                                                                        : quad_levels.w);
        color = color_product(opaque ? color_straight(surface) : surface, color);
        if (opaque && color.a < 128u)
            discard;
    }
    pixel = vec4(ivec4(color.rgb, opaque ? 255u : color.a)) * (1.0 / 255.0);
    gl_FragDepth = depth_of(z);
}
