// GLSL port of renderer/primitives/segment/endpoints.c: the rows that a link or a trail joins.
// C poses runs of rows and gathers from them, and this reads two rows from buffer textures.
#include "sprite_pose.glsl"

// Of the link or piece of trail that was last posed.
Pose far_end;

// `rank` rows are older than this one.
int row_by_age(JoinsRecord joins, int rank) {
    int place = joins.oldest + rank;
    place -= place < joins.row_count ? 0 : joins.row_count;
    return joins.queue < 0 ? place : int(column_word(joins.queue, place));
}

ivec2 link_rows(JoinsRecord joins, int link) {
    if (joins.pairs < 0)
        return ivec2(row_by_age(joins, link), row_by_age(joins, link + 1));
    return ivec2(column_word(joins.pairs, 2 * link), column_word(joins.pairs, 2 * link + 1));
}

// `known` is cleared if the row has no such past.
vec3 past_position(JoinsRecord joins, int age, int row, inout bool known) {
    int blocks = (joins.row_count + BLOCK_ROWS - 1) / BLOCK_ROWS;
    int address = joins.pasts + (age * blocks + row / BLOCK_ROWS) * TEXELS_PastRecord;
    PastRecord past;
    READ_PastRecord(past, TABLE_TEXEL)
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
    JoinsRecord joins;
    int address = item.joins, number = span.first + element;
    READ_JoinsRecord(joins, TABLE_TEXEL)
    bool linked = item.part == PART_LINKS, trailed = item.part == PART_TRAIL;
    int age = trailed ? number / joins.row_count : 0;
    ivec2 rows = linked ? link_rows(joins, number)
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
        vec3 way = far_end.position - pose.position;
        bool seen = far_end.shows && is_visible(far_end.color);
        pose.shows = pose.shows && seen && !(dot(way, way) > joins.longest * joins.longest);
        pose.emission = (pose.emission + far_end.emission) / 2.0;
        pose.size = vec3(joins.width);
    }
    return pose;
}
