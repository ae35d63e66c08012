// A cell's depth, and its occlusion blurred with its neighbours'.
#include "ssao.glsl"

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    float depth = depth_at(at);
    Mean mean = mean_of(0.0);
    for (int i = 0; i < BLUR_TAPS; i++) {
        vec2 cell = cell_at(depths, at + ivec2(i % 3, i / 3) - 1);
        mean = cell_share(mean, depth, cell.x, cell.y, blur_weight(i), tolerance);
    }
    pixel = vec4(depth, ssao_filled(depth) ? mean.sum / mean.weight : 0.0, 0, 0);
}
