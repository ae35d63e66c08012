// The depth keys and colours of a liquid's balls, as samples.
#include "liquid.glsl"

uniform sampler2D keys, colors;

out uvec4 pixel;

void main() {
    read_batch();
    ivec2 at = ivec2(gl_FragCoord.xy);
    float stored = texelFetch(keys, at, 0).x;
    float depth = key_depth(floatBitsToUint(stored) & ~batch.rank_mask);
    int color = int(color_join(uvec4(texelFetch(colors, at, 0) * 255.0 + 0.5)));
    pixel = sample_bits(LiquidSample(stored == 1.0 ? LIQUID_EMPTY : depth, color));
}
