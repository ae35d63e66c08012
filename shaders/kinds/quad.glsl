// A disc, a square, a sphere's impostor, a glow or a frame of a texture, by quad_formula.h.
#include "renderer/primitives/quad/quad_formula.h"
#include "texture_sampler.glsl"
#if WITH_VALUE_TEXTURES
#include "value_sampler.glsl"
#endif

// Its QuadMap, and that map's origin. Vectors let a variant drop the parts that it does not read.
PASSED vec2 quad_origin;
PASSED vec3 quad_u, quad_v, quad_w;
PASSED vec3 quad_depths; // the changes of z per u and per v, and the radius of a sphere
// Its texture's level, as find_level() gives it. A tilted quad has one for each pixel, and so level
// 0's size, the address of its frame and the last level, with the address of the levels apart.
PASSED ivec4 quad_level;
PASSED int quad_levels;
#if WITH_VALUE_TEXTURES
PASSED int quad_value_scale;
#endif

#ifdef SETUP_STAGE
QuadStyle quad_style() {
    bool rounded = has(item.flags, FLAG_ROUND);
    bool glow = SHADING && rounded && has(item.flags, FLAG_SOFT);
    return QuadStyle(item.shift.x, item.shift.y,
                     quad_tiny_half(batch.supersample, glow && batch.blend == BLEND_ADDITIVE),
                     quad_fullness(!rounded, glow), has(item.flags, FLAG_SIZE_PX),
                     SHADING && has(item.flags, FLAG_LIT), has(item.flags, FLAG_CASTS));
}

QuadPose quad_pose(Pose pose) {
    return QuadPose(pose.position, pose.size.x * 0.5, pose.size.y * 0.5, pose.heading.x,
                    pose.heading.y);
}

ScreenQuad place_flat(inout PrimitiveSetup setup, Pose pose, vec2 mirror) {
    ScreenQuad quad = flat_quad(batch_proj(), quad_style(), quad_pose(pose), true);
    QuadMap map = flat_quad_map(quad.half_width * mirror.x, quad.half_height * mirror.y,
                                pose.heading.x, pose.heading.y, pose.position.z);
    quad_origin = vec2(quad.x, quad.y) - SAMPLE_OFFSET;
    quad_u = map.u;
    quad_v = map.v;
    quad_w = map.w;
    quad_depths = vec3(0, 0, max(quad.half_width, quad.half_height) / pixels_per_unit(map.z[0]));
    if (TURNS)
        setup.band = flat_quad_band(map, quad_origin.x, quad_origin.y);
    return quad;
}

// GLSL port of pose_billboard_axes(): its right and top, and its stretched height.
mat2x3 face(inout Pose pose) {
    FacingRecord facing = read_FacingRecord(item.facing);
    if (RARE_COLUMNS && has(item.flags, FLAG_ORIENTED)) {
        mat3 axes = row_axes(facing, pose.row);
        return mat2x3(axes[0], axes[1] * facing.upright);
    }
    if (!has(item.flags, FLAG_POINTED))
        return mat2x3(facing.right, facing.up);
    vec3 way = row_way(facing, pose.row);
    float extent = dot(abs(way), vec3(1));
    vec3 up = normalize(way / extent);
    bool points = extent > 0.0 && is_finite(extent);
    float unstretched = facing.y_scale == 1.0 ? 1.0 : length(up / vec3(1, facing.y_scale, 1));
    pose.size.y = points ? pose.size.y + facing.stretch * dot(way, up) * unstretched : 0.0;
    BillboardRight right = billboard_right(up.x, up.y, facing.upright);
    return mat2x3(vec3(right.x, right.y, 0), up * facing.upright);
}

ScreenQuad place_tilted(inout PrimitiveSetup setup, Pose pose, vec2 mirror) {
    mat2x3 axes = face(pose);
    TiltedQuad quad = tilted_quad(batch_proj(), quad_style(), quad_pose(pose), axes[0], axes[1],
                                  mirror.x, mirror.y);
    quad_origin = batch.center - SAMPLE_OFFSET;
    quad_u = quad.u;
    quad_v = quad.v;
    quad_w = quad.w;
    quad_depths = vec3(quad.z.yz, quad.radius);
    setup.band = quad.band;
    return quad.screen;
}

// What the frame at `texels` has at its top left, or with `mean` over all of it.
uvec4 frame_color(int texels, bool mean) {
#if WITH_VALUE_TEXTURES
    if (item.value_scale >= 0) {
        int number = mean ? item.last_level : 0;
        ivec4 level = find_level(ivec2(item.levels, texels), item.frame_size, number);
        uvec4 color = read_values(item.value_scale, level, -1.0, -1.0, 0u);
        return uvec4(color.rgb, mean ? color.a : 255u);
    }
#endif
    // A cut-out's mean is the next word.
    int word = mean ? TEXEL_MEAN + int(batch.blend == BLEND_OPAQUE) : TEXEL_CORNER;
    return color_split(asset_word(texels + word));
}

