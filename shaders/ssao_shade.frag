// What multiplies a pixel's colour.
#include "ssao.glsl"

uniform sampler2D cells;
uniform vec4 close[NEAR_TAPS], edges[OUTLINE_TAPS];
uniform float occlusion, outline;

float distant_occlusion(float depth) {
    vec2 place = gl_FragCoord.xy / float(cell_side) - 0.5, first = floor(place);
    Mean mean = mean_of(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1), at = ivec2(first) + corner;
        vec2 nearness = 1.0 - abs(place - vec2(at));
        vec2 cell = cell_at(cells, at);
        mean = cell_share(mean, depth, cell.x, cell.y, nearness.x * nearness.y, tolerance);
    }
    return mean.sum / mean.weight;
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    float depth = depth_at(at), light = 1.0, found = 0.0;
    if (!ssao_filled(depth))
        discard;
    if (occlusion > 0.0) {
        Mean mean = occlusion_start(float(NEAR_TAPS));
        for (int i = 0; i < NEAR_TAPS; i++)
            mean = add_tap(mean, at, depth, close[i]);
        light = occlusion_light(mean.sum / mean.weight, distant_occlusion(depth), occlusion);
    }
    for (int i = 0; outline > 0.0 && i < OUTLINE_TAPS; i++) {
        ivec2 reach = ivec2(edges[i].xy);
        found += outline_edge(depth, depth_at(at + reach), depth_at(at - reach), edges[i].z);
    }
    pixel = vec4(vec3(light * outline_light(found, outline)), 1);
}
