// What an automatic range is found from. The first two columns have the sums of the least and the
// greatest pixel of each row, or zeros. The others have a grid of samples.
#include "density.glsl"

uniform vec4 grid[1]; // the picture's size, and the steps between samples
uniform float lowest; // only numbers above it count

out vec4 pixel;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy), size = ivec2(grid[0].xy);
    if (at.x > 1) {
        pixel = sums_at(min((at - ivec2(2, 0)) * ivec2(grid[0].zw), size - 1));
        return;
    }
    pixel = vec4(0);
    vec2 best = vec2(-3e38);
    for (int x = 0; x < size.x; x++) {
        vec4 texel = sums_at(ivec2(x, at.y));
        Value value = value_of(texel);
        float signed_number = at.x == 0 ? -value.number : value.number;
        vec2 order = value.tier == 0 ? vec2(signed_number, 0) : vec2(0, signed_number);
        bool counts = value.has_weight && value.number > lowest && abs(value.number) < 3e38;
        if (counts && (order.x > best.x || (order.x == best.x && order.y > best.y))) {
            best = order;
            pixel = texel;
        }
    }
}
