// What a text puts in its pixels, a glyph at a time.
#include "renderer/primitives/glyph/glyph_formula.h"
#include "renderer/primitives/glyph/text_projection.h"

// One glyph on its way to a tile.
typedef struct GlyphSampler {
    Quad quad;
    const uint8_t *coverage;
    int32_t width, height;
    float x, y, x_per_u, y_per_v; // in texels: the quad's centre, and the way to its edges
    float gain;                   // of the ramp at an edge
} GlyphSampler;

SIMD_INLINE Fragments locate(void *state, Floats x, Floats y) {
    GlyphSampler *glyph = state;
    return quad_locate(&glyph->quad, x, y);
}

// The texels at `index`, and in the next byte those right of them.
SIMD_INLINE Ints read_pairs(const uint8_t *coverage, Ints index) {
    Ints pairs;
    for (int lane = 0; lane < SIMD_WIDTH; lane++) {
        uint16_t pair;
        memcpy(&pair, coverage + (uint32_t)index[lane], sizeof pair);
        pairs[lane] = pair;
    }
    return pairs;
}

// Kept inside the level, even for a NaN.
SIMD_INLINE Floats texel_within(Floats at, int32_t size) {
    return floats_min(floats_max(at, floats_of(0)), floats_of((float)size - 1));
}

SIMD_INLINE void shade(void *state, Material *material) {
    const GlyphSampler *glyph = state;
    Floats x = texel_within(glyph->quad.point.u * glyph->x_per_u + glyph->x, glyph->width);
    Floats y = texel_within(glyph->quad.point.v * glyph->y_per_v + glyph->y, glyph->height);
    Ints column = to_ints(x), row = to_ints(y), index = row * glyph->width + column;
    Ints upper = read_pairs(glyph->coverage, index),
         lower = read_pairs(glyph->coverage + glyph->width, index);
    material->coverage = glyph_coverage(to_floats(upper & 0xff), to_floats(upper >> 8),
                                        to_floats(lower & 0xff), to_floats(lower >> 8),
                                        x - to_floats(column), y - to_floats(row), glyph->gain);
}

// Narrows a patch to the pixels in a rectangle. False if none are left.
static inline bool patch_narrow(Patch *patch, const Tile *tile, FloatRect pixels) {
    float left = MAX(pixels.left - (float)tile->left, (float)(patch->left * STRIP));
    float right = MIN(pixels.right - (float)tile->left, (float)(patch->right * STRIP + STRIP - 1));
    float top = MAX(pixels.top - (float)tile->top, (float)patch->top);
    float bottom = MIN(pixels.bottom - (float)tile->top, (float)patch->bottom);
    if (!(left <= right && top <= bottom))
        return false;
    *patch = (Patch){.left = (uint8_t)((int)ceilf(left) / STRIP),
                     .right = (uint8_t)((int)right / STRIP),
                     .top = (uint8_t)ceilf(top),
                     .bottom = (uint8_t)bottom};
    return true;
}

// The caption's rectangle, whatever the style's shape.
SIMD_INLINE Quad rectangle_of(const Item *item, const void *footprint, bool tilted) {
    Quad quad = quad_of(item, footprint, tilted ? QUAD_TILTED : QUAD_TURNED, SHADING_FLAT);
    quad.shading = SHADING_TEXTURE;
    return quad;
}

// Loads the sampler with a level of a bitmap whose origin is at (x, y) in the caption, and returns
// the rectangle that it covers there.
SIMD_INLINE FloatRect glyph_load(GlyphSampler *glyph, const GlyphBitmap *glyph_bitmap,
                                 TextBlock caption, float x, float y, float coarseness) {
    const GlyphBitmapLevel *level = &glyph_bitmap->levels[glyph_mip_level(coarseness)];
    float texel = 1 / level->scale, left = x - level->x * texel, top = y - level->y * texel;
    glyph->coverage = glyph_bitmap->coverage + level->offset;
    glyph->width = level->width;
    glyph->height = level->height;
    glyph->x_per_u = caption.width / 2 * level->scale;
    glyph->y_per_v = caption.height / 2 * level->scale;
    glyph->x = glyph->x_per_u - left * level->scale;
    glyph->y = glyph->y_per_v - top * level->scale;
    glyph->gain = glyph_gain(coarseness);
    return (FloatRect){left, top, left + (float)(level->width - 1) * texel,
                       top + (float)(level->height - 1) * texel};
}

SIMD_INLINE void draw(Tile *tile, const Item *item, const void *footprint, Patch whole, Blend blend,
                      bool tilted) {
    const Sprites *sprites = item->now.sprites;
    const uint32_t code = ((const uint32_t *)footprint)[frame_word(tilted)];
    const TextLayout *text_layout = text_layout_holder(sprites->derived.text_layout, code);
    const TextBlock caption = text_layout_caption(text_layout, code);
    const float alignment = (float)CLAMP(sprites->style.anchor[0], 0, 1);
    GlyphSampler glyph = {.quad = rectangle_of(item, footprint, tilted)};
    const TextProjection mapping = project_text(&glyph.quad, caption);
    const float even_coarseness = text_coarseness(&mapping, 0, 0);
    for (uint32_t i = 0; i < caption.count; i++) {
        const PlacedGlyph *placed = &text_layout->glyphs.items[caption.first + i];
        const GlyphBitmap *glyph_bitmap = text_layout->glyph_bitmaps.items[placed->glyph_bitmap];
        float x = placed->x + placed->slack * alignment, y = placed->y;
        float coarseness = tilted ? text_coarseness(&mapping, x, y) : even_coarseness;
        FloatRect box = glyph_load(&glyph, glyph_bitmap, caption, x, y, coarseness);
        Patch patch = whole;
        if (patch_narrow(&patch, tile, text_pixels(&mapping, box, tilted)))
            raster(tile, footprint, patch, (Band){0}, blend,
                   (Shader){&glyph, locate, shade, TRAIT_SOFT});
    }
}

RASTER_FUNCTIONS(FLAT, draw, false);
RASTER_FUNCTIONS(TILTED, draw, true);

static RasterFunction raster_function(const Item *item) {
    return (item->tilted ? TILTED : FLAT)[item->blend];
}

// A text's footprint has its code in place of a texture's frame.
static void setup(PrimitiveSetup *setups, const Span *span, size_t first, size_t count) {
    const Item *item = span->item;
    int32_t *codes = setups->words[frame_word(item->tilted)];
    KERNEL(quad_setup)(setups, span, first, count);
    animated_text_codes(&item->now, span->first + first, count, (uint32_t *)codes);
}

// The whole rectangle counts, or a pointer would fall between the strokes.
static PickSample pick_sample(const Item *item, const void *footprint, int x, int y) {
    Quad quad = rectangle_of(item, footprint, item->tilted);
    return raster_pick(footprint, x, y, (Shader){.state = &quad, .locate = quad_locate});
}

const Kernels KERNEL(GLYPH_KERNELS) = {.setup = setup,
                                       .words = quad_words,
                                       .raster_function = raster_function,
                                       .band = quad_footprint_band,
                                       .pick_sample = pick_sample};
