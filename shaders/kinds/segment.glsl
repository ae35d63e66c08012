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

#ifdef SETUP_STAGE
float segment_girth() {
    return has(item.flags, FLAG_ARROW) ? HEAD_RADIUS : 1.0;
}

// A line's end has its way in place of its place.
void setup_line(inout PrimitiveSetup setup, ViewSegment segment) {
    LineFootprint made = line_footprint(batch_proj(), segment);
    Line line = made.line;
    segment_start = vec4(line.x, line.y, line.start_z, line.start_half);
    segment_end = vec4(line.way_x, line.way_y, line.end_z, line.end_half);
    segment_cut = vec3(line.from, line.to, line.extent);
    setup.bounds = made.bounds;
    setup.emission *= made.fullness;
    setup.band = line_band(line);
}

void setup_rod(inout PrimitiveSetup setup, ViewSegment segment) {
    Rod rod = rod_of(batch_proj(), segment);
    RodFootprint made = rod_footprint(batch_proj(), rod, segment_girth());
    segment_start = vec4(rod.start, rod.start_radius);
    segment_end = vec4(rod.end, rod.end_radius);
    segment_cut = vec3(0);
    setup.bounds = made.bounds;
    setup.bounds.shows = setup.bounds.shows && segment_exists(segment);
    setup.band = rod_band(made);
}

PrimitiveSetup segment_setup(Pose pose) {
    bool joined = LINKS && item.part != PART_ROWS, in_pixels = has(item.flags, FLAG_SIZE_PX);
    vec3 end = joined ? far_end.position
                      : pose.position + row_way(read_FacingRecord(item.facing), pose.row);
    float radius = pose.size.x * 0.5;
    ViewSegment segment =
        ViewSegment(pose.position, end, in_pixels ? 0.0 : radius, in_pixels ? radius : 0.0);
    PrimitiveSetup setup = setup_of(pose);
    if (is_rod(item.flags))
        setup_rod(setup, segment);
    else
        setup_line(setup, segment);
    segment_end_color = color_join(joined ? far_end.color : pose.color);

    // A trail's pieces join up however short they are.
    vec2 first = vec2(setup.bounds.left, setup.bounds.top);
    vec2 last = vec2(setup.bounds.right, setup.bounds.bottom);
    setup.bounds.shows = setup.bounds.shows && is_finite(end.x + end.y + end.z + radius);
    if (item.part != PART_TRAIL && segment_is_tiny(batch_proj(), setup.bounds, segment_girth()))
        shrink_to_pixel(setup, (first + last) / 2.0, 1.0);
    return setup;
}
#endif

RayHit segment_line_hit(vec2 pixel) {
    vec4 start = segment_start, end = segment_end;
    Line line = Line(start.x, start.y, end.x, end.y, segment_cut.z, start.w, end.w, start.z, end.z,
                     segment_cut.x, segment_cut.y);
    return line_hit(batch_proj(), line, float(has(setup_flags, FLAG_ROUND)), pixel.x, pixel.y);
}

RayHit segment_rod_hit(vec2 pixel) {
    Rod rod = Rod(segment_start.xyz, segment_end.xyz, segment_start.w, segment_end.w);
    Shaft shaft = shaft_of(rod);
    AxialRay axial = axial_ray(pixel_ray(batch_proj(), pixel.x, pixel.y, shaft.origin), shaft);
    ConeHit entry =
        has(setup_flags, FLAG_ARROW) ? arrow_entry(axial, shaft) : rod_entry(axial, shaft);
    return entry_hit(batch_proj(), shaft, axial, entry);
}

void segment_shade(vec2 pixel, inout Material material) {
    RayHit hit = is_rod(setup_flags) ? segment_rod_hit(pixel) : segment_line_hit(pixel);
    material_from_hit(material, hit);
    if (hit.along > 0.5)
        material.color = color_split(segment_end_color);
}
