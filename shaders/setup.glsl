// Primitive setup: a sprite's footprint, whatever its kind.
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
    PixelBox box = outline_pixels(batch_lens(), mark.outline);
    return vec4(box.left, box.top, box.right, box.bottom);
}

// The span must have been read.
Mark mark_element(int element) {
    Pose pose = pose_element(element);
    Mark mark;
#define MARK(name, kind) if (is_kind(item.kind_number, kind)) mark = name##_mark(pose);
    EACH_KIND(MARK)
    mark.outline.shows =
        outline_pixels(batch_lens(), mark.outline).shows && pose.shows && is_visible(mark.color);
    mark_color = color_join(mark.color);
    mark_flags = mark.flags & PAINT_FLAGS;
    mark_flags |= (item.kind_number << KIND_SHIFT) | (item.rank << RANK_SHIFT);
    mark_z = mark.outline.middle;
    mark_light = mark.light;
    return mark;
}
