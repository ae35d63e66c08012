// What a sprite puts in one pixel.
#define PASSED flat in
#define DISCARDS
#include "paint.glsl"

// The vertices have the sprite's nearest depth, so the test can run before this shader does.
#if HAS_EARLY_DEPTH && WITH_RELIEF
layout(depth_greater) out float gl_FragDepth;
#endif

out vec4 pixel;

void main() {
    read_batch();
    Fragment fragment = paint_pixel(gl_FragCoord.xy - 0.5);
    if (!fragment.covered)
        discard;
    pixel = fragment.color;
#if WITH_RELIEF || !HAS_EARLY_DEPTH
    gl_FragDepth = uintBitsToFloat(fragment.key);
#endif
}
