// One LiquidStep.
#include "liquid.glsl"

uniform vec4 pairs[RING_PAIRS];
uniform float stride;
uniform bool smooths;

out uvec4 pixel;

void main() {
    read_batch();
    ivec2 at = ivec2(gl_FragCoord.xy);
    // Near the target's edge, a pair of taps draws in until both are inside it.
    ivec2 room = min(at, textureSize(samples, 0) - 1 - at);
    LiquidSample own = sample_at(at), taps[RING_TAPS];
    for (int i = 0; i < RING_PAIRS; i++) {
        ivec2 offset = clamp(ivec2(pairs[i].xy), -room, room);
        taps[i] = sample_at(at + offset);
        taps[i + RING_PAIRS] = sample_at(at - offset);
    }
    LiquidScale scale = liquid_scale(batch_proj(), own);
    LiquidSample result;
    if (smooths) {
        result.depth = liquid_smooth_depth(own, scale, taps, stride / scale.samples);
        result.color = liquid_smooth_color(own, scale, taps, stride / scale.samples);
    } else {
        result = liquid_fill(batch_proj(), own, scale, taps, stride);
        result.depth = min(result.depth, liquid_lift(own, scale, taps, stride));
    }
    pixel = sample_bits(result);
}
