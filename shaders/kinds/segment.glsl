// A line, a rod or an arrow, by the formulas that kernel_segment.c uses. A rod has FLAG_LIT, and a
// line with round ends FLAG_ROUND.
#include "renderer/primitives/segment/line_formula.h"
#include "renderer/primitives/segment/rod_formula.h"

PASSED vec4 segment_start, segment_end; // each a place, a depth, and half the width there
PASSED vec3 segment_cut;                // of a line: from, to, and its extent
PASSED uint segment_end_color;

bool is_rod(uint flags) {
    return SHADING && has(flags, FLAG_LIT);
}

#ifdef MARKS
float segment_girth() {
    return has(item.flags, FLAG_ARROW) ? HEAD_RADIUS : 1.0;
}

// A line's end has its way in place of its place.
void mark_line(inout Mark mark, Stick stick) {
    LineFootprint made = line_footprint(batch_lens(), stick);
    Line line = made.line;
    segment_start = vec4(line.x, line.y, line.start_z, line.start_half);
    segment_end = vec4(line.way_x, line.way_y, line.end_z, line.end_half);
    segment_cut = vec3(line.from, line.to, line.extent);
    mark.outline = made.outline;
    mark.light *= made.fullness;
    mark.band = line_band(line);
}

void mark_rod(inout Mark mark, Stick stick) {
    Rod rod = rod_of(batch_lens(), stick);
    RodFootprint made = rod_footprint(batch_lens(), rod, segment_girth());
    segment_start = vec4(rod.start, rod.start_radius);
    segment_end = vec4(rod.end, rod.end_radius);
    segment_cut = vec3(0);
    mark.outline = made.outline;
    mark.outline.shows = mark.outline.shows && stick_exists(stick);
    mark.band = rod_band(made);
}

Mark segment_mark(Pose pose) {
    bool joined = LINKS && item.part != PART_ROWS, in_pixels = has(item.flags, FLAG_SIZE_PX);
    vec3 end = joined ? far_end.position : pose.position + row_way(read_facing(), pose.row);
    float radius = pose.size.x * 0.5;
    Stick stick = Stick(pose.position, end, in_pixels ? 0.0 : radius, in_pixels ? radius : 0.0);
    Mark mark = mark_of(pose);
    if (is_rod(item.flags))
        mark_rod(mark, stick);
    else
        mark_line(mark, stick);
    segment_end_color = color_join(joined ? far_end.color : pose.color);

    // A trail's pieces join up however short they are.
    vec2 first = vec2(mark.outline.left, mark.outline.top);
    vec2 last = vec2(mark.outline.right, mark.outline.bottom);
    mark.outline.shows = mark.outline.shows && is_finite(end.x + end.y + end.z + radius);
    if (item.part != PART_TRAIL && stick_is_tiny(batch_lens(), mark.outline, segment_girth()))
        shrink_to_pixel(mark, (first + last) / 2.0, 1.0);
    return mark;
}
#endif

Contact segment_line_contact(vec2 pixel) {
    vec4 start = segment_start, end = segment_end;
    Line line = Line(start.x, start.y, end.x, end.y, segment_cut.z, start.w, end.w, start.z, end.z,
                     segment_cut.x, segment_cut.y);
    return line_contact(batch_lens(), line, float(has(mark_flags, FLAG_ROUND)), pixel.x, pixel.y);
}

Contact segment_rod_contact(vec2 pixel) {
    Rod rod = Rod(segment_start.xyz, segment_end.xyz, segment_start.w, segment_end.w);
    Shaft shaft = shaft_of(rod);
    Approach approach = approach_of(lens_ray(batch_lens(), pixel.x, pixel.y, shaft.origin), shaft);
    Entry entry =
        has(mark_flags, FLAG_ARROW) ? arrow_entry(approach, shaft) : rod_entry(approach, shaft);
    return entry_contact(batch_lens(), shaft, approach, entry);
}

void segment_paint(vec2 pixel, inout Paint paint) {
    Contact contact = is_rod(mark_flags) ? segment_rod_contact(pixel) : segment_line_contact(pixel);
    paint_contact(paint, contact);
    if (contact.along > 0.5)
        paint.color = color_split(segment_end_color);
}
