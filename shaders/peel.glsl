// The layers of a pixel's peeled fragments. GLSL port of renderer/primitives/k_buffer.h, which sums
// them beforehand.
#include "formula.glsl"
#include "renderer/primitives/peel_formula.h"

uniform int peel_count; // the layers that there are so far
uniform sampler2D peel_ends[PEEL_COUNT], peel_colors[PEEL_COUNT];

// GLSL 3.30 indexes samplers by constants alone.
#define EACH_LAYER(X) X(0) X(1) X(2) X(3)

// 0 before the first, and KEY_CLEAR after the last.
uint layer_end(int layer) {
#define READ_END(i) \
    if (layer == i && i < peel_count) \
        return floatBitsToUint(texelFetch(peel_ends[i], ivec2(gl_FragCoord.xy), 0).x);
    EACH_LAYER(READ_END)
    return layer < 0 ? 0u : uint(KEY_CLEAR);
}

// The sum of the layers in front of a key.
vec4 layers_in_front(uint key) {
    vec4 sum = vec4(0);
#define ADD_LAYER(i) \
    if (key > layer_end(i)) \
        sum += (1.0 - sum.a) * texelFetch(peel_colors[i], ivec2(gl_FragCoord.xy), 0);
    EACH_LAYER(ADD_LAYER)
    return sum;
}

// What to blend in place of a premultiplied colour at this key.
vec4 seen_through_layers(vec4 color, uint key) {
    vec4 front = layers_in_front(key);
    return color * (1.0 - front.a) + color.a * front;
}
