// What every stage of a draw knows. Its main() calls read_batch() first.

// Each texture's levels and then its texels, flipbooks' sequences, colour maps and intervals.
uniform usamplerBuffer assets;
// The frame's records, which read_name(address) returns.
uniform usamplerBuffer table;
#define TABLE_TEXEL(i) texelFetch(table, address + i)
#include <records>

uniform uvec4 batch_texels[TEXELS_BatchRecord];
BatchRecord batch;

#define BATCH_TEXEL(i) batch_texels[i]
void read_batch() {
    READ_BatchRecord(batch, BATCH_TEXEL)
}

bool has(uint flags, int flag) {
    return (flags & uint(flag)) != 0u;
}

// By its bits, since a compiler may assume that there is no NaN.
bool is_finite(float value) {
    return (floatBitsToUint(value) & 0x7f800000u) != 0x7f800000u;
}

uint asset_word(int address) {
    return texelFetch(assets, address).x;
}

uvec4 color_split(uint color) {
    return uvec4(color) >> uvec4(0, 8, 16, 24) & 255u;
}

uint color_join(uvec4 color) {
    return color.r | color.g << 8 | color.b << 16 | color.a << 24;
}

uvec4 color_product(uvec4 a, uvec4 b) {
    uvec4 product = a * b + 128u;
    return (product + (product >> 8)) >> 8;
}

uint unit_to_byte(float value) {
    return uint(int(clamp(value, 0.0, 1.0) * 255.0 + 0.5));
}
