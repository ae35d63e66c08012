// One sprite's footprint on the screen. This is the twin of renderer/primitives/quad/quad.c.

struct Quad {
    vec2 origin;
    vec3 u, v, w, z;
    float radius;
    uvec4 color;
    uint flags;
    int frame_address, level;
    vec2 center, sides; // in pixels
    vec2 across;        // the direction of a flat quad's u
    vec4 extent;        // left, top, right and bottom
};

// By its bits, since a compiler may assume that there is no NaN.
bool is_finite(float value) {
    return (floatBitsToUint(value) & 0x7f800000u) != 0x7f800000u;
}

float pixels_per_unit(float depth) {
    return orthographic ? view_focal : view_focal / depth;
}

bool make_flat(inout Quad quad, Span span, Pose pose, float c, float s) {
    float z = pose.position.z, zoom = pixels_per_unit(z);
    vec2 halves = pose.size / 2.0 * (has(span.flags, SIZE_PX) ? 1.0 : zoom);
    vec2 shift = span.shift * halves;
    vec2 reach = abs(halves * c) + abs(halves.yx * s);
    quad.center = pose.position.xy * zoom + view_center +
                  vec2(shift.x * c + shift.y * s, shift.y * c - shift.x * s);
    quad.extent = vec4(quad.center - reach, quad.center + reach);
    quad.sides = 2.0 * halves;
    quad.origin = quad.center - SAMPLE_OFFSET;
    quad.u = vec3(vec2(c, -s) / halves.x, 0);
    quad.v = vec3(vec2(s, c) / halves.y, 0);
    quad.w = vec3(0, 0, 1);
    quad.z = vec3(z, 0, 0);
    quad.radius = max(halves.x, halves.y) / zoom;
    return z > (orthographic ? -DEPTH_FAR : DEPTH_NEAR) && z < DEPTH_FAR;
}

bool measure_corners(vec3 center, vec3 a, vec3 b, out vec4 extent) {
    int behind = 0;
    vec4 outside = vec4(1);
    extent = vec4(3e38, 3e38, -3e38, -3e38);
    for (int i = 0; i < 4; i++) {
        vec3 corner = center + ((i & 1) != 0 ? a : -a) + ((i & 2) != 0 ? b : -b);
        vec2 at = corner.xy / corner.z + view_center, edge = view_center * corner.z;
        behind += int(corner.z <= 0.0);
        outside *= vec4(lessThan(corner.xy, -edge), greaterThan(corner.xy, edge));
        extent = vec4(min(extent.xy, at), max(extent.zw, at));
    }
    if (behind > 0) // it runs past the eye, so it may reach any edge
        extent = vec4(0, 0, 2.0 * view_center);
    return outside == vec4(0) && behind < 4;
}

bool make_tilted(inout Quad quad, Span span, Pose pose, float c, float s) {
    float scale = has(span.flags, SIZE_PX) ? 1.0 / pixels_per_unit(pose.position.z) : 1.0;
    vec2 halves = pose.size / 2.0;
    vec3 a = (span.right * c + span.up * s) * halves.x * scale;
    vec3 b = (span.right * s - span.up * c) * halves.y * scale;
    vec3 center = pose.position + a * span.shift.x + b * span.shift.y;
    quad.z = vec3(center.z, a.z, b.z);
    quad.radius = max(halves.x, halves.y) * scale;
    float w = orthographic ? 1.0 : 1.0 / (abs(center.z) + quad.radius);
    vec3 project = vec3(vec2(view_focal * w), orthographic ? 0.0 : w);
    a *= project;
    b *= project;
    center = center * project + vec3(0, 0, orthographic);

    float inverse = 1.0 / dot(center, cross(a, b));
    quad.u = cross(b, center) * inverse;
    quad.v = cross(center, a) * inverse;
    quad.w = cross(a, b) * inverse;
    quad.origin = view_center - SAMPLE_OFFSET;
    quad.center = center.xy / center.z + view_center;
    quad.sides = center.z > 0.0 ? pose.size * scale * (project.x / center.z) : vec2(1e30);
    return measure_corners(center, a, b, quad.extent) && scale > 0.0 &&
           abs(quad.z.x) < DEPTH_FAR && is_finite(inverse);
}

// It becomes a plain square that covers every pixel which it is given.
void make_tiny(inout Quad quad) {
    vec2 corner = floor((quad.center + SAMPLE_BIAS) / supersample) * supersample;
    quad.extent = vec4(corner, corner + supersample);
    quad.u = quad.v = vec3(0);
    quad.w = vec3(0, 0, 1);
    if (TEXTURES && has(quad.flags, TEXTURED)) {
        uvec4 mean = color_split(sheet_word(quad.frame_address + TEXEL_MEAN));
        if (has(quad.flags, WHITE))
            mean.rgb = uvec3(255);
        if (opaque && mean.a > 0u)
            mean.a = 255u;
        quad.color = color_product(quad.color, mean);
    }
    quad.flags &= ~(ROUND | SPHERE | GLOW | TEXTURED);
}

// Narrows the extent to the edges of the pixels whose sample points lie in it.
bool set_pixels(inout vec4 extent) {
    vec2 size = 2.0 * view_center;
    bool meets = all(lessThan(extent.xy, size)) && all(greaterThan(extent.zw, vec2(0)));
    extent = floor(clamp(extent, vec4(0), size.xyxy) + (1.0 - SAMPLE_OFFSET));
    return meets && all(lessThan(extent.xy, extent.zw));
}

bool is_tiny(Quad quad) {
    return max(quad.sides.x, quad.sides.y) < TINY_SIDE * supersample;
}

// False if the sprite cannot show.
bool quad_make(out Quad quad, Span span, Pose pose) {
    bool shows = all(greaterThan(pose.size, vec2(0))) &&
                 is_finite(dot(pose.position, vec3(1)) + pose.size.x + pose.size.y + pose.angle);
    float c = pose.angle == 0.0 ? 1.0 : cos(pose.angle);
    float s = pose.angle == 0.0 ? 0.0 : sin(pose.angle);
    quad = Quad(vec2(0), vec3(0), vec3(0), vec3(0), vec3(0), 0.0, pose.color, span.flags,
                span.sheet + HEADER_WORDS + pose.frame * span.frame_texels, 0, vec2(0), vec2(0),
                vec2(c, -s), vec4(0));
    if (TILTS && has(span.flags, TILTED))
        shows = make_tilted(quad, span, pose, c, s) && shows;
    else
        shows = make_flat(quad, span, pose, c, s) && shows;
    if (TEXTURES && has(span.flags, TEXTURED)) {
        vec2 ratios = vec2(span.levels.xy) / quad.sides;
        float ratio = max(ratios.x, ratios.y);
        quad.level = level_for(span.levels.z, ratio * ratio);
        if (has(span.flags, CORNER))
            quad.color = color_product(quad.color,
                                       color_split(sheet_word(quad.frame_address + TEXEL_CORNER)));
    }
    if (is_tiny(quad))
        make_tiny(quad);
    return set_pixels(quad.extent) && shows && quad.color.a >= (opaque ? 128u : 1u);
}
