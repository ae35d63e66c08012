// GLSL port of kernel_splat_setup.c: puts each sprite of a density pass in its level, by
// splat_formula.h.
#define PASSED flat out
#include "visible_count.glsl"
#include "sprite_pose.glsl"
#include "splat.glsl"

uniform vec4 levels[FIELD_LEVELS]; // where each lies in the image: left, top, width and height
uniform float image_width, image_height;
// See Scaling in renderer/gl/density_accumulate.c.
uniform uvec4 shared_numbers[1]; // the style's weight, and the values' origin
uniform int weight_shift, light_shift, value_shift;
uniform float lightest;
uniform bool categorical;

// False if the row is left out.
bool find_load(int row, uvec4 color) {
    uvec2 weight = read_double(block.sources[COLUMN_WEIGHT], row, shared_numbers[0].xy);
    uvec2 value = read_double(block.sources[COLUMN_VALUE], row, shared_numbers[0].zw);
    Wide from_origin = wide_difference(wide(value), wide(shared_numbers[0].zw));
    vec2 load = vec2(1, wide_floats(from_origin, value_shift).x);
    float scaled = float_of_double(weight, weight_shift);
    if (categorical) {
        splat_load = scaled * vec4(1, color.rgb);
        return double_is_finite(weight) && color.a > 0u;
    }
    splat_load = abs(scaled) >= lightest
                     ? vec4(load * scaled, 0, 0)
                     : vec4(0, 0, load * float_of_double(weight, weight_shift + light_shift));
    return double_is_finite(weight) && double_is_finite(value);
}

void main() {
    read_batch();
    int corner = POINTS ? 0 : gl_VertexID & 3;
    int turn = POINTS ? gl_VertexID : gl_InstanceID * batch.instance_size + (gl_VertexID >> 2);
    int row = read_sprite(find_sprite(min(turn, batch.sprite_count - 1)));
    Pose pose = pose_of(row);
    Splat splat = splat_make(spreading, pose.position.x, pose.position.y, pose.position.z,
                             pose.size.x, pose.size.y, pose.heading.x, pose.heading.y);
    vec4 level = levels[int(splat.level)];
    vec4 box = clamp(vec4(splat.left, splat.top, splat.right + 1.0, splat.bottom + 1.0), vec4(0),
                     level.zwzw);
    bool shows = find_load(row, pose.color) && pose.shows && splat.shows &&
                 turn < batch.sprite_count && is_finite(splat.x + splat.y + splat.a + splat.b);
    count_visible(int(shows && corner == 0));

    if (!POINTS && shows && splat.rough)
        splat_load /= splat_sum(spreading, splat, int(splat.right - splat.left) + 1,
                                int(splat.bottom - splat.top) + 1);
    else if (!splat.point)
        splat_load /= splat_integral(spreading, splat);
    splat_center = level.xy + vec2(splat.x, splat.y);
    splat_sides = splat.point ? vec2(0) : vec2(splat.a, splat.b);
    splat_turn = vec2(splat.cosine, splat.sine);

    vec2 at = POINTS ? splat_center : level.xy + mix(box.xy, box.zw, bvec2(corner & 1, corner & 2));
    at = at / vec2(image_width, image_height) * 2.0 - 1.0;
    gl_Position = shows ? vec4(at, 0, 1) : vec4(2, 2, 2, 1);
    gl_PointSize = 1.0;
}
