// A pixel's share of a sprite's weight, which is blended into the sums. See kernel_splat.c.
#define PASSED flat in
#include "batch.glsl"
#include "splat.glsl"

out vec4 pixel;

void main() {
    pixel = splat_load;
    if (POINTS || splat_sides.x == 0.0)
        return;
    vec2 away = gl_FragCoord.xy - splat_center;
    float u = (away.x * splat_turn.x - away.y * splat_turn.y) / splat_sides.x;
    float v = (away.x * splat_turn.y + away.y * splat_turn.x) / splat_sides.y;
    pixel *= splat_profile(spreading.glow, spreading.square, u, v, splat_sides.x, splat_sides.y);
}
