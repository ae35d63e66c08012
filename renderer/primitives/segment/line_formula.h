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
    Floats from, to; // as in ClipRange
};

STRUCT(LineFootprint) {
    Line line;
    ScreenBounds bounds;
    Floats fullness; // its true width over the width that it is drawn at
};

FORMULA LineFootprint line_footprint(Projection proj, ViewSegment segment) {
    ClipRange cut = clip_to_view(proj, segment.start, segment.end, segment.radius,
                                 segment.pixels + proj.supersample);
    Floats start_divisor = clip_w(proj, segment.start.z), end_divisor = clip_w(proj, segment.end.z);
    // Short of the eye by more than the rounding of an end that lies behind it.
    Floats behind = floats_max(-floats_min(start_divisor, end_divisor), ZEROS);
    Floats least = behind * 1e-5F + DEPTH_NEAR;
    cut = clip_keep(cut, start_divisor - least, end_divisor - least);
    Float3 start = point_along(segment.start, segment.end, cut.from);
    Float3 end = point_along(segment.start, segment.end, cut.to);
    Floats start_zoom = proj.focal / clip_w(proj, start.z);
    Floats end_zoom = proj.focal / clip_w(proj, end.z);
    Floats start_x = start.x * start_zoom + proj.center_x,
           start_y = start.y * start_zoom + proj.center_y;
    Floats end_x = end.x * end_zoom + proj.center_x, end_y = end.y * end_zoom + proj.center_y;

    Floats across = end_x - start_x, down = end_y - start_y;
    Floats extent = floats_max(floats_sqrt(across * across + down * down), floats_of(1e-10F));
    Floats way_x = floats_choose(extent <= 1e-10F, ONES, across / extent), way_y = down / extent;
    Floats start_half = segment.pixels + segment.radius * start_zoom;
    Floats end_half = segment.pixels + segment.radius * end_zoom,
           true_width = start_half + end_half;
    // The thinnest line has one sample in each column, or in each row if it is steep.
    Floats major = floats_max(floats_abs(way_x), floats_abs(way_y));
    Floats thinnest = 0.5F * proj.supersample;
    Mask hair = floats_max(floats_max(start_half, end_half), thinnest) <= 0.5F;
    start_half = floats_choose(hair, 0.5F * major, floats_max(start_half, thinnest));
    end_half = floats_choose(hair, 0.5F * major, floats_max(end_half, thinnest));
    Line line = MAKE(Line)(start_x - SAMPLE_OFFSET, start_y - SAMPLE_OFFSET, way_x, way_y, extent,
                           start_half, end_half, start.z, end.z, cut.from, cut.to);

    ScreenBounds bounds;
    bounds.left = floats_min(start_x - start_half, end_x - end_half);
    bounds.top = floats_min(start_y - start_half, end_y - end_half);
    bounds.right = floats_max(start_x + start_half, end_x + end_half);
    bounds.bottom = floats_max(start_y + start_half, end_y + end_half);
    bounds.nearest = floats_min(start.z, end.z);
    bounds.middle = start.z + (end.z - start.z) * 0.5F;
    Mask in_depth = BOTH(start_zoom > 0.0F, end_zoom > 0.0F);
    bounds.shows = BOTH(BOTH(segment_exists(segment), cut.from < cut.to), in_depth);
    return MAKE(LineFootprint)(line, bounds, true_width / (start_half + end_half));
}

// With `rounded` at 1 a thick one's ends are half discs, which join smoothly. Others are cut
// square.
FORMULA RayHit line_hit(Projection proj, Line line, Floats rounded, Floats x, Floats y) {
    Floats dx = x - line.x, dy = y - line.y;
    Floats forward = dx * line.way_x + dy * line.way_y;
    // The samples' bias runs along one diagonal, and so settles none of that line's ties.
    Floats aside = dy * line.way_x - dx * line.way_y + 0.375F * SAMPLE_BIAS;
    Floats within = floats_min(floats_max(forward, ZEROS), line.extent);
    Floats beyond = forward - within, share = within / line.extent;
    Floats reach = line.start_half + (line.end_half - line.start_half) * share;
    // A share of its length on screen is another share of its length in space.
    Floats toward_end = share * clip_w(proj, line.start_z);
    Floats toward_start = (1.0F - share) * clip_w(proj, line.end_z);
    Floats along = toward_end / (toward_end + toward_start);
    Mask between = EITHER(beyond == 0.0F, rounded * reach > proj.supersample);
    Mask found = BOTH(between, aside * aside + beyond * beyond < reach * reach);
    // A sloping line's round end would tie with the row that it lies on, so it is set back.
    Floats rise = line.end_z - line.start_z;
    Floats setback = floats_choose(beyond == 0.0F, ZEROS, floats_abs(rise) * 1e-3F);
    return MAKE(RayHit)(found, line.start_z + rise * along + setback,
                        float3_of(ZEROS, ZEROS, -ONES), line.from + (line.to - line.from) * along);
}

FORMULA Float3 line_band(Line line) {
    Floats reach = floats_max(line.start_half, line.end_half);
    return band_along(line.x, line.y, line.way_x, line.way_y, reach);
}
