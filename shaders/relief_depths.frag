// Depth keys to a relief.
#include "depth.glsl"
#include "relief.glsl"

uniform int rank_mask;
uniform bool orthographic;
uniform float relief;

void main() {
    float stored = depth_at(ivec2(gl_FragCoord.xy));
    float depth = key_depth(floatBitsToUint(stored) & ~uint(rank_mask));
    depth = (orthographic ? depth : log2(abs(depth))) * relief;
    pixel = vec4(stored == 1.0 ? RELIEF_EMPTY : within(depth, -RELIEF_LIMIT, RELIEF_LIMIT));
}
