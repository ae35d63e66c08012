// From posed rows to the footprints of quads.
#include "base/color.h"
#include "renderer/primitives/prefetch_rows.h"
#include "renderer/primitives/quad/footprint.h"
#include "renderer/primitives/quad/sampler_formula.h"

// A vector of quads, while it is set up.
typedef struct Draft {
    QuadPose pose;
    ScreenQuad screen;
    Ints color, stamp;
    Floats light;
} Draft;

// What the quads of a run share.
typedef struct Batch {
    const Item *item;
    Lens lens;
    QuadStyle style;
    bool square, stampable;
} Batch;

static Batch batch_of(const Item *item) {
    const Style *style = &item->now.sprites->style;
    Shape shape = animated_shows_picture(&item->now) ? SHAPE_SQUARE : (Shape)style->shape;
    bool additive_glow = shape == SHAPE_GLOW && item->blend == BLEND_ADDITIVE;
    return (Batch){.item = item,
                   .lens = item_lens(item),
                   .style = {.shift_x = 1 - 2 * (float)style->anchor[0],
                             .shift_y = 1 - 2 * (float)style->anchor[1],
                             .tiny_half = quad_tiny_half((float)item->supersample, additive_glow),
                             .fullness = quad_fullness(shape == SHAPE_SQUARE, shape == SHAPE_GLOW),
                             .size_px = item->now.size_px,
                             .sphere = shape == SHAPE_SPHERE},
                   .square = shape == SHAPE_SQUARE,
                   .stampable = shape == SHAPE_DISC || shape == SHAPE_SQUARE};
}

SIMD_INLINE Draft draft_of(const Batch *batch, const Pose *pose, size_t i, bool plain) {
    Draft draft = {.pose = {.position = pose_position(pose, i),
                            .half_width = floats_load(pose->width + i) * 0.5F,
                            .half_height = floats_load(pose->height + i) * 0.5F,
                            .cosine = plain ? floats_of(1) : floats_load(pose->cosine + i),
                            .sine = plain ? floats_of(0) : floats_load(pose->sine + i)},
                   .color = ints_load(pose->color + i)};
    if (batch->item->blend == BLEND_ADDITIVE)
        draft.light = floats_load(pose->light + i);
    if (plain || !batch->item->tilted)
        draft.screen = flat_quad(batch->lens, batch->style, draft.pose, !plain);
    return draft;
}

// Gives the colours what the frames' corners and, for tiny sprites, their means say. Returns the
// sheet words.
SIMD_INLINE Ints choose_texels(Draft *draft, const Item *item, const int *frames, Ints tiny,
                               size_t left) {
    const Texture *texture = item->now.texture;
    Fill fill = (Fill)item->now.sprites->style.fill;
    for (size_t lane = 0; (fill == FILL_CORNER || mask_bits(tiny)) && lane < MIN(left, SIMD_WIDTH);
         lane++) {
        const uint32_t *frame = texture_frame(texture, frames[lane]);
        uint32_t color = (uint32_t)draft->color[lane];
        uint32_t mean = frame[item->blend == BLEND_OPAQUE ? TEXEL_CUTOUT_MEAN : TEXEL_MEAN];
        if (fill == FILL_CORNER)
            color = color_product(color, frame[TEXEL_CORNER]);
        if (fill != FILL_TEXTURE)
            mean |= ~COLOR_ALPHA;
        draft->color[lane] = (int32_t)(tiny[lane] ? color_product(color, mean) : color);
        draft->light[lane] *= tiny[lane] ? (float)(mean >> 24) / 255 : 1;
    }
    Floats ratio = flat_minification(draft->screen, (float)texture->levels->width,
                                     (float)texture->levels->height);
    Ints levels = mip_level_for(ratio, texture->level_count - 1);
    return (ints_load(frames) & ((1 << LEVEL_SHIFT) - 1)) | levels << LEVEL_SHIFT;
}