// GLSL port of choose_texels() in kernel_setup.c: the mip level, and the tint by the frame's corner
// and, for a tiny sprite, by its mean.
void choose_texels(inout PrimitiveSetup setup, Pose pose, ScreenQuad quad, bool tiny) {
    int frame = pose.step;
    if (item.sequence >= 0)
        frame = int(asset_word(item.sequence + pose.step) % uint(item.frame_count));
    float ratio = flat_minification(quad, float(item.frame_size.x), float(item.frame_size.y));
    int texels = item.texels + frame * item.frame_texels;
    int level = mip_level_for(ratio, item.last_level);
    quad_level = TILTS && has(item.flags, FLAG_TILTED)
                     ? ivec4(item.frame_size, texels, item.last_level)
                     : find_level(ivec2(item.levels, texels), item.frame_size, level);
    if (has(item.flags, FLAG_CORNER))
        setup.color = color_product(setup.color, frame_color(texels, false));
    if (!tiny)
        return;
    uvec4 mean = frame_color(texels, true);
    if (has(item.flags, FLAG_WHITE))
        mean.rgb = uvec3(255);
    setup.color = color_product(setup.color, mean);
    setup.emission *= float(int(mean.a)) / 255.0;
}

PrimitiveSetup quad_setup(Pose pose) {
    PrimitiveSetup setup = setup_of(pose);
    // A sphere's light stays where it is.
    vec2 mirror = has(item.flags, FLAG_LIT) ? vec2(1.0) : row_mirror(pose.row);
    ScreenQuad quad;
    if (TILTS && has(item.flags, FLAG_TILTED))
        quad = place_tilted(setup, pose, mirror);
    else
        quad = place_flat(setup, pose, mirror);
    setup.bounds = quad.bounds;
    setup.bounds.shows = setup.bounds.shows && is_finite(pose.heading.x);
    bool tiny = quad_is_tiny(quad_style(), quad);
    quad_level = ivec4(0);
    quad_levels = item.levels;
#if WITH_VALUE_TEXTURES
    quad_value_scale = item.value_scale;
#endif
    if (TEXTURES && has(item.flags, FLAG_TEXTURED))
        choose_texels(setup, pose, quad, tiny);
    if (tiny)
        shrink_to_pixel(setup, vec2(quad.x, quad.y), quad_area(batch_proj(), quad_style(), quad));
    return setup;
}
#endif

QuadMap quad_map() {
    return QuadMap(quad_u, quad_v, quad_w, vec3(setup_z, quad_depths.xy), quad_depths.z);
}

// Finds a pixel in the quad's rectangle, with its depth.
QuadPoint quad_locate(vec2 pixel, inout Material material) {
    vec2 away = pixel - quad_origin;
    QuadPoint point = quad_point(quad_map(), away.x, away.y, TURNS, TILTS);
    material.found = point.inside;
    material.z = point.z;
    return point;
}

ivec4 tilted_level(QuadPoint point) {
    float ratio = tilted_minification(quad_map(), point, float(quad_level.x), float(quad_level.y));
    int level = mip_level_for(ratio, quad_level.w);
    return find_level(ivec2(quad_levels, quad_level.z), quad_level.xy, level);
}

void quad_shade(vec2 pixel, inout Material material) {
    QuadPoint point = quad_locate(pixel, material);
    material.found = material.found && (point.rest > 0.0 || !has(setup_flags, FLAG_ROUND));
#ifdef DISCARDS // which spares the rest
    if (!material.found)
        discard;
#endif
    material.coverage = glow_coverage(point);
    if (SHADING && has(setup_flags, FLAG_LIT)) {
        material.normal = impostor_normal(point);
        material.lift = IMPOSTOR_SHEAR * quad_depths.z * batch.perspective;
        material.z += material.normal.z * quad_depths.z;
    }
    if (TEXTURES && has(setup_flags, FLAG_TEXTURED)) {
        ivec4 level = TILTS && has(setup_flags, FLAG_TILTED) ? tilted_level(point) : quad_level;
#if WITH_VALUE_TEXTURES
        if (quad_value_scale >= 0) {
            uvec4 color = read_values(quad_value_scale, level, point.u, point.v, setup_flags);
            uvec3 straight = has(setup_flags, FLAG_WHITE) ? uvec3(255) : color.rgb;
            material.texel = color_product(uvec4(straight, 255), color.aaaa);
            return;
        }
#endif
        material.texel = read_level(level, point.u, point.v, setup_flags);
    }
}
