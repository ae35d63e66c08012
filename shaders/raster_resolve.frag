// Colours the sprite that raster.comp left in a pixel, and puts it in the shared depth buffer.
#define PASSED
#include "setup.glsl"
#include "fragment.glsl"

uniform usamplerBuffer visibility;

out vec4 pixel;

void main() {
    read_batch();
    ivec2 at = ivec2(gl_FragCoord.xy);
    uvec2 nearest = texelFetch(visibility, at.y * int(2.0 * batch.center.x) + at.x).xy;
    if (nearest.x == ~0u) // which is no sprite's number
        discard;
    setup_element(read_sprite(int(~nearest.x) - 1));
    pixel = shade_fragment(vec2(at)).color;
    gl_FragDepth = uintBitsToFloat(nearest.y);
}
