// GLSL port of renderer/primitives/segment/endpoints.c: the rows that a link or a trail joins.
// C poses runs of rows and gathers from them, and this reads two rows from buffer textures.
#include "sprite_pose.glsl"
#include "renderer/primitives/segment/lattice_formula.h"

// Of the link or piece of trail that was last posed.
Pose far_end;

// `rank` rows are older than this one.
int row_by_age(JoinsRecord joins, int rank) {
    int place = joins.oldest + rank;
    place -= place < joins.row_count ? 0 : joins.row_count;
    return joins.queue < 0 ? place : int(column_word(joins.queue, place));
}

ivec2 link_rows(JoinsRecord joins, uint corners, int link) {
    if (joins.elements < 0)
        return ivec2(row_by_age(joins, link), row_by_age(joins, link + 1));
    int first = 2 * (link % BLOCK_ROWS);
    return ivec2(read_word(corners, first), read_word(corners, first + 1));
}

void tint_link(inout Pose pose, uvec4 color) {
    pose.color = color_product(pose.color, color);
    far_end.color = color_product(far_end.color, color);
    pose.emission *= float(int(color.a)) / 255.0;
}

// Keeps a periodic link's first or second element, and returns the way to its nearest image.
vec3 halve_link(inout Pose pose, int address, bool second) {
    LatticeRecord cell = read_LatticeRecord(address);
    vec3 way = far_end.position - pose.position;
    vec3 shift = nearest_translation(Lattice(cell.basis, cell.planes), cell.skewed != 0, way);
    bool crosses = shift != vec3(0);
    way -= shift;
    pose.shows = pose.shows && is_visible(pose.color) && (crosses || !second);
    if (second) {
        pose.position = far_end.position;
        pose.color = far_end.color;
    }
    if (crosses) {
        far_end.position = pose.position + way * (second ? -0.5 : 0.5);
        far_end.color = pose.color;
    }
    return way;
}

// `known` is cleared if the row has no such past.
vec3 past_position(JoinsRecord joins, int age, int row, inout bool known) {
    int blocks = (joins.row_count + BLOCK_ROWS - 1) / BLOCK_ROWS;
    int address = joins.pasts + (age * blocks + row / BLOCK_ROWS) * TEXELS_PastRecord;
    PastRecord past = read_PastRecord(address);
    known = known && row % BLOCK_ROWS < past.rows;
    return project(read_vector(past.source, known ? row % BLOCK_ROWS : 0, known));
}

// A trail's elements are every row's newest piece, then every row's next, and so on.
void follow_trail(inout Pose pose, JoinsRecord joins, int age, int row) {
    float share = 1.0 - float(age) / float(joins.trail);
    scale_opacity(pose, share);
    far_end = pose;
    far_end.position = past_position(joins, age, row, pose.shows);
    if (age > 0)
        pose.position = past_position(joins, age - 1, row, pose.shows);
}

// The span must have been read. The width of a link or a trail is its pose's size.
Pose pose_element(int element) {
    if (!LINKS)
        return pose_of(element);
    JoinsRecord joins = read_JoinsRecord(item.joins);
    int number = span.first + element;
    bool linked = item.part == PART_LINKS, trailed = item.part == PART_TRAIL;
    int age = trailed ? number / joins.row_count : 0;
    bool periodic = linked && joins.lattice >= 0;
    int link = periodic ? number >> 1 : number;
    ElementsRecord sources = ElementsRecord(0u, 0u, 0u);
    if (linked && joins.elements >= 0) // a strip has none
        sources = read_ElementsRecord(joins.elements + link / BLOCK_ROWS * TEXELS_ElementsRecord);
    ivec2 rows = linked ? link_rows(joins, sources.corners, link)
                        : ivec2(trailed ? number - age * joins.row_count : element);
    // As a loop, the two ends share one copy of the code.
    Pose pose;
    for (int end = int(linked); end >= 0; end--) {
        int row = end == 0 ? rows.x : rows.y;
        far_end = pose;
        read_block(span.block + row / BLOCK_ROWS * joins.block_texels);
        pose = pose_of(row % BLOCK_ROWS);
    }
    if (trailed)
        follow_trail(pose, joins, age, rows.x);
    if (linked || trailed) {
        int place = link % BLOCK_ROWS;
        pose.emission = (pose.emission + far_end.emission) / 2.0;
        if (VALUES && source_exists(sources.values))
            tint_link(pose, color_split(value_color(sources.values, place)));
        pose.shows = pose.shows && far_end.shows && is_visible(far_end.color);
        vec3 way = far_end.position - pose.position;
        if (periodic)
            way = halve_link(pose, joins.lattice, (number & 1) != 0);
        way.y /= joins.y_scale;
        pose.shows = pose.shows && !(dot(way, way) > joins.longest * joins.longest);
        pose.size = vec3(joins.width);
        if (source_exists(sources.sizes))
            pose.size = vec3(read_float(sources.sizes, place, joins.width_shift) * joins.width_factor);
    }
    return pose;
}
