// The compute rasteriser. Each pixel keeps the nearest sprite that covers it, and among equals the
// last. That is the least of a 64-bit word with the key on top, which takes one atomic or two
// passes of smaller ones. raster_resolve.frag then shades what won. A group draws one span.
#define PASSED
#include "visible_count.glsl"
#include "workgroup.glsl"
#include "setup.glsl"
#include "fragment.glsl"

// Both passes run one program. Two that were compiled apart might round a key differently.
uniform int second_pass;

#if HAS_WIDE_ATOMICS
layout(std430) buffer VisibilityBuffer {
    uint64_t visibility[];
};

// Most sprites of a crowd lose, which a plain read finds out more cheaply than an atomic.
void depth_test(int pixel, uint key, uint inverse_id) {
    uint64_t entry = packUint2x32(uvec2(inverse_id, key));
    if (entry < visibility[pixel])
        atomicMin(visibility[pixel], entry);
}
#else
layout(std430) buffer VisibilityBuffer {
    uint visibility[]; // two for each pixel, with the key second
};

// The same memory, which reads faster this way. A stale key is too great, and costs only an atomic.
uniform usamplerBuffer first_pass_visibility;

void depth_test(int pixel, uint key, uint inverse_id) {
    uint best = texelFetch(first_pass_visibility, pixel).y;
    bool first = second_pass == 0;
    // One atomic serves both passes, as a software driver pays even for one that is not taken.
    if (first ? key < best : key == best)
        atomicMin(visibility[2 * pixel + int(first)], first ? key : inverse_id);
}
#endif

ivec2 next_pixel(ivec2 at, ivec4 box) {
    return at.x + 1 < box.z ? ivec2(at.x + 1, at.y) : ivec2(box.x, at.y + 1);
}

void main() {
    read_batch();
    if (group_number() >= batch.span_count)
        return;
    read_span(group_number());
    int width = int(2.0 * batch.center.x), shown = 0;
    for (int element = thread_number(); element < span.count; element += GROUP_SIZE) {
        PrimitiveSetup setup = setup_element(element);
        ivec4 box = setup.bounds.shows ? ivec4(setup_box(setup)) : ivec4(0);
        uint inverse_id = ~uint(sprite_id(group_number(), element)) - 1u;
        shown += int(setup.bounds.shows);
        for (ivec2 at = box.xy; at.y < box.w; at = next_pixel(at, box)) {
            Fragment fragment = shade_fragment(vec2(at));
            if (fragment.covered)
                depth_test(at.y * width + at.x, fragment.key, inverse_id);
        }
    }
    if (second_pass == 0)
        count_visible(shown);
}
