// GLSL port of kernel_histogram.c: counts a density's points of one weight, a span to a group.
#define PASSED
#include "visible_count.glsl"
#include "workgroup.glsl"
#include "sprite_pose.glsl"
#include "splat.glsl"

layout(std430) buffer Counts {
    uint counts[];
};

void main() {
    read_batch();
    if (group_number() >= batch.span_count)
        return;
    read_span(group_number());
    vec2 size = vec2(spreading.width, spreading.height);
    int shown = 0;
    for (int row = thread_number(); row < span.count; row += GROUP_SIZE) {
        Pose pose = pose_of(row);
        float zoom = spreading_zoom(spreading, pose.position.z);
        vec2 at = pose.position.xy * zoom + 0.5 * size;
        if (pose.shows && zoom > 0.0 && min(at.x, at.y) >= 0.0 && all(lessThan(at, size))) {
            atomicAdd(counts[int(at.y) * int(size.x) + int(at.x)], 1u);
            shown++;
        }
    }
    count_visible(shown);
}
