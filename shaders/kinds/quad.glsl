// A disc, a square, a sphere's likeness, a glow or a frame of a texture. This is the twin of
// renderer/primitives/quad.
#include "texture_sampler.glsl"

// For a pixel d = (x, y, 1) from the origin, its own coordinates are (u.d, v.d) / w.d. They run
// from -1 at its left and top to 1.
PASSED vec2 quad_origin;
PASSED vec3 quad_u, quad_v, quad_w;
PASSED vec3 quad_depths; // the changes of z per u and per v, and the radius of a sphere
// Its texture's level, as find_level() gives it. A tilted quad has one for each pixel, and so level
// 0's size, the address of its frame and the last level, with the address of the levels apart.
PASSED ivec4 quad_level;
PASSED int quad_levels;

#ifdef MARKS
// Where it is on screen, in samples.
struct Placed {
    vec2 center, halves;
};

Placed place_flat(inout Mark mark, Pose pose) {
    float z = pose.position.z, zoom = pixels_per_unit(z), c = pose.heading.x, s = pose.heading.y;
    vec2 halves = pose.size.xy * 0.5 * (has(item.flags, FLAG_SIZE_PX) ? 1.0 : zoom);
    vec2 shift = item.shift * halves;
    vec2 turned_shift = vec2(shift.x * c + shift.y * s, shift.y * c - shift.x * s);
    vec2 center = pose.position.xy * zoom + batch.center + turned_shift;
    vec2 reach = abs(halves * c) + abs(halves.yx * s);
    float radius = max(halves.x, halves.y) / zoom;
    float nearest = SHADING && has(item.flags, FLAG_LIT) ? z - radius : z;
    vec2 first = center - reach, last = center + reach;
    bool seen = lens_sees_depth(batch_lens(), z);
    mark.outline = Outline(first.x, first.y, last.x, last.y, nearest, z, seen);
    quad_origin = center - SAMPLE_OFFSET;
    quad_u = vec3(vec2(c, -s) / halves.x, 0);
    quad_v = vec3(vec2(s, c) / halves.y, 0);
    quad_w = vec3(0, 0, 1);
    quad_depths = vec3(0, 0, radius);
    if (TURNS)
        mark.band = band_along(quad_origin, halves.x > halves.y ? vec2(c, -s) : vec2(s, c),
                               min(halves.x, halves.y));
    return Placed(center, halves);
}

// The directions of its right and top. One that follows its direction is stretched along that.
mat2x3 face(inout Pose pose) {
    FacingRecord facing = read_facing();
    if (FORMS && has(item.flags, FLAG_ORIENTED)) {
        mat3 axes = row_axes(facing, pose.row);
        return mat2x3(axes[0], axes[1] * facing.upright);
    }
    if (!has(item.flags, FLAG_POINTED))
        return mat2x3(facing.right, facing.up);
    vec3 way = row_way(facing, pose.row);
    float extent = dot(abs(way), vec3(1));
    vec3 up = normalize(way / extent);
    bool points = extent > 0.0 && is_finite(extent), end_on = !(length(up.xy) > 1e-6);
    pose.size.y = points ? pose.size.y + facing.stretch * dot(way, up) : 0.0;
    vec2 right = end_on ? vec2(1, 0) : normalize(vec2(-up.y, up.x)) * facing.upright;
    return mat2x3(vec3(right, 0), up * facing.upright);
}

