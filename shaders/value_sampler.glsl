// Fetches the numbers of a texture's frame for value_formula.h, and then their colours.
#include "texture_sampler.glsl"
#define ValueScale ValueScaleRecord
#include "renderer/primitives/quad/value_formula.h"

DoubleWords asset_double(int address) {
    return DoubleWords(int(asset_word(address)), int(asset_word(address + 1)));
}

// A straight colour, by the ValueScale at `address`. The level is as find_level() gives it.
uvec4 read_values(int address, ivec4 level, float u, float v, uint flags) {
    ValueScale scale = read_ValueScaleRecord(address);
    ValueQuad at = value_quad(level.x, level.y, has(flags, FLAG_NEAREST) && level.w == 0, u, v);
    int upper = level.z + at.word, lower = upper + 2 * (level.x + 1);
    int index = value_color_index(scale, at, asset_double(upper), asset_double(upper + 2),
                                  asset_double(lower), asset_double(lower + 2));
    uint color = asset_word(scale.colors + max(index, 0));
    color = index == VALUE_UNDER ? scale.under : index == VALUE_OVER ? scale.over : color;
    return color_split(index == VALUE_CLEAR ? 0u : color);
}