SIMD_INLINE void make_tiny(Draft *draft, const Batch *batch, Ints tiny) {
    const Lens lens = batch->lens;
    draft->stamp = shrink_to_pixel(&draft->screen.outline, tiny, draft->screen.x, draft->screen.y,
                                   batch->item, lens);
    Floats share = quad_area(lens, batch->style, draft->screen);
    draft->light = floats_choose(tiny, draft->light * share, draft->light);
}

// The pixels of a small disc or square, by the same arithmetic as quad_point().
SIMD_INLINE Ints stamp_pixels(const Draft *draft, Lens lens, bool square, int side) {
    Floats left = to_floats(pixel_after(draft->screen.outline.left, 2 * lens.center_x));
    Floats top = to_floats(pixel_after(draft->screen.outline.top, 2 * lens.center_y));
    Floats x = draft->screen.x - SAMPLE_OFFSET, y = draft->screen.y - SAMPLE_OFFSET;
    Floats per_x = 1 / draft->screen.half_width, per_y = 1 / draft->screen.half_height,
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

SIMD_INLINE void make_stamps(Draft *draft, const Batch *batch, Ints tiny) {
    Floats half = floats_max(draft->screen.half_width, draft->screen.half_height);
    Ints small = draft->screen.outline.shows & ~tiny & (half <= STAMP / 2.0F);
    if (!mask_bits(small))
        return;
    bool narrow = !mask_bits(small & (half > 1.5F));
    Ints pixels = batch->square ? stamp_pixels(draft, batch->lens, true, STAMP)
                  : narrow      ? stamp_pixels(draft, batch->lens, false, STAMP - 1)
                                : stamp_pixels(draft, batch->lens, false, STAMP);
    draft->stamp |= small & pixels;
    draft->screen.outline.shows &= ~(small & (pixels == 0));
}

SIMD_INLINE void mark_centre(PrimitiveSetup *marks, size_t i, const Draft *draft, Floats mirror_x,
                             Floats mirror_y) {
    mark_word(marks, WORD(Flat, x), i, draft->screen.x - SAMPLE_OFFSET);
    mark_word(marks, WORD(Flat, y), i, draft->screen.y - SAMPLE_OFFSET);
    mark_word(marks, WORD(Flat, half_width), i, draft->screen.half_width * mirror_x);
    mark_word(marks, WORD(Flat, half_height), i, draft->screen.half_height * mirror_y);
    mark_word(marks, WORD(Flat, z), i, draft->pose.position.z);
}

static void mark_plain(PrimitiveSetup *restrict marks, const Item *shared, const Pose *pose,
                       size_t count) {
    const Item item = *shared; // a copy, which the stores to the marks cannot alias
    const Batch batch = batch_of(&item);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Draft draft = draft_of(&batch, pose, i, true);
        Ints tiny = quad_is_tiny(batch.style, draft.screen);
        if (mask_bits(tiny))
            make_tiny(&draft, &batch, tiny);
        if (batch.stampable)
            make_stamps(&draft, &batch, tiny);
        if (mask_bits(draft.screen.outline.shows & (draft.stamp == 0)))
            mark_centre(marks, i, &draft, floats_of(1), floats_of(1));
        mark_outline(marks, i, count - i, &item, batch.lens, draft.screen.outline, draft.stamp,
                     draft.color, draft.light);
    }
}

