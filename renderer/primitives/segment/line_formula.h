// A flat line, at least a pixel wide.
#pragma once

#include "renderer/primitives/segment/clip_formula.h"

// The part of it that can show, in samples.
STRUCT(Line) {
    Floats x, y;         // its start, as a pixel's number
    Floats way_x, way_y; // of unit length
    Floats extent;
    Floats start_half, end_half; // of its width
    Floats start_z, end_z;
    Floats from, to; // as in Cut
};

STRUCT(LineFootprint) {
    Line line;
    Outline outline;
    Floats fullness; // its true width over the width that it is drawn at
};

FORMULA LineFootprint line_footprint(Lens lens, Stick stick) {
    Cut cut =
        cut_to_view(lens, stick.start, stick.end, stick.radius, stick.pixels + lens.supersample);
    Floats start_divisor = lens_divisor(lens, stick.start.z),
           end_divisor = lens_divisor(lens, stick.end.z);
    // Short of the eye by more than the rounding of an end that lies behind it.
    Floats behind = floats_max(-floats_min(start_divisor, end_divisor), floats_of(0.0F));
    Floats least = behind * 1e-5F + DEPTH_NEAR;
    cut = cut_keep(cut, start_divisor - least, end_divisor - least);
    Triple start = point_along(stick.start, stick.end, cut.from);
    Triple end = point_along(stick.start, stick.end, cut.to);
    Floats start_zoom = lens.focal / lens_divisor(lens, start.z);
    Floats end_zoom = lens.focal / lens_divisor(lens, end.z);
    Floats start_x = start.x * start_zoom + lens.center_x,
           start_y = start.y * start_zoom + lens.center_y;
    Floats end_x = end.x * end_zoom + lens.center_x, end_y = end.y * end_zoom + lens.center_y;

    LineFootprint made;
    Floats across = end_x - start_x, down = end_y - start_y;
    made.line.extent = floats_max(floats_sqrt(across * across + down * down), floats_of(1e-10F));
    Mask end_on = made.line.extent <= 1e-10F;
    made.line.way_x = floats_choose(end_on, floats_of(1.0F), across / made.line.extent);
    made.line.way_y = down / made.line.extent;
    Floats start_half = stick.pixels + stick.radius * start_zoom;
    Floats end_half = stick.pixels + stick.radius * end_zoom;
    // The thinnest line has one sample in each column, or in each row if it is steep.
    Floats major = floats_max(floats_abs(made.line.way_x), floats_abs(made.line.way_y));
    Floats thinnest = 0.5F * lens.supersample;
    Mask hair = floats_max(floats_max(start_half, end_half), thinnest) <= 0.5F;
    made.line.start_half = floats_choose(hair, 0.5F * major, floats_max(start_half, thinnest));
    made.line.end_half = floats_choose(hair, 0.5F * major, floats_max(end_half, thinnest));
    made.fullness = (start_half + end_half) / (made.line.start_half + made.line.end_half);
    made.line.x = start_x - SAMPLE_OFFSET;
    made.line.y = start_y - SAMPLE_OFFSET;
    made.line.start_z = start.z;
    made.line.end_z = end.z;
    made.line.from = cut.from;
    made.line.to = cut.to;

    made.outline.left = floats_min(start_x - made.line.start_half, end_x - made.line.end_half);
    made.outline.top = floats_min(start_y - made.line.start_half, end_y - made.line.end_half);
    made.outline.right = floats_max(start_x + made.line.start_half, end_x + made.line.end_half);
    made.outline.bottom = floats_max(start_y + made.line.start_half, end_y + made.line.end_half);
    made.outline.nearest = floats_min(start.z, end.z);
    made.outline.middle = start.z + (end.z - start.z) * 0.5F;
    Mask in_depth = BOTH(start_zoom > 0.0F, end_zoom > 0.0F);
    made.outline.shows = BOTH(BOTH(stick_exists(stick), cut.from < cut.to), in_depth);
    return made;
}

// With `rounded` at 1 a thick one's ends are half discs, which join smoothly. Others are cut
// square.
FORMULA Contact line_contact(Lens lens, Line line, Floats rounded, Floats x, Floats y) {
    Floats dx = x - line.x, dy = y - line.y;
    Floats forward = dx * line.way_x + dy * line.way_y;
    // The samples' bias runs along one diagonal, and so settles none of that line's ties.
    Floats aside = dy * line.way_x - dx * line.way_y + 0.375F * SAMPLE_BIAS;
    Floats within = floats_min(floats_max(forward, floats_of(0.0F)), line.extent);
    Floats beyond = forward - within, share = within / line.extent;
    Floats reach = line.start_half + (line.end_half - line.start_half) * share;
    // A share of its length on screen is another share of its length in space.
    Floats toward_end = share * lens_divisor(lens, line.start_z);
    Floats toward_start = (1.0F - share) * lens_divisor(lens, line.end_z);
    Floats along = toward_end / (toward_end + toward_start);
    Contact contact;
    Mask between = EITHER(beyond == 0.0F, rounded * reach > lens.supersample);
    contact.found = BOTH(between, aside * aside + beyond * beyond < reach * reach);
    contact.z = line.start_z + (line.end_z - line.start_z) * along;
    contact.normal = triple_of(floats_of(0.0F), floats_of(0.0F), floats_of(-1.0F));
    contact.along = line.from + (line.to - line.from) * along;
    return contact;
}

FORMULA Triple line_band(Line line) {
    Floats reach = floats_max(line.start_half, line.end_half);
    return band_along(line.x, line.y, line.way_x, line.way_y, reach);
}
