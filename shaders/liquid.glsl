// What a liquid's stages share. They fetch samples for liquid_formula.h, as kernel_liquid.c does.
#define PASSED
#include "kind.glsl"
#include "renderer/effects/liquid/liquid_formula.h"

uniform usampler2D samples; // the bits of a LiquidSample

LiquidSample sample_at(ivec2 at) {
    uvec2 bits = texelFetch(samples, at, 0).xy;
    return LiquidSample(uintBitsToFloat(bits.x), int(bits.y));
}

uvec4 sample_bits(LiquidSample own) {
    return uvec4(floatBitsToUint(own.depth), uint(own.color), 0, 0);
}