// Outlines the corners center +- a +- b, which are homogeneous and about the view's centre.
void measure_corners(inout Mark mark, vec3 center, vec3 a, vec3 b) {
    int behind = 0;
    vec4 beyond = vec4(1);
    vec2 places[4], first = vec2(3e38), last = vec2(-3e38);
    for (int i = 0; i < 4; i++) {
        vec3 corner = center + ((i & 1) != 0 ? a : -a) + ((i & 2) != 0 ? b : -b);
        vec2 edge = batch.center * corner.z;
        places[i] = corner.xy / corner.z + batch.center;
        behind += int(corner.z <= 0.0);
        beyond *= vec4(lessThan(corner.xy, -edge), greaterThan(corner.xy, edge));
        first = min(first, places[i]);
        last = max(last, places[i]);
    }
    vec2 across = places[1] - places[0], down = places[2] - places[0];
    vec2 way = normalize(dot(across, across) > dot(down, down) ? across : down);
    vec2 middle = (places[0] + places[3]) / 2.0;
    float reach = 0.1;
    for (int i = 0; i < 4; i++)
        reach = max(reach, abs(dot(places[i] - middle, vec2(-way.y, way.x))));
    if (behind == 0 && last.x - first.x + last.y - first.y < 1e5)
        mark.band = band_along(middle - SAMPLE_OFFSET, way, reach);
    if (behind > 0) { // it runs past the eye, so it may reach any edge
        first = vec2(0);
        last = 2.0 * batch.center;
    }
    bool seen = beyond == vec4(0) && behind < 4;
    mark.outline = Outline(first.x, first.y, last.x, last.y, 0.0, 0.0, seen);
}

Placed place_tilted(inout Mark mark, inout Pose pose) {
    Lens lens = batch_lens();
    mat2x3 axes = face(pose);
    float per_pixel = lens_divisor(lens, pose.position.z) / lens.focal;
    float scale = has(item.flags, FLAG_SIZE_PX) ? per_pixel : 1.0;
    float c = pose.heading.x, s = pose.heading.y;
    vec2 halves = pose.size.xy * 0.5 * scale;
    vec3 a = (axes[0] * c + axes[1] * s) * halves.x;
    vec3 b = (axes[0] * s - axes[1] * c) * halves.y;
    vec3 center = pose.position + a * item.shift.x + b * item.shift.y;
    float z = center.z, radius = max(halves.x, halves.y);
    float lean = abs(a.z) + abs(b.z) + (has(item.flags, FLAG_LIT) ? radius : 0.0);
    quad_depths = vec3(a.z, b.z, radius);

    // To homogeneous pixels, scaled so that the products below neither overflow nor vanish.
    float w = 1.0 / lens_divisor(lens, abs(z) + radius);
    vec3 factors = vec3(lens.focal, lens.focal, lens.perspective) * w;
    a *= factors;
    b *= factors;
    center = vec3(center.xy * factors.xy, lens_divisor(lens, z) * w);
    float per_volume = 1.0 / dot(center, cross(a, b));
    quad_u = cross(b, center) * per_volume;
    quad_v = cross(center, a) * per_volume;
    quad_w = cross(a, b) * per_volume;
    quad_origin = batch.center - SAMPLE_OFFSET;
    measure_corners(mark, center, a, b);
    // The margin is for rounding, which a quad that faces the screen has none of.
    mark.outline.nearest = z - lean * 1.001;
    mark.outline.middle = z;
    mark.outline.shows = mark.outline.shows && scale > 0.0 && abs(z) < DEPTH_FAR;
    // A tilted sprite is tiny if it would be when facing the screen.
    vec2 seen = center.z > 0.0 ? halves * (factors.x / center.z) : vec2(1e30);
    return Placed(center.xy / center.z + batch.center, seen);
}

// Gives the colour what the frame's corner and, for a tiny sprite, its mean say.
void choose_texels(inout Mark mark, Pose pose, Placed placed, bool tiny) {
    int frame = pose.step;
    if (item.sequence >= 0)
        frame = int(sheet_word(item.sequence + pose.step) % uint(item.frame_count));
    vec2 ratios = vec2(item.frame_size) / (2.0 * placed.halves);
    float ratio = max(ratios.x, ratios.y);
    int texels = item.texels + frame * item.frame_texels;
    int level = level_for(item.last_level, ratio * ratio);
    quad_level = TILTS && has(item.flags, FLAG_TILTED)
                     ? ivec4(item.frame_size, texels, item.last_level)
                     : find_level(ivec2(item.levels, texels), item.frame_size, level, item.flags);
    if (has(item.flags, FLAG_CORNER))
        mark.color = color_product(mark.color, color_split(sheet_word(texels + TEXEL_CORNER)));
    if (!tiny)
        return;
    // A cut-out's mean is the next word.
    uvec4 mean = color_split(sheet_word(texels + TEXEL_MEAN + int(batch.blend == BLEND_OPAQUE)));
    if (has(item.flags, FLAG_WHITE))
        mean.rgb = uvec3(255);
    mark.color = color_product(mark.color, mean);
    mark.light *= float(int(mean.a)) / 255.0;
}

