// Depth keys to a height field.
#include "depth_key.glsl"
#include "ssao.glsl"

uniform int rank_mask;
uniform bool orthographic;
uniform float depth_scale;

void main() {
    float stored = depth_at(ivec2(gl_FragCoord.xy));
    float depth = key_depth(floatBitsToUint(stored) & ~uint(rank_mask));
    depth = (orthographic ? depth : log2(abs(depth))) * depth_scale;
    pixel = vec4(stored == 1.0 ? SSAO_EMPTY : within(depth, -SSAO_LIMIT, SSAO_LIMIT));
}
