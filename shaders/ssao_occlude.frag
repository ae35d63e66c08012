// A cell's depth, and what its far taps find.
#include "ssao.glsl"

uniform vec4 distant[FAR_TAPS];

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    float depth = depth_at(at);
    Mean mean = occlusion_start(float(FAR_TAPS));
    for (int i = 0; i < FAR_TAPS && ssao_filled(depth); i++)
        mean = add_tap(mean, at, depth, distant[i]);
    pixel = vec4(depth, mean.sum / mean.weight, 0, 0);
}
