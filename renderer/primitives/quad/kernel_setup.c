// From posed rows to the footprints of quads.
#include "base/color.h"
#include "renderer/primitives/quad/drop_covered.h"
#include "renderer/primitives/quad/footprint.h"
#include "renderer/primitives/quad/value_sampler.h"

// A vector of quads, while it is set up.
typedef struct QuadLanes {
    QuadPose pose;
    ScreenQuad screen;
    Ints color, stamp;
    Floats emission;
} QuadLanes;

// What the quads of a run share.
typedef struct Batch {
    const Item *item;
    Projection proj;
    QuadStyle style;
    bool square, stampable;
} Batch;

SIMD_INLINE Batch batch_of(const Item *item) {
    const Style *style = &item->now.sprites->style;
    Shape shape = animated_shows_picture(&item->now) ? SHAPE_SQUARE : item_row_shape(item);
    bool additive_glow = shape == SHAPE_GLOW && item->blend == BLEND_ADDITIVE;
    return (Batch){.item = item,
                   .proj = item_projection(item),
                   .style = {.shift_x = 1 - 2 * (float)style->anchor[0],
                             .shift_y = 1 - 2 * (float)style->anchor[1],
                             .tiny_half = quad_tiny_half((float)item->supersample, additive_glow),
                             .fullness = quad_fullness(shape == SHAPE_SQUARE, shape == SHAPE_GLOW),
                             .size_px = item->now.size_px,
                             .sphere = shape == SHAPE_SPHERE,
                             .in_shadow_map = item->light.stage == LIGHT_NEVER},
                   .square = shape == SHAPE_SQUARE,
                   .stampable = shape == SHAPE_DISC || shape == SHAPE_SQUARE};
}

SIMD_INLINE QuadLanes load_quads(const Batch *batch, const Pose *pose, size_t i, bool plain) {
    QuadLanes quads = {.pose = {.position = pose_position(pose, i),
                                .half_width = floats_load(pose->width + i) * 0.5F,
                                .half_height = floats_load(pose->height + i) * 0.5F,
                                .cosine = plain ? floats_of(1) : floats_load(pose->cosine + i),
                                .sine = plain ? floats_of(0) : floats_load(pose->sine + i)},
                       .color = ints_load(pose->color + i)};
    if (batch->item->blend == BLEND_ADDITIVE)
        quads.emission = floats_load(pose->emission + i);
    if (plain || !batch->item->tilted)
        quads.screen = flat_quad(batch->proj, batch->style, quads.pose, !plain);
    return quads;
}

// What a frame has at its top left, or with `mean` over all of it.
static inline uint32_t frame_color(const Item *item, int frame, bool mean) {
    const Texture *texture = item->now.texture;
    if (texture->has_values)
        return value_corner_color(texture, &item->now.sprites->style, frame,
                                  mean ? texture->level_count - 1 : 0) |
               (mean ? 0 : COLOR_ALPHA);
    const int mean_word = item->blend == BLEND_OPAQUE ? TEXEL_CUTOUT_MEAN : TEXEL_MEAN;
    return texture_frame(texture, frame)[mean ? mean_word : TEXEL_CORNER];
}

// Gives the colours what the frames' corners and, for tiny sprites, their means say. Returns the
// sheet words.
SIMD_INLINE Ints choose_texels(QuadLanes *quads, const Item *item, const int *frames, Ints tiny,
                               size_t left) {
    const Texture *texture = item->now.texture;
    Fill fill = (Fill)item->now.sprites->style.fill;
    for (size_t lane = 0; (fill == FILL_CORNER || mask_bits(tiny)) && lane < MIN(left, SIMD_WIDTH);
         lane++) {
        uint32_t color = (uint32_t)quads->color[lane];
        uint32_t mean = frame_color(item, frames[lane], true);
        if (fill == FILL_CORNER)
            color = color_product(color, frame_color(item, frames[lane], false));
        if (fill != FILL_TEXTURE)
            mean |= ~COLOR_ALPHA;
        quads->color[lane] = (int32_t)(tiny[lane] ? color_product(color, mean) : color);
        quads->emission[lane] *= tiny[lane] ? (float)(mean >> 24) / 255 : 1;
    }
    Floats ratio = flat_minification(quads->screen, (float)texture->levels->width,
                                     (float)texture->levels->height);
    Ints levels = mip_level_for(ratio, texture->level_count - 1);
    return (ints_load(frames) & ((1 << LEVEL_SHIFT) - 1)) | levels << LEVEL_SHIFT;
}

SIMD_INLINE void make_tiny(QuadLanes *quads, const Batch *batch, Ints tiny) {
    const Projection proj = batch->proj;
    quads->stamp = shrink_to_pixel(&quads->screen.bounds, tiny, quads->screen.x, quads->screen.y,
                                   batch->item, proj);
    Floats share = quad_area(proj, batch->style, quads->screen);
    quads->emission = floats_choose(tiny, quads->emission * share, quads->emission);
}

// The pixels of a small disc or square, by the same arithmetic as quad_point().
SIMD_INLINE Ints stamp_pixels(const QuadLanes *quads, Projection proj, bool square, int side) {
    Floats left = to_floats(pixel_after(quads->screen.bounds.left, 2 * proj.center_x));
    Floats top = to_floats(pixel_after(quads->screen.bounds.top, 2 * proj.center_y));
    Floats x = quads->screen.x - SAMPLE_OFFSET, y = quads->screen.y - SAMPLE_OFFSET;
    Floats per_x = 1 / quads->screen.half_width, per_y = 1 / quads->screen.half_height,
           u_squared[STAMP];
    for (int i = 0; i < side; i++) {
        Floats u = (left + (float)i - x) * per_x;
        u_squared[i] = u * u;
    }
    Ints pixels = {0};
    for (int j = 0; j < side; j++) {
        Floats v = (top + (float)j - y) * per_y, v_squared = v * v;
        for (int i = 0; i < side; i++) {
            Floats reach = square ? floats_max(u_squared[i], v_squared) : u_squared[i] + v_squared;
            pixels |= (reach < 1) & 1 << (STAMP * j + i);
        }
    }
    return pixels;
}

