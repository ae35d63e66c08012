// What a sprite puts in one pixel.
#define PASSED flat in
#define DISCARDS
#include "fragment.glsl"

// The vertices have the sprite's nearest depth, so the test can run before this shader does.
#if HAS_EARLY_DEPTH && (WITH_PIXEL_DEPTH || WITH_SOLIDS)
layout(depth_greater) out float gl_FragDepth;
#endif

layout(location = 0) out vec4 pixel;

// Where the sort is exact, blending leaves each pixel the key of its last solid sprite.
#if WITH_SOLID_KEYS
layout(location = 2) out vec4 solid_key;
#endif

// Elsewhere solid pixels come first, and leave their sprites' IDs in `sprite_ids` for the rest.
#if WITH_SOLIDS
uniform int drawn; // a Drawn
uniform usampler2D sprite_ids;
flat in uint own_id;
layout(location = 1) out uint new_solid_id;
#endif

#if WITH_PEELS
#include "peel.glsl"
uniform int peel; // a PeelStage
uniform float peel_tolerance;

// What a fragment gives at this stage, if it is not discarded.
vec4 peeled_color(Fragment fragment) {
    uint key = fragment.key;
    if (batch.blend == BLEND_ADDITIVE)
        return fragment.color * (1.0 - layers_in_front(key & ~batch.rank_mask).a);
    // It must lie after the end of one layer, and no farther than that of another.
    ivec2 between = peel == PEEL_FIND      ? ivec2(peel_count - 1, PEEL_COUNT)
                    : peel == PEEL_FILL    ? ivec2(peel_count - 2, peel_count - 1)
                    : peel == PEEL_BEHIND  ? ivec2(PEEL_COUNT - 1, PEEL_COUNT)
                    : peel == PEEL_THROUGH ? ivec2(-1, PEEL_COUNT - 1)
                                           : ivec2(-1, PEEL_COUNT);
    if (key <= layer_end(between.x) || key > layer_end(between.y) || fragment.color.a == 0.0)
        discard;
    if (peel == PEEL_FIND)
        return vec4(intBitsToFloat(
            peel_end(int(key), peel_tolerance, batch.perspective == 0.0, int(batch.rank_mask))));
    return peel == PEEL_THROUGH ? seen_through_layers(fragment.color, key) : fragment.color;
}
#endif

void main() {
    read_batch();
    Fragment fragment = shade_fragment(gl_FragCoord.xy - 0.5);
    if (!fragment.covered)
        discard;
#if WITH_PEELS
    pixel = peeled_color(fragment);
#else
    pixel = fragment.color;
#endif
#if WITH_SOLID_KEYS
    solid_key = fragment.solid ? vec4(uintBitsToFloat(fragment.key), 0, 0, 1) : vec4(0);
#endif
#if WITH_SOLIDS
    uint solid_id = drawn == DRAWN_REST ? texelFetch(sprite_ids, ivec2(gl_FragCoord.xy), 0).x : 0u;
    if (own_id == solid_id || (drawn == DRAWN_SOLID && !fragment.solid))
        discard;
    fragment.key += uint(own_id < solid_id); // so that the older loses a tie
    new_solid_id = own_id;
#endif
#if WITH_PIXEL_DEPTH || WITH_SOLIDS || !HAS_EARLY_DEPTH
    gl_FragDepth = uintBitsToFloat(fragment.key);
#endif
}
