// A face, or a triangle of a mesh, by the formulas that kernel_triangle.c uses. Posing is the GLSL
// port of vertices.c, kernel_faces.c and kernel_mesh.c.
#define WITH_TRIANGLES
#include "renderer/primitives/ellipsoid/ball_formula.h"
#include "renderer/primitives/triangle/shading_formula.h"

PASSED vec4 triangle_a, triangle_b, triangle_c; // each a corner, and its number
PASSED vec3 triangle_normal_a, triangle_normal_b, triangle_normal_c;
PASSED ivec4 triangle_colors; // of the corners, and then the address of the TrianglesRecord

#ifdef SETUP_STAGE
// Of the triangle that was last posed.
TrianglesRecord posed;
vec3 posed_corners[3], posed_normals[3], posed_numbers;
uvec4 posed_colors[3];
float posed_hidden_side, posed_tiny_area;

// As face_numbers().
float row_number(int row) {
    uvec2 value = read_double(block.sources[COLUMN_VALUE], row, uvec2(0));
    float number = posed.face_colors == FACES_LOG ? float_of_double(value, posed.log_shift)
                                                  : ramp_place(value);
    return double_is_nan(value) ? uintBitsToFloat(0x7fc00000u) : clamp(number, -1e30, 1e30);
}

void add_face_corner(int corner, Pose pose, int row, uvec4 face_color) {
    posed_corners[corner] = pose.position;
    posed_colors[corner] = color_product(pose.color, face_color);
    if (VALUES && posed.face_colors >= FACES_LINEAR)
        posed_numbers[corner] = row_number(pose.row);
    for (int i = 0; i < 3 * posed.smooth_normals; i++)
        posed_normals[corner][i] = uintBitsToFloat(read_word(posed.normals, 3 * row + i));
}

vec3 mesh_vector(int triangle, int first) {
    ivec3 at = posed.corners + triangle + (first + ivec3(0, 1, 2)) * posed.stride;
    return uintBitsToFloat(uvec3(asset_word(at.x), asset_word(at.y), asset_word(at.z)));
}

void place_mesh_triangle(inout Pose pose, int triangle) {
    float zoom = pixels_per_unit(pose.position.z);
    vec3 scales = pose.size;
    if (has(item.flags, FLAG_SIZE_PX))
        scales *= pixel_scale(batch_proj(), pose.position) / zoom;
    float radius = float3_greatest(scales) * posed.radius;
    bool tiny = ball_is_tiny(batch_proj(), radius, zoom);
    mat3 axes = row_axes(read_FacingRecord(item.facing), pose.row) * posed.sense;
    Instance row = Instance(pose.position, Triangle(axes[0], axes[1], axes[2]), scales);
    for (int corner = 0; corner < 3; corner++) {
        posed_corners[corner] = instance_point(row, mesh_vector(triangle, 3 * corner));
        posed_colors[corner] = pose.color;
        if (posed.smooth_normals != 0)
            posed_normals[corner] = instance_normal(row, mesh_vector(triangle, 9 + 3 * corner));
    }
    posed_hidden_side = instance_hidden_side(batch_proj(), row, radius, posed.winding);
    posed_tiny_area = tiny ? ball_area(batch_proj(), radius, zoom) + 1e-30 : 0.0;
    pose.shows = pose.shows && all(greaterThan(scales, vec3(0))) && !(tiny && triangle > 0);
}

// The span must have been read. A face's pose has the colour of its most opaque corner.
Pose pose_triangle(int element) {
    posed = read_TrianglesRecord(item.triangles);
    posed_numbers = vec3(0);
    posed_hidden_side = posed_tiny_area = 0.0;
    bool is_face = item.part == PART_FACES;
    int number = span.first + element;
    int address = is_face ? posed.corners + number / BLOCK_ROWS * TEXELS_ElementsRecord : 0;
    ElementsRecord chunk = read_ElementsRecord(address);
    uvec4 face_color = uvec4(255);
    if (VALUES && is_face && source_exists(chunk.values))
        face_color = color_split(value_color(chunk.values, element));
    if (is_face)
        span.planes = 0u; // they cut its pixels
    Pose pose;
    bool shows = true;
    float emission = 0.0;
    // As a loop, the corners share one copy of the code.
    for (int corner = 0; corner < (is_face ? 3 : 1); corner++) {
        int row = is_face ? int(read_word(chunk.corners, 3 * element + corner))
                          : number / posed.per_row;
        if (is_face)
            read_block(span.block + row / BLOCK_ROWS * posed.block_texels);
        pose = pose_of(row % BLOCK_ROWS);
        shows = shows && pose.shows;
        emission = max(emission, pose.emission);
        posed_normals[corner] = vec3(0);
        if (is_face)
            add_face_corner(corner, pose, row, face_color);
    }
    pose.shows = shows;
    pose.emission = emission;
    if (!is_face)
        place_mesh_triangle(pose, number % posed.per_row);
    pose.color = posed_colors[0];
    pose.color.a = max(pose.color.a, max(posed_colors[1].a, posed_colors[2].a));
    return pose;
}

