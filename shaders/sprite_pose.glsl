// GLSL port of renderer/frame/sprite_pose.c and sprite_orientation.c: one row as the view sees it.
// C has a loop over doubles for each column that exists, and this has floats and one row.
#include "formula.glsl"
#include "renderer/primitives/setup_formula.h"
#include "row_data.glsl"
#include "animation.glsl"

struct Pose {
    int row;       // in its block
    bool shows;    // it has a place, is alive, is not clipped, and passes `where`
    vec3 position; // in view space
    vec3 size;     // in samples with FLAG_SIZE_PX, or else in view units
    uvec4 color;
    float emission; // of an additive one: its alpha, unrounded
    vec2 heading;   // the cosine and sine of its angle
    int step;       // of its flipbook
};

bool is_visible(uvec4 color) {
    return int(color.a) >= least_alpha(batch.blend == BLEND_OPAQUE);
}

vec3 project(vec3 from_pivot) {
    vec3 position;
    for (int i = 0; i < 3; i++)
        position[i] = item.matrix[i].x * from_pivot.x + item.matrix[i].y * from_pivot.y +
                      item.matrix[i].z * from_pivot.z + span.offset[i];
    return position;
}

vec3 project(Wide position) {
    Wide pivot = wide(span.pivot[0], span.pivot[1], span.pivot[2]);
    return project(wide_floats(wide_difference(position, pivot), 0));
}

// A crystal's atoms often lie just on a plane, so this is exact wherever doubles would be.
bool within_planes(Wide position) {
    bool within = true;
    for (int i = 0; span.planes >> i != 0u; i++) {
        PlaneRecord plane = read_PlaneRecord(item.planes + i * TEXELS_PlaneRecord);
        Wide normal = wide(plane.terms[0], plane.terms[1], plane.terms[2]);
        Wide height = wide_total(wide_scaled(normal, position));
        Wide beyond = wide_difference(height, wide(plane.terms[3]));
        within = within && float(beyond.whole.x) + beyond.part.x <= 0.0;
    }
    return within;
}

void pose_place(inout Pose pose) {
    if (DOUBLES) {
        Wide position = row_position(pose.row, pose.shows);
        pose.position = project(position);
        pose.shows = pose.shows && (!CLIPS || within_planes(wide_normalized(position)));
    } else {
        uint source = block.sources[COLUMN_POSITION];
        int first = 3 * pose.row;
        uvec3 words = uvec3(read_word(source, first), read_word(source, first + 1),
                            read_word(source, first + 2));
        pose.position = project(uintBitsToFloat(words) - span.near_pivot);
    }
    pose.shows = pose.shows && is_finite(pose.position.x + pose.position.y + pose.position.z);
}

// One number is a height, and two have the width for a depth.
vec3 row_size(int row) {
    if (!SIZES || item.size_count == 0)
        return item.size;
    ivec3 parts = ivec3(0, min(1, item.size_count - 1), item.size_count == 3 ? 2 : 0);
    vec3 size;
    float progress = rough_progress(TWEEN_ROW_SIZE, row);
    for (int i = 0; i < 3; i++) {
        int index = row * item.size_count + parts[i];
        float own = read_float(block.sources[COLUMN_SIZE], index, item.size_shift);
        size[i] = rough_mix(own, TWEEN_ROW_SIZE, index, item.size_shift, progress);
    }
    float aspect = item.size_count == 1 ? item.aspect : 1.0;
    return size * item.size_factor * vec3(aspect, 1, aspect);
}

void scale_opacity(inout Pose pose, float share) {
    pose.emission *= share;
    if (batch.blend == BLEND_OPAQUE || batch.blend == BLEND_ALPHA)
        pose.color.a = color_product(pose.color, uvec4(unit_to_byte(share))).a;
}