SIMD_INLINE void make_stamps(QuadLanes *quads, const Batch *batch, Ints tiny) {
    Floats half = floats_max(quads->screen.half_width, quads->screen.half_height);
    Ints small = quads->screen.bounds.shows & ~tiny & (half <= STAMP / 2.0F);
    if (!mask_bits(small))
        return;
    bool narrow = !mask_bits(small & (half > 1.5F));
    Ints pixels = batch->square ? stamp_pixels(quads, batch->proj, true, STAMP)
                  : narrow      ? stamp_pixels(quads, batch->proj, false, STAMP - 1)
                                : stamp_pixels(quads, batch->proj, false, STAMP);
    quads->stamp |= small & pixels;
    quads->screen.bounds.shows &= ~(small & (pixels == 0));
}

SIMD_INLINE void store_center(PrimitiveSetup *setups, size_t i, const QuadLanes *quads,
                              Floats mirror_x, Floats mirror_y) {
    store_word(setups, WORD(Flat, x), i, quads->screen.x - SAMPLE_OFFSET);
    store_word(setups, WORD(Flat, y), i, quads->screen.y - SAMPLE_OFFSET);
    store_word(setups, WORD(Flat, half_width), i, quads->screen.half_width * mirror_x);
    store_word(setups, WORD(Flat, half_height), i, quads->screen.half_height * mirror_y);
    store_word(setups, WORD(Flat, z), i, quads->pose.position.z);
}

static void setup_plain(PrimitiveSetup *restrict setups, const Item *shared, const Pose *pose,
                        size_t count) {
    const Item item = *shared; // a copy, which the stores to the setups cannot alias
    const Batch batch = batch_of(&item);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        QuadLanes quads = load_quads(&batch, pose, i, true);
        Ints tiny = quad_is_tiny(batch.style, quads.screen);
        if (mask_bits(tiny))
            make_tiny(&quads, &batch, tiny);
        if (batch.stampable)
            make_stamps(&quads, &batch, tiny);
        if (mask_bits(quads.screen.bounds.shows & (quads.stamp == 0)))
            store_center(setups, i, &quads, floats_of(1), floats_of(1));
        store_bounds(setups, i, count - i, &item, batch.proj, quads.screen.bounds, quads.stamp,
                     quads.color, quads.emission);
    }
}

static void setup_general(PrimitiveSetup *restrict setups, const Item *item, const Pose *pose,
                          const Facing *facing, size_t count) {
    const Batch batch = batch_of(item);
    const bool mirrors = animated_shows_picture(&item->now);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        QuadLanes quads = load_quads(&batch, pose, i, false);
        Floats mirror_x = mirrors ? floats_load(pose->mirror[0] + i) : floats_of(1);
        Floats mirror_y = mirrors ? floats_load(pose->mirror[1] + i) : floats_of(1);
        if (item->tilted) {
            TiltedQuad quad =
                tilted_quad(batch.proj, batch.style, quads.pose, float3_load(&facing->right, i),
                            float3_load(&facing->up, i), mirror_x, mirror_y);
            store_formula(setups, WORD(Tilted, map), i, &quad, WORDS(QuadMap) + WORDS(Band));
            quads.screen = quad.screen;
        } else {
            store_center(setups, i, &quads, mirror_x, mirror_y);
            store_word(setups, WORD(Flat, cosine), i, quads.pose.cosine);
            store_word(setups, WORD(Flat, sine), i, quads.pose.sine);
        }
        Ints tiny = quad_is_tiny(batch.style, quads.screen);
        if (item->now.texture)
            ints_store(setups->words[frame_word(item->tilted)] + i,
                       choose_texels(&quads, item, pose->frame + i, tiny, count - i));
        if (mask_bits(tiny))
            make_tiny(&quads, &batch, tiny);
        store_bounds(setups, i, count - i, item, batch.proj, quads.screen.bounds, quads.stamp,
                     quads.color, quads.emission);
    }
}

void KERNEL(quad_setup)(PrimitiveSetup *setups, const Span *span, size_t first, size_t count) {
    Pose pose;
    pose_place(&pose, span, first, count);
    pose_size_and_color(&pose, span, first, count);
    if (item_is_plain(span->item)) {
        setup_plain(setups, span->item, &pose, count);
        return;
    }
    Facing facing;
    pose_rotation_and_frame(&pose, span, first, count);
    if (span->item->tilted)
        pose_billboard_axes(&pose, &facing, span, first, count);
    setup_general(setups, span->item, &pose, &facing, count);
}

size_t KERNEL(quad_setup_uncovered)(PrimitiveSetup *setups, const Span *span, size_t first,
                                    size_t count, const CoarseDepth *coarse) {
    if (!item_is_plain(span->item) || span->item->blend != BLEND_OPAQUE)
        return SIZE_MAX;
    Pose pose;
    pose_place(&pose, span, first, count);
    pose_size_and_color(&pose, span, first, count);
    const Item item = *span->item; // a copy, which the stores to the pose cannot alias
    const Batch batch = batch_of(&item);
    count = drop_covered(&pose, count, &item, batch.proj, batch.style, *coarse,
                         prefetch_rows_at(span, first + RUN_ROWS));
    setup_plain(setups, span->item, &pose, count);
    return count;
}