PrimitiveSetup triangle_setup(Pose pose) {
    Projection proj = batch_proj();
    Triangle corners = Triangle(posed_corners[0], posed_corners[1], posed_corners[2]);
    ScreenTriangle screen = triangle_project(proj, corners);
    PrimitiveSetup setup = setup_of(pose);
    setup.bounds = triangle_bounds(proj, corners, screen, posed.edge_reach);
    if (!screen.ahead)
        setup.bounds =
            triangle_bounds_past_eye(proj, corners, screen, posed.edge_reach, setup.bounds);
    bool hidden = triangle_facing(proj, corners) * posed_hidden_side > 0.0;
    setup.bounds.shows = setup.bounds.shows && !hidden;
    setup.band = triangle_band(screen, posed.edge_reach);

    Float3 facet = triangle_normal(proj, corners);
    Triangle normals = Triangle(facet, facet, facet);
    if (posed.smooth_normals != 0)
        normals =
            corner_normals(Triangle(posed_normals[0], posed_normals[1], posed_normals[2]), facet);
    triangle_a = vec4(corners.a, posed_numbers.x);
    triangle_b = vec4(corners.b, posed_numbers.y);
    triangle_c = vec4(corners.c, posed_numbers.z);
    triangle_normal_a = normals.a;
    triangle_normal_b = normals.b;
    triangle_normal_c = normals.c;
    triangle_colors = ivec4(color_join(posed_colors[0]), color_join(posed_colors[1]),
                            color_join(posed_colors[2]), item.triangles);
    if (posed_tiny_area > 0.0) {
        setup.bounds.middle = pose.position.z;
        setup.bounds.shows = depth_in_range(proj, pose.position.z);
        vec2 place = pose.position.xy * pixels_per_unit(pose.position.z) + batch.center;
        shrink_to_pixel(setup, place, posed_tiny_area);
    }
    return setup;
}
#endif

uvec4 triangle_color(TrianglesRecord triangles, Triangle corners, Float3 weights) {
    if (triangles.face_colors == FACES_NEAREST)
        weights = nearest_corner(corners, weights);
    ivec4 own = triangle_colors;
    uvec4 color;
    for (int i = 0; i < 4; i++)
        color[i] = uint(channel_mix(own.x, own.y, own.z, 8 * i, weights));
    if (!VALUES || triangles.face_colors < FACES_LINEAR)
        return color;
    float place = corner_mix(vec3(triangle_a.w, triangle_b.w, triangle_c.w), weights);
    if (triangles.face_colors == FACES_LOG)
        place = log_place(place, triangles.log_factor, triangles.log_offset);
    int index = place_index(place, triangles.color_count), extreme = index - triangles.color_count;
    uint mapped = extreme < 0 ? asset_word(triangles.colors + index) : triangles.extremes[extreme];
    return color_product(color_split(mapped), color);
}

// An edge is not lit, and is as opaque as its face.
void shade_edge(inout Material material, uint edge) {
    Lighting light = batch_lighting(setup_gloss);
    uvec4 face = color_product(material.color,
                               uvec4(unit_to_byte(light_diffuse(light, material.normal))));
    face = min(face + unit_to_byte(light_specular(light, material.normal)), 255u);
    for (int i = 0; i < 3; i++)
        material.color[i] = uint(channel_over(int(edge), int(color_join(face)), 8 * i));
    material.lit = false;
}

void triangle_shade(vec2 pixel, inout Material material) {
    Projection proj = batch_proj();
    TrianglesRecord triangles = read_TrianglesRecord(triangle_colors.w);
    Triangle corners = Triangle(triangle_a.xyz, triangle_b.xyz, triangle_c.xyz);
    TriangleTest test = triangle_test(proj, corners);
    Coverage coverage = triangle_coverage(proj, test, pixel.x, pixel.y);
    bool on_edge = triangles.edge_reach > 0.0 &&
                   triangle_on_edge(proj, test, coverage, triangles.edge_reach);
    Float3 weights = triangle_weights(coverage.areas);
    material.z = triangle_depth(proj, corners, weights, batch.blend == BLEND_OPAQUE);
    material.found = (coverage.inside || on_edge) && depth_in_range(proj, material.z);
    // The planes follow the record.
    for (int i = 0; i < (CLIPS ? triangles.plane_count : 0); i++) {
        vec4 plane =
            uintBitsToFloat(texelFetch(table, triangle_colors.w + TEXELS_TrianglesRecord + i));
        material.found =
            material.found && plane_keeps(plane.xyz, plane.w, triangle_mix(corners, weights));
    }
    material.color = triangle_color(triangles, corners, weights);
    material.found =
        material.found && int(material.color.a) >= least_alpha(batch.blend == BLEND_OPAQUE);
    Triangle normals = Triangle(triangle_normal_a, triangle_normal_b, triangle_normal_c);
    material.normal = float3_unit(triangle_mix(normals, weights), normals.a);
    if (on_edge)
        shade_edge(material, triangles.edge_color);
}
