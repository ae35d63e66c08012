// A sprite's footprint, whatever its kind. This is the twin of renderer/primitives/setup.h.
#define MARKS
#include "kind.glsl"
#include "endpoints.glsl"

// All but its outline.
Mark mark_of(Pose pose) {
    Outline nowhere = Outline(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, false);
    return Mark(nowhere, vec3(0), pose.color, pose.light, item.flags);
}

#include <kinds>

// The edges of the pixels whose sample points lie in its outline: left, top, right and bottom.
vec4 mark_box(Mark mark) {
    vec4 edges = vec4(mark.outline.left, mark.outline.top, mark.outline.right, mark.outline.bottom);
    return floor(clamp(edges, vec4(0), 2.0 * batch.center.xyxy) + (1.0 - SAMPLE_OFFSET));
}

// The span must have been read.
Mark mark_element(int element) {
    Pose pose = pose_element(element);
    Mark mark;
#define MARK(name, kind) if (is_kind(item.kind_number, kind)) mark = name##_mark(pose);
    EACH_KIND(MARK)
    vec4 box = mark_box(mark);
    bool ordered = mark.outline.left < mark.outline.right && mark.outline.top < mark.outline.bottom;
    bool visible = pose.shows && mark.color.a >= least_alpha();
    mark.outline.shows = mark.outline.shows && ordered && visible && all(lessThan(box.xy, box.zw));
    mark_color = color_join(mark.color);
    mark_flags = mark.flags & PAINT_FLAGS;
    mark_flags |= (item.kind_number << KIND_SHIFT) | (item.rank << RANK_SHIFT);
    mark_z = mark.outline.middle;
    mark_light = mark.light;
    return mark;
}
