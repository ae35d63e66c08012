// Text: a quad of its caption's size, shaded by glyph_formula.h. Here each pixel searches for the
// glyphs near it, while `cpu` draws one glyph after another.
#include "kinds/quad.glsl"
#include "renderer/primitives/glyph/glyph_formula.h"

PASSED ivec3 glyph_run;    // the addresses of its layout and of its first glyph, and how many
PASSED vec3 glyph_caption; // its width and height in lines, and the share of slack before a line

// It bounds a pixel's work, whatever accents are heaped on one glyph.
const int GLYPH_MOST_NEAR = 64;

float glyph_float(int address) {
    return uintBitsToFloat(asset_word(address));
}

#ifdef SETUP_STAGE
PrimitiveSetup glyph_setup(Pose pose) {
    TextLayoutRecord text_layout = read_TextLayoutRecord(item.text_layout);
    uint source = block.sources[COLUMN_TEXT];
    int code = source_exists(source) ? int(read_float(source, pose.row, 0)) : 0;
    bool own = code >= text_layout.first;
    ivec2 holder = own ? text_layout.own : text_layout.base;
    int caption = holder.x + (own ? code - text_layout.first : code) * CAPTION_WORDS;
    int first = int(asset_word(caption + CAPTION_FIRST));
    glyph_run = ivec3(item.text_layout, holder.y + first * PLACED_WORDS,
                      asset_word(caption + CAPTION_COUNT));
    vec2 lines = vec2(glyph_float(caption + CAPTION_WIDTH), glyph_float(caption + CAPTION_HEIGHT));
    glyph_caption = vec3(lines, clamp((1.0 - item.shift.x) / 2.0, 0.0, 1.0));
    pose.size.xy = pose.size.y * lines;
    return quad_setup(pose);
}
#endif

vec2 glyph_origin(int placed) {
    int address = glyph_run.y + placed * PLACED_WORDS;
    float indent = glyph_float(address + PLACED_SLACK) * glyph_caption.z;
    return vec2(glyph_float(address + PLACED_X) + indent, glyph_float(address + PLACED_Y));
}

// The first glyph from `first` on that lies below `line`, or on that baseline and right of `x`.
int glyph_find(int first, float line, float x) {
    for (int count = glyph_run.z - first; count > 0;) {
        int skipped = count >> 1;
        vec2 origin = glyph_origin(first + skipped);
        bool before = origin.y < line || origin.y == line && origin.x < x;
        first += before ? skipped + 1 : 0;
        count = before ? count - skipped - 1 : skipped;
    }
    return first;
}

float glyph_texel(int texels, int index) {
    return float(int(asset_word(texels + (index >> 2)) >> 8 * (index & 3) & 255u));
}

// At a point that is counted from the glyph's origin.
float glyph_sample(int placed, vec2 point, int level, float gain) {
    int place = int(asset_word(glyph_run.y + placed * PLACED_WORDS + PLACED_BITMAP));
    int glyph_bitmap = int(texelFetch(table, glyph_run.x + TEXELS_TextLayoutRecord + place).x);
    int at = glyph_bitmap + level * GLYPH_BITMAP_LEVEL_WORDS;
    ivec2 size = ivec2(asset_word(at + GLYPH_BITMAP_WIDTH), asset_word(at + GLYPH_BITMAP_HEIGHT));
    vec2 origin = vec2(glyph_float(at + GLYPH_BITMAP_X), glyph_float(at + GLYPH_BITMAP_Y));
    vec2 texel = point * glyph_float(at + GLYPH_BITMAP_SCALE) + origin;
    if (!(all(greaterThan(texel, vec2(0))) && all(lessThan(texel, vec2(size - 1)))))
        return 0.0;
    int texels = glyph_bitmap + GLYPH_BITMAP_LEVELS * GLYPH_BITMAP_LEVEL_WORDS;
    int index = int(asset_word(at + GLYPH_BITMAP_OFFSET)) + int(texel.y) * size.x + int(texel.x);
    vec2 upper = vec2(glyph_texel(texels, index), glyph_texel(texels, index + 1));
    vec2 lower = vec2(glyph_texel(texels, index + size.x), glyph_texel(texels, index + size.x + 1));
    return glyph_coverage(upper.x, upper.y, lower.x, lower.y, fract(texel.x), fract(texel.y), gain);
}

float glyph_coarseness(QuadPoint place) {
    float across = quad_derivative(quad_map(), place, 0, glyph_caption.x, glyph_caption.y);
    float down = quad_derivative(quad_map(), place, 1, glyph_caption.x, glyph_caption.y);
    return (across + down) / 2.0;
}

// GLSL port of text_coarseness(), in text_projection.h: a tilted glyph is filtered as at its origin.
float glyph_coarseness_at(QuadPoint place, vec2 origin) {
    vec2 uv = 2.0 * origin / glyph_caption.xy - 1.0;
    vec3 opposite = cross(quad_v, quad_w);
    float scaled = uv.x * opposite.z + uv.y * cross(quad_w, quad_u).z + cross(quad_u, quad_v).z;
    place.u = uv.x;
    place.v = uv.y;
    place.w = dot(quad_u, opposite) / scaled;
    return glyph_coarseness(place);
}

void glyph_shade(vec2 pixel, inout Material material) {
    QuadPoint place = quad_locate(pixel, material);
    vec2 point = (vec2(place.u, place.v) + 1.0) * 0.5 * glyph_caption.xy;
    bool tilted = TILTS && quad_w.xy != vec2(0);
    float coarseness = glyph_coarseness(place);
    int level = glyph_mip_level(coarseness) + (tilted ? 2 : 0); // a glyph's own may be coarser

    // Only a glyph whose origin is between these two can reach the point.
    vec4 ink = read_TextLayoutRecord(glyph_run.x).ink;
    float spread = (GLYPH_BITMAP_RAMP + 0.5) * exp2(0.5 * float(level)) / GLYPH_BITMAP_FINEST;
    vec2 least = point - ink.zw - spread, greatest = point - ink.xy + spread;
    float clear = 1.0;
    int placed = material.found ? glyph_find(0, least.y, least.x) : glyph_run.z;
    for (int i = 0; i < GLYPH_MOST_NEAR && placed < glyph_run.z; i++) {
        vec2 origin = glyph_origin(placed);
        if (origin.y > greatest.y)
            break;
        if (origin.x < least.x || origin.x > greatest.x) { // skip to those near, or to the next line
            placed = glyph_find(placed + 1, origin.y, origin.x < least.x ? least.x : 3e38);
        } else {
            float own = tilted ? glyph_coarseness_at(place, origin) : coarseness;
            clear *= 1.0 - glyph_sample(placed++, point - origin, glyph_mip_level(own),
                                        glyph_gain(own));
        }
    }
    material.coverage = 1.0 - clear;
    material.found = material.found && clear < 1.0;
}