static void mark_general(PrimitiveSetup *restrict marks, const Item *item, const Pose *pose,
                         const Facing *facing, size_t count) {
    const Batch batch = batch_of(item);
    const bool mirrors = animated_shows_picture(&item->now);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Draft draft = draft_of(&batch, pose, i, false);
        Floats mirror_x = mirrors ? floats_load(pose->mirror[0] + i) : floats_of(1);
        Floats mirror_y = mirrors ? floats_load(pose->mirror[1] + i) : floats_of(1);
        if (item->tilted) {
            TiltedQuad quad =
                tilted_quad(batch.lens, batch.style, draft.pose, triple_load(&facing->right, i),
                            triple_load(&facing->up, i), mirror_x, mirror_y);
            mark_formula(marks, WORD(Tilted, map), i, &quad, WORDS(QuadMap) + WORDS(Band));
            draft.screen = quad.screen;
        } else {
            mark_centre(marks, i, &draft, mirror_x, mirror_y);
            mark_word(marks, WORD(Flat, cosine), i, draft.pose.cosine);
            mark_word(marks, WORD(Flat, sine), i, draft.pose.sine);
        }
        Ints tiny = quad_is_tiny(batch.style, draft.screen);
        if (item->now.texture)
            ints_store(marks->words[sheet_word(item->tilted)] + i,
                       choose_texels(&draft, item, pose->frame + i, tiny, count - i));
        if (mask_bits(tiny))
            make_tiny(&draft, &batch, tiny);
        mark_outline(marks, i, count - i, item, batch.lens, draft.screen.outline, draft.stamp,
                     draft.color, draft.light);
    }
}

void KERNEL(quad_mark)(PrimitiveSetup *marks, const Span *span, size_t first, size_t count) {
    Pose pose;
    pose_place(&pose, span, first, count);
    pose_dress(&pose, span, first, count);
    if (item_is_plain(span->item)) {
        mark_plain(marks, span->item, &pose, count);
        return;
    }
    Facing facing;
    pose_turn(&pose, span, first, count);
    if (span->item->tilted)
        pose_face(&pose, &facing, span, first, count);
    mark_general(marks, span->item, &pose, &facing, count);
}

// Returns how many rows are left.
static size_t drop_covered(Pose *restrict pose, const Item *shared, size_t count,
                           const CoarseDepth *cover, Upcoming upcoming) {
    const Item item = *shared;
    const Batch batch = batch_of(&item);
    const Floats width = 2 * batch.lens.center_x, height = 2 * batch.lens.center_y;
    alignas(64) int32_t farthest[RUN_ROWS], keys[RUN_ROWS];
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Draft draft = draft_of(&batch, pose, i, true);
        prefetch_lanes(upcoming, i);
        Outline at = draft.screen.outline;
        Ints left = pixel_after(at.left, width), right = pixel_after(at.right, width) - 1;
        Ints top = pixel_after(at.top, height), bottom = pixel_after(at.bottom, height) - 1;
        Ints solid = draft.color < 0; // its alpha is 128 or more
        Ints known = at.shows & solid & ~quad_is_tiny(batch.style, draft.screen) & (left <= right) &
                     (top <= bottom);
        ints_store(farthest + i, cover_cell(cover, left, top, right, bottom, &known));
        ints_store(keys + i, known & depth_keys(&item, at.nearest));
    }
    cover_read(cover, farthest, (count + SIMD_WIDTH - 1) / SIMD_WIDTH * SIMD_WIDTH);
    size_t kept = 0;
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Ints present = LANE_NUMBERS < (int32_t)(count - i);
        unsigned wanted = mask_bits(present & (ints_load(keys + i) <= ints_load(farthest + i)));
        simd_compress(pose->x + kept, pose->x + i, wanted);
        simd_compress(pose->y + kept, pose->y + i, wanted);
        simd_compress(pose->z + kept, pose->z + i, wanted);
        simd_compress(pose->width + kept, pose->width + i, wanted);
        simd_compress(pose->height + kept, pose->height + i, wanted);
        simd_compress(pose->color + kept, pose->color + i, wanted);
        kept += (size_t)__builtin_popcount(wanted);
    }
    return kept;
}

size_t KERNEL(quad_mark_uncovered)(PrimitiveSetup *marks, const Span *span, size_t first,
                                   size_t count, const CoarseDepth *cover) {
    if (!item_is_plain(span->item) || span->item->blend != BLEND_OPAQUE)
        return SIZE_MAX;
    Pose pose;
    pose_place(&pose, span, first, count);
    pose_dress(&pose, span, first, count);
    count = drop_covered(&pose, span->item, count, cover, upcoming_at(span, first + RUN_ROWS));
    mark_plain(marks, span->item, &pose, count);
    return count;
}
