// What both stages know. renderer/gl/programs.c puts the version, FEATURES and PASSED before it.

// Feature, in renderer/gl/programs.h. The compiler drops the code that a variant rules out.
const bool POINTS = (FEATURES & 1) != 0;
const bool TABLE = (FEATURES & 2) != 0;
const bool EXTRAS = (FEATURES & 4) != 0;
const bool TEXTURES = (FEATURES & 8) != 0;
const bool TILTS = (FEATURES & 16) != 0;
const bool SHADING = (FEATURES & 32) != 0;

// Parameters.flags, in renderer/gl/parameters.h. The bits from RANK_SHIFT up are the item's rank.
const uint HAS_MOTION = 0x1u, HAS_FORM = 0x2u, HAS_AGE = 0x4u, HAS_LOW = 0x8u;
const uint ROUND = 0x10u, SPHERE = 0x20u, GLOW = 0x40u, TEXTURED = 0x80u;
const uint SIZE_PX = 0x100u, TILTED = 0x200u, FADE = 0x400u, LOOP = 0x800u;
const uint NEAREST = 0x1000u, WHITE = 0x2000u, CORNER = 0x4000u;
const int RANK_SHIFT = 16;

// As in renderer/primitives/quad/quad.h and renderer/model/texture.h.
const float SAMPLE_BIAS = 1.0 / 512.0, SAMPLE_OFFSET = 0.5 + SAMPLE_BIAS;
const float TINY_SIDE = 1.5, DEPTH_NEAR = 1e-20, DEPTH_FAR = 1e30, LEVEL_RATIO = 1.75;
const int TEXEL_CORNER = 0, TEXEL_MEAN = 1, LEVEL_WORDS = 3, HEADER_WORDS = 15 * LEVEL_WORDS;

// Stage, in renderer/gl/programs.h.
uniform uvec4 stage[2];
#define view_center uintBitsToFloat(stage[0].xy)
#define view_focal uintBitsToFloat(stage[0].z)
#define supersample uintBitsToFloat(stage[0].w)
#define orthographic (stage[1].x != 0u)
#define opaque (stage[1].y != 0u)
#define rank_mask stage[1].z
#define span_count int(stage[1].w)

// Each texture's levels and then its texels, and the flipbooks' sequences.
uniform usamplerBuffer sheets;

// A quad on its way to the fragment stage. See Quad in renderer/primitives/quad/quad.h.
flat PASSED vec2 quad_origin;
flat PASSED vec3 quad_u, quad_v, quad_w;
flat PASSED vec3 quad_z; // at its centre, per u and per v
flat PASSED float quad_radius;
flat PASSED uint quad_tint; // straight if it is opaque, else premultiplied
flat PASSED uint quad_flags;
flat PASSED ivec2 quad_sheet; // the addresses of its texture and of its frame
flat PASSED ivec4 quad_levels; // level 0's width and height, the last level, and its own

bool has(uint flags, uint flag) {
    return (flags & flag) != 0u;
}

uint sheet_word(int address) {
    return texelFetch(sheets, address).x;
}

uvec4 color_split(uint color) {
    return uvec4(color) >> uvec4(0, 8, 16, 24) & 255u;
}

uvec4 color_product(uvec4 a, uvec4 b) {
    uvec4 product = a * b + 128u;
    return (product + (product >> 8)) >> 8;
}

uint unit_to_byte(float value) {
    return uint(int(clamp(value, 0.0, 1.0) * 255.0 + 0.5));
}

int level_for(int last, float ratio) {
    return clamp(((floatBitsToInt(ratio * (4.0 / LEVEL_RATIO)) >> 23) - 127) >> 1, 0, last);
}
