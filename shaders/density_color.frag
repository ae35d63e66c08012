// Lays a field's colours on the target, at one depth. See find_colors() in kernel_resolve.c.
#include "density.glsl"
#include "formula.glsl"
#include "peel.glsl"
#include "renderer/effects/density/color_formula.h"

// Two for each tier. The first has a factor and an offset, and on a log scale a second offset and
// factor. The second has the range's ends, times its direction, and that direction.
uniform vec4 mappings[4];
uniform samplerBuffer colors;
uniform int color_count, under, over; // those two count from the first, and are 0 if there are none
uniform bool logarithmic, single, categorical;
uniform int supersample, key, rank_mask;

out vec4 pixel;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) / supersample;
    Value value = value_of(sums_at(at));
    if (!value.has_weight)
        discard;
    vec4 mapping = mappings[2 * value.tier], ends = mappings[2 * value.tier + 1];
    float place = value.number * mapping.x + mapping.y, along = value.number * ends.z;
    if (logarithmic)
        place = (place > 0.0 ? log2(place) + mapping.z : -1e4) * mapping.w;
    int extreme = along < ends.x ? under : along > ends.y ? over : 0;
    pixel = texelFetch(colors, extreme > 0 ? color_count + extreme
                                           : color_step(place, single, color_count));
    if (categorical) {
        vec4 texel = texelFetch(sums, at + 1, 0);
        pixel.rgb *= clamp(round(texel.yzw / texel.x) / 255.0, 0.0, 1.0);
    }
    pixel = seen_through_layers(pixel, uint(key & ~rank_mask));
    gl_FragDepth = intBitsToFloat(key);
}
