// Reads a frame of a texture, in integers, so that no driver filters it differently. This is the
// twin of renderer/primitives/quad/texture_sampler.h.
#include "batch.glsl"

// The level for a squared number of texels to a pixel, from the float's exponent.
int level_for(int last, float ratio) {
    int exponent = (floatBitsToInt(ratio * (4.0 / LEVEL_RATIO)) >> 23) - 127;
    return clamp(exponent >> 1, 0, last);
}

// `weight` of `b`, out of 256. Each word holds two channels, so that one product serves both.
uvec2 color_mix(uvec2 a, uvec2 b, int weight) {
    return (a * uint(256 - weight) + b * uint(weight) + 0x800080u) >> 8 & 0xff00ffu;
}

uvec2 read_texel(int address) {
    return uvec2(sheet_word(address)) >> uvec2(0, 8) & 0xff00ffu;
}

// Filtering would shrink lone solid texels and lone holes, so where the nearest texel is either, it
// decides the alpha test.
uvec2 keep_coverage(uvec2 filtered, uvec2 nearest) {
    uint sure = (filtered.y >> 16) < 128u ? 255u : 0u;
    return (nearest.y >> 16) == sure ? nearest : filtered;
}

// Beside a level's weights: it is a reduced one, for the alpha test.
const int LEVEL_CUTOUT = 256;

// One level of a frame: its width, height and address, and 255, or 0 to take the nearest texel.
// `sheet` is the addresses of the levels and of the frame.
ivec4 find_level(ivec2 sheet, ivec2 full_size, int level, uint flags) {
    ivec2 size = (full_size + (1 << level) - 1) >> level;
    int start = sheet.y + int(sheet_word(sheet.x + level * LEVEL_WORDS + LEVEL_OFFSET));
    int weights = has(flags, FLAG_NEAREST) && level == 0 ? 0 : 255;
    bool cutout = COVERS && batch.blend == BLEND_OPAQUE && level > 0;
    return ivec4(size, start, weights | (cutout ? LEVEL_CUTOUT : 0));
}

// `uv` runs from -1 to 1.
uvec4 read_level(ivec4 level, vec2 uv, uint flags) {
    ivec2 size = level.xy;
    int start = level.z, weights = level.w & 255;
    vec2 middle = vec2(size * 128);
    ivec2 at = ivec2(uv * middle + (middle - float(weights & 128)));
    at = clamp(at, ivec2(0), size * 256 - 256);
    int stride = size.x + 1;
    int address = start + (at.y >> 8) * stride + (at.x >> 8);
    at &= weights;
    uvec4 left = uvec4(read_texel(address), read_texel(address + stride));
    uvec4 right = uvec4(read_texel(address + 1), read_texel(address + stride + 1));
    uvec2 upper = color_mix(left.xy, right.xy, at.x), lower = color_mix(left.zw, right.zw, at.x);
    uvec2 halves = color_mix(upper, lower, at.y);
    uvec4 column = at.x < 128 ? left : right;
    if (COVERS && level.w >= LEVEL_CUTOUT)
        halves = keep_coverage(halves, at.y < 128 ? column.xy : column.zw);
    uvec4 texel = uvec4(halves & 255u, halves >> 16);
    return has(flags, FLAG_WHITE) ? texel.aaaa : texel;
}
