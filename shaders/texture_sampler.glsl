// Fetches the texels of a texture's frame for sampler_formula.h.
#include "batch.glsl"

// As in base/simd.h: each word holds two channels, so that one product serves both.
#define Colors uvec2
#define colors_split(color) (uvec2(color) >> uvec2(0, 8) & 0xff00ffu)
#define colors_join(colors) int((colors).x | (colors).y << 8)
#define colors_alpha(colors) int((colors).y >> 16)

Colors colors_mix(Colors a, Colors b, int weight) {
    return (a * uint(256 - weight) + b * uint(weight) + 0x800080u) >> 8 & 0xff00ffu;
}

#include "renderer/primitives/quad/sampler_formula.h"

// One level of a frame: its width, height, address and number. `sheet` is the addresses of the
// levels and of the frame.
ivec4 find_level(ivec2 sheet, ivec2 full_size, int level) {
    int start = sheet.y + int(asset_word(sheet.x + level * LEVEL_WORDS + LEVEL_OFFSET));
    return ivec4(mip_extent(full_size.x, level), mip_extent(full_size.y, level), start, level);
}

uvec4 read_level(ivec4 level, float u, float v, uint flags) {
    MipSampler mip = mip_sampler(level.z, level.x, level.y, level.w, has(flags, FLAG_NEAREST));
    TexelQuad at = texel_quad(mip, u, v);
    ivec4 texels = ivec4(asset_word(at.index), asset_word(at.index + 1),
                         asset_word(at.index + mip.stride), asset_word(at.index + mip.stride + 1));
    bool alpha_test = COVERS && batch.blend == BLEND_OPAQUE;
    Colors halves = texels_filter(mip, at, texels.x, texels.y, texels.z, texels.w, alpha_test);
    uvec4 texel = uvec4(halves & 255u, halves >> 16);
    return has(flags, FLAG_WHITE) ? texel.aaaa : texel;
}
