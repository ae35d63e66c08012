// One sprite as the view sees it, from its record and its span's parameters. This is the twin of
// renderer/frame/pose.h. The layouts are in renderer/gl/records.h and renderer/gl/parameters.h.

const int PARAMETER_TEXELS = 12;
const float TAU = 6.283185307;

uniform usamplerBuffer records;
uniform usamplerBuffer table;
uniform uvec4 own_parameters[PARAMETER_TEXELS];

struct Span {
    int first, address;
    uint flags, tint;
    vec4 matrix[3]; // rows, each with its offset
    vec3 pivot, pivot_low;
    float travel, seconds;
    vec2 size, shift;
    vec3 right, up;
    float angle;
    int step, steps, sequence;
    uint fraction;
    int sheet, frame_texels, frame_count, lows;
    ivec3 levels;
};

struct Pose {
    vec3 position;
    vec2 size;
    uvec4 color;
    float angle;
    int frame;
};

// The last span that starts at or before a sprite.
int find_span(int sprite) {
    int low = 0;
    for (int count = span_count; count > 1; count -= count >> 1) {
        int middle = low + (count >> 1);
        if (int(texelFetch(table, middle * PARAMETER_TEXELS).x) <= sprite)
            low = middle;
    }
    return low;
}

Span span_of(int sprite) {
    int start = TABLE ? find_span(sprite) * PARAMETER_TEXELS : 0;
#define WORDS(i) (TABLE ? texelFetch(table, start + i) : own_parameters[i])
#define FLOATS(i) uintBitsToFloat(WORDS(i))
    uvec4 head = WORDS(0), book = WORDS(9);
    vec4 pivot = FLOATS(4), form = FLOATS(5), low = FLOATS(6), right = FLOATS(7), up = FLOATS(8);
    ivec4 sheet = ivec4(WORDS(10)), levels = ivec4(WORDS(11));
    return Span(int(head.x), int(head.y), head.z, head.w, vec4[3](FLOATS(1), FLOATS(2), FLOATS(3)),
                pivot.xyz, low.xyz, pivot.w, low.w, form.xy, form.zw, right.xyz, up.xyz, right.w,
                int(book.x), int(book.y), int(book.z), book.w, sheet.x, sheet.y, sheet.z,
                sheet.w, levels.xyz);
}

// Reads a record's next texel if the span has it.
uvec4 next_texel(Span span, uint flag, inout int address, vec4 absent) {
    if (!EXTRAS || !has(span.flags, flag))
        return floatBitsToUint(absent);
    return texelFetch(records, ++address);
}

// Undoes split_point() in renderer/gl/records.c.
vec3 low_parts(Span span, int row, vec3 high) {
    if (!EXTRAS || !has(span.flags, HAS_LOW))
        return vec3(0);
    uvec4 pair = texelFetch(records, span.lows + (row >> 1));
    uvec2 words = (row & 1) == 0 ? pair.xy : pair.zw;
    int z = int(words.y >> 21 << 21 | words.x >> 21 << 10) >> 10;
    return high * (vec3(ivec2(words << 11) >> 11, z) * exp2(-44.0));
}

// A rate may be past a float, and then the records are baked for the present.
vec3 pose_place(Span span, vec3 high, vec3 low, vec3 velocity) {
    vec3 p = high - span.pivot;
    if (EXTRAS)
        p = (p + (span.travel == 0.0 ? vec3(0) : velocity * span.travel)) + (low - span.pivot_low);
    vec3 position;
    for (int i = 0; i < 3; i++)
        position[i] = span.matrix[i].x * p.x + span.matrix[i].y * p.y + span.matrix[i].z * p.z +
                      span.matrix[i].w;
    return position;
}

// instant_frame(), for a phase in fixed point.
int pose_frame(Span span, uvec2 phase) {
    int step = int(phase.x) + span.step + int(phase.y + span.fraction < phase.y);
    step = has(span.flags, LOOP) ? step % span.steps : clamp(step, 0, span.steps - 1);
    return span.sequence < 0 ? step : int(sheet_word(span.sequence + step)) % span.frame_count;
}

Pose pose_of(Span span, int sprite) {
    uvec3 extras = uvec3(span.flags) >> uvec3(0, 1, 2) & 1u;
    int row = sprite - span.first, stride = EXTRAS ? int(1u + extras.x + extras.y + extras.z) : 1;
    int address = span.address + row * stride;
    uvec4 base = texelFetch(records, address);
    vec3 high = uintBitsToFloat(base.xyz);
    vec3 velocity = uintBitsToFloat(next_texel(span, HAS_MOTION, address, vec4(0)).xyz);
    vec4 form = uintBitsToFloat(next_texel(span, HAS_FORM, address, vec4(1, 1, 0, 0)));
    uvec4 age = next_texel(span, HAS_AGE, address, vec4(0, 0, 1e30, 1));

    Pose pose;
    pose.position = pose_place(span, high, low_parts(span, row, high), velocity);
    pose.size = form.xy * span.size;
    pose.color = color_product(color_split(base.w), color_split(span.tint));
    pose.angle = 0.0;
    pose.frame = TEXTURES && has(span.flags, TEXTURED) ? pose_frame(span, age.xy) : 0;
    if (EXTRAS) {
        float angle = form.z + span.angle + (span.seconds == 0.0 ? 0.0 : form.w * span.seconds);
        pose.angle = angle - TAU * round(angle / TAU); // where a GPU's sine is accurate
        float left = uintBitsToFloat(age.z) - span.seconds;
        float life = has(span.flags, FADE) ? left * uintBitsToFloat(age.w) : 1.0;
        pose.color.a = left > 0.0 ? color_product(pose.color, uvec4(unit_to_byte(life))).a : 0u;
    }
    return pose;
}