Mark quad_mark(Pose pose) {
    Mark mark = mark_of(pose);
    Placed placed;
    if (TILTS && has(item.flags, FLAG_TILTED))
        placed = place_tilted(mark, pose);
    else
        placed = place_flat(mark, pose);
    vec2 mirror = row_mirror(pose.row);
    quad_u *= mirror.x;
    quad_v *= mirror.y;
    quad_depths.xy *= mirror;
    bool sized = all(greaterThan(pose.size.xy, vec2(0)));
    bool finite = is_finite(pose.size.x + pose.size.y + pose.heading.x);
    mark.outline.shows = mark.outline.shows && sized && finite;

    bool glow = SHADING && has(item.flags, FLAG_SOFT) && has(item.flags, FLAG_ROUND);
    float tiny_side = TINY_SIDE * batch.supersample;
    if (glow && batch.blend == BLEND_ADDITIVE)
        tiny_side = max(tiny_side, TINY_GLOW_SIDE);
    bool tiny = max(placed.halves.x, placed.halves.y) < tiny_side / 2.0;
    quad_level = ivec4(0);
    quad_levels = item.levels;
    if (TEXTURES && has(item.flags, FLAG_TEXTURED))
        choose_texels(mark, pose, placed, tiny);
    float fullness = glow ? PI / 20.0 : has(item.flags, FLAG_ROUND) ? PI / 4.0 : 1.0;
    float area = placed.halves.x * placed.halves.y * (4.0 * fullness);
    if (tiny)
        shrink_to_pixel(mark, placed.center, area / (batch.supersample * batch.supersample));
    return mark;
}
#endif

// Finds a pixel in the quad's rectangle, with its depth. Returns its u, v and w.
vec3 quad_locate(vec2 pixel, inout Paint paint) {
    vec2 d = pixel - quad_origin;
    vec2 uv = d * vec2(quad_u.x, quad_v.y);
    if (TURNS || TILTS) // else these are 0, and leaving them out saves passing them
        uv += d.yx * vec2(quad_u.y, quad_v.x);
    float w = 1.0;
    if (TILTS) {
        w = dot(d, quad_w.xy) + quad_w.z;
        uv = (uv + vec2(quad_u.z, quad_v.z)) / w;
        paint.z += dot(uv, quad_depths.xy);
    }
    paint.found = w > 0.0 && all(lessThan(abs(uv), vec2(1)));
    return vec3(uv, w);
}

ivec4 tilted_level(vec3 place) {
    vec2 texels = 0.5 * vec2(quad_level.xy) / place.z;
    vec2 du = (quad_u.xy - place.x * quad_w.xy) * texels.x;
    vec2 dv = (quad_v.xy - place.y * quad_w.xy) * texels.y;
    vec2 ratios = du * du + dv * dv;
    int level = level_for(quad_level.w, max(ratios.x, ratios.y));
    return find_level(ivec2(quad_levels, quad_level.z), quad_level.xy, level, mark_flags);
}

void quad_paint(vec2 pixel, inout Paint paint) {
    vec3 place = quad_locate(pixel, paint);
    float rest = 1.0 - dot(place.xy, place.xy);
    paint.found = paint.found && (rest > 0.0 || !has(mark_flags, FLAG_ROUND));
#ifdef DISCARDS // which spares the rest
    if (!paint.found)
        discard;
#endif
    paint.cover = (rest * rest) * (rest * rest);
    if (SHADING && has(mark_flags, FLAG_LIT)) {
        float height = sqrt(max(rest, 0.0));
        paint.z -= height * quad_depths.z;
        paint.normal = triple_of(place.x, place.y, -height);
    }
    if (TEXTURES && has(mark_flags, FLAG_TEXTURED)) {
        ivec4 level = TILTS && has(mark_flags, FLAG_TILTED) ? tilted_level(place) : quad_level;
        paint.texel = read_level(level, place.xy, mark_flags);
    }
}
