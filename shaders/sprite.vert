// Gives each sprite a point or a quad that holds its pixels. The fragment stage finds its edges.

// This keeps compilers from regrouping the sums in pose_place(), whose order is their precision.
invariant gl_Position;

// Clipping moves the edges of a quad whose corners lie much further out than this many pixels.
const float LARGEST_TURNED = 8192.0;

// The box of its pixels, or a flat quad's own outline where that is less.
vec2 corner_of(Quad quad, int corner) {
    bvec2 far = bvec2(corner & 1, corner & 2);
    vec2 box = quad.extent.zw - quad.extent.xy, grown = quad.sides + 1.0;
    if (!EXTRAS || has(quad.flags, TILTED) || is_tiny(quad) || grown.x * grown.y >= box.x * box.y ||
        grown.x + grown.y > LARGEST_TURNED)
        return mix(quad.extent.xy, quad.extent.zw, far);
    vec2 reach = (vec2(far) - 0.5) * grown;
    return quad.center + reach.x * quad.across + reach.y * vec2(-quad.across.y, quad.across.x);
}

void main() {
    int sprite = POINTS ? gl_VertexID : gl_VertexID >> 2;
    Span span = span_of(sprite);
    Quad quad;
    bool shows = quad_make(quad, span, pose_of(span, sprite));

    // The box is already cut to the frame, so no point is lost for having its centre outside.
    vec2 at = POINTS ? (quad.extent.xy + quad.extent.zw) / 2.0 : corner_of(quad, gl_VertexID & 3);
    gl_Position = shows ? vec4(at / view_center - 1.0, 0, 1) : vec4(2, 2, 2, 1);
    vec2 box = quad.extent.zw - quad.extent.xy;
    gl_PointSize = POINTS && shows ? max(box.x, box.y) : 1.0;

    uvec4 tint = opaque ? quad.color : color_product(quad.color, uvec4(quad.color.aaa, 255));
    quad_tint = tint.r | tint.g << 8 | tint.b << 16 | tint.a << 24;
    quad_origin = quad.origin;
    quad_u = quad.u;
    quad_v = quad.v;
    quad_w = quad.w;
    quad_z = quad.z;
    quad_radius = quad.radius;
    quad_flags = quad.flags;
    quad_sheet = ivec2(span.sheet, quad.frame_address);
    quad_levels = ivec4(span.levels, quad.level);
}