void pose_color(inout Pose pose, float life) {
    uvec4 own = row_color(pose.row), tint = color_split(item.tint);
    if (batch.blend == BLEND_ADDITIVE)
        tint.a = 255u;
    pose.color = color_product(own, tint);
    pose.emission = float(int(own.a)) * (item.opacity / 255.0);
    uint opacities = block.sources[COLUMN_OPACITY];
    if (RARE_COLUMNS && source_exists(opacities)) {
        uvec2 opacity = read_double(opacities, pose.row, uvec2(0));
        float progress = rough_progress(TWEEN_ROW_OPACITY, pose.row);
        float own_share = float_of_double(opacity, 0);
        float share = rough_mix(own_share, TWEEN_ROW_OPACITY, pose.row, 0, progress);
        bool unknown = double_is_nan(opacity) && progress < 1.0;
        if (TWEENS && progress > 0.0)
            unknown = unknown || double_is_nan(read_double(targets_of(TWEEN_ROW_OPACITY), pose.row, uvec2(0)));
        scale_opacity(pose, unknown ? 0.0 : clamp(share, 0.0, 1.0));
    }
    if (has(item.flags, FLAG_FADE))
        scale_opacity(pose, life);
    bool lit = batch.blend != BLEND_ADDITIVE || pose.emission > 0.0;
    pose.shows = pose.shows && lit && life > 0.0;
}

// The block that holds the row must have been read.
Pose pose_of(int row) {
    Clocks clocks = row_clocks(row);
    Pose pose;
    pose.row = row;
    pose.shows = row_passes(row);
    pose.size = row_size(row);
    pose.step = clocks.step;
    pose.heading = vec2(1, 0);
    pose_place(pose);
    pose_color(pose, clocks.life);
    if (TURNS && clocks.angle != 0.0) {
        float angle = clocks.angle - TAU * round(clocks.angle / TAU); // where a sine is accurate
        pose.heading = vec2(cos(angle), sin(angle));
    }
    return pose;
}

// 1 or -1, for x and y.
vec2 row_mirror(int row) {
    vec2 mirror = item.mirror;
    for (int i = 0; RARE_COLUMNS && i < 2; i++) {
        uint source = block.sources[i == 0 ? COLUMN_MIRROR_X : COLUMN_MIRROR_Y];
        if (source_exists(source))
            mirror[i] = read_float(source, row, 0) != 0.0 ? -1.0 : 1.0;
    }
    return mirror;
}

vec3 turn_to_view(FacingRecord facing, vec3 own) {
    return vec3(dot(facing.turn[0], own), dot(facing.turn[1], own), dot(facing.turn[2], own));
}

// `direction` times `length`, in view space.
vec3 row_way(FacingRecord facing, int row) {
    uint source = block.sources[COLUMN_DIRECTION];
    vec3 way = facing.direction;
    for (int i = 0; RARE_COLUMNS && i < 3; i++)
        if (source_exists(source))
            way[i] = read_float(source, 3 * row + i, facing.way_shift) * facing.way_factor;
    return turn_to_view(facing, way) * vec3(1, facing.y_scale, 1);
}

// The row's own X, Y and Z, of unit length. A quaternion that is 0 or not finite turns nothing.
mat3 row_axes(FacingRecord facing, int row) {
    uint source = block.sources[COLUMN_ORIENTATION];
    vec4 turn = facing.orientation;
    if (RARE_COLUMNS && source_exists(source)) {
        for (int i = 0; i < 4; i++)
            turn[i] = read_float(source, 4 * row + i, 0);
        float extent = dot(abs(turn), vec4(1));
        turn = extent > 0.0 && is_finite(extent) ? normalize(turn / extent) : vec4(0, 0, 0, 1);
    }
    mat3 axes = mat3(1);
    for (int i = 0; i < 3; i++) {
        vec3 twist = 2.0 * cross(turn.xyz, axes[i]);
        axes[i] = turn_to_view(facing, axes[i] + turn.w * twist + cross(turn.xyz, twist));
    }
    return axes;
}
