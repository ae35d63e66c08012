// Turns a layer's depth keys into distances along the view, as layer_distance() does.
#include "depth_key.glsl"

uniform sampler2D depth;
uniform int rank_mask;
uniform float unit, eye_depth;

out float distance_along;

void main() {
    uint key = floatBitsToUint(texelFetch(depth, ivec2(gl_FragCoord.xy), 0).x);
    if (key == uint(KEY_CLEAR))
        discard;
    distance_along = key_depth(key & ~uint(rank_mask)) * unit + eye_depth;
}
