// From posed rows to the footprints of quads.
#include "base/color.h"
#include "renderer/primitives/prefetch_rows.h"
#include "renderer/primitives/quad/footprint.h"

// A vector of quads, on its way to the marks.
typedef struct Draft {
    Triple position;
    Floats half_width, half_height; // in the pose's unit, and then in pixels
    Floats cosine, sine;
    Floats x, y; // its centre, in pixels
    Outline outline;
    Ints color, stamp;
    Floats light;
} Draft;

// What the quads of a run share.
typedef struct Batch {
    const Item *item;
    Lens lens;
    float shift[2]; // from a quad's position to its centre, in halves
    float tiny_half;
    float fullness; // the shape's mean alpha over its rectangle
    bool bulges;    // it is a sphere
    bool square, stampable;
} Batch;

static Batch batch_of(const Item *item) {
    const Style *style = &item->now.sprites->style;
    Shape shape = animated_shows_picture(&item->now) ? SHAPE_SQUARE : (Shape)style->shape;
    float tiny_side = TINY_SIDE * (float)item->supersample;
    if (shape == SHAPE_GLOW && item->blend == BLEND_ADDITIVE)
        tiny_side = MAX(tiny_side, TINY_GLOW_SIDE);
    return (Batch){.item = item,
                   .lens = item_lens(item),
                   .shift = {1 - 2 * (float)style->anchor[0], 1 - 2 * (float)style->anchor[1]},
                   .tiny_half = tiny_side / 2,
                   .fullness = shape == SHAPE_SQUARE ? 1
                               : shape == SHAPE_GLOW ? (float)PI / 20
                                                     : (float)PI / 4,
                   .bulges = shape == SHAPE_SPHERE,
                   .square = shape == SHAPE_SQUARE,
                   .stampable = shape == SHAPE_DISC || shape == SHAPE_SQUARE};
}

SIMD_INLINE Draft draft_of(const Batch *batch, const Pose *pose, size_t i, bool plain) {
    Draft draft = {.position = pose_position(pose, i),
                   .half_width = floats_load(pose->width + i) * 0.5F,
                   .half_height = floats_load(pose->height + i) * 0.5F,
                   .cosine = plain ? floats_of(1) : floats_load(pose->cosine + i),
                   .sine = plain ? floats_of(0) : floats_load(pose->sine + i),
                   .color = ints_load(pose->color + i)};
    if (batch->item->blend == BLEND_ADDITIVE)
        draft.light = floats_load(pose->light + i);
    draft.outline.shows = (draft.half_width > 0) & (draft.half_height > 0) &
                          (draft.half_width + draft.half_height < INFINITY);
    return draft;
}

SIMD_INLINE void place_flat(Draft *draft, const Batch *batch, bool plain) {
    const Lens lens = batch->lens;
    Floats z = draft->position.z, c = draft->cosine, s = draft->sine;
    Floats zoom = lens.focal / lens_divisor(lens, z);
    if (!batch->item->now.size_px) {
        draft->half_width *= zoom;
        draft->half_height *= zoom;
    }
    Floats a = draft->half_width, b = draft->half_height, across = a, down = b;
    draft->x = draft->position.x * zoom + lens.center_x;
    draft->y = draft->position.y * zoom + lens.center_y;
    if (!plain) {
        Floats right = batch->shift[0] * a, below = batch->shift[1] * b;
        draft->x += right * c + below * s;
        draft->y += below * c - right * s;
        across = floats_abs(a * c) + floats_abs(b * s);
        down = floats_abs(a * s) + floats_abs(b * c);
    }
    draft->outline = (Outline){.left = draft->x - across,
                               .top = draft->y - down,
                               .right = draft->x + across,
                               .bottom = draft->y + down,
                               .nearest = batch->bulges ? z - floats_max(a, b) / zoom : z,
                               .middle = z,
                               .shows = draft->outline.shows & lens_sees_depth(lens, z)};
}

// The outline of the corners center +- a +- b, which are homogeneous and about the view's centre,
// and a band along its longer side that holds them.
SIMD_INLINE void measure_corners(Draft *draft, Lens lens, Triple center, Triple a, Triple b,
                                 Triple *band) {
    Outline *outline = &draft->outline;
    Floats x[4], y[4];
    Ints any_behind = {0}, all_behind = ints_of(-1),
         beyond[4] = {all_behind, all_behind, all_behind, all_behind};
    outline->left = outline->top = floats_of(INFINITY);
    outline->right = outline->bottom = floats_of(-INFINITY);
    for (int i = 0; i < 4; i++) {
        Triple corner = triple_add(center, a, floats_of(i & 1 ? 1 : -1));
        corner = triple_add(corner, b, floats_of(i & 2 ? 1 : -1));
        any_behind |= corner.z <= 0;
        all_behind &= corner.z <= 0;
        beyond[0] &= corner.x < -lens.center_x * corner.z;
        beyond[1] &= corner.y < -lens.center_y * corner.z;
        beyond[2] &= corner.x > lens.center_x * corner.z;
        beyond[3] &= corner.y > lens.center_y * corner.z;
        x[i] = corner.x / corner.z + lens.center_x;
        y[i] = corner.y / corner.z + lens.center_y;
        outline->left = floats_min(x[i], outline->left);
        outline->top = floats_min(y[i], outline->top);
        outline->right = floats_max(x[i], outline->right);
        outline->bottom = floats_max(y[i], outline->bottom);
    }
    // One that runs past the eye may reach any edge.
    outline->left = floats_choose(any_behind, floats_of(0), outline->left);
    outline->top = floats_choose(any_behind, floats_of(0), outline->top);
    outline->right = floats_choose(any_behind, 2 * lens.center_x, outline->right);
    outline->bottom = floats_choose(any_behind, 2 * lens.center_y, outline->bottom);
    outline->shows &= ~(all_behind | beyond[0] | beyond[1] | beyond[2] | beyond[3]);

    Floats wide_x = x[1] - x[0], wide_y = y[1] - y[0], tall_x = x[2] - x[0], tall_y = y[2] - y[0];
    Ints wide = wide_x * wide_x + wide_y * wide_y > tall_x * tall_x + tall_y * tall_y;
    Floats across = floats_choose(wide, wide_y, tall_y),
           down = -floats_choose(wide, wide_x, tall_x);
    Floats low = floats_of(INFINITY), high = -low;
    for (int i = 0; i < 4; i++) {
        Floats side = (x[i] - SAMPLE_OFFSET) * across + (y[i] - SAMPLE_OFFSET) * down;
        low = floats_min(side, low);
        high = floats_max(side, high);
    }
    Floats margin = 0.1F * (floats_abs(across) + floats_abs(down));
    Floats per_half = 1 / ((high - low) / 2 + margin);
    Ints exact = ~any_behind & (margin > 0) &
                 (outline->right - outline->left + outline->bottom - outline->top < 1e5F);
    Triple none = {0};
    *band = triple_choose(exact, triple_scale(triple_of(across, down, -(low + high) / 2), per_half),
                          none);
}

SIMD_INLINE void place_tilted(Draft *draft, const Batch *batch, Triple right, Triple up,
                              Floats mirror_x, Floats mirror_y, PrimitiveSetup *marks, size_t i) {
    const Lens lens = batch->lens;
    Floats scale = batch->item->now.size_px ? lens_divisor(lens, draft->position.z) / lens.focal
                                            : floats_of(1);
    Floats half_width = draft->half_width * scale, half_height = draft->half_height * scale;
    Triple a = triple_add(triple_scale(right, draft->cosine), up, draft->sine);
    Triple b = triple_add(triple_scale(right, draft->sine), up, -draft->cosine);
    a = triple_scale(a, half_width);
    b = triple_scale(b, half_height);
    Triple center = triple_add(draft->position, a, floats_of(batch->shift[0]));
    center = triple_add(center, b, floats_of(batch->shift[1]));
    Floats radius = floats_max(half_width, half_height);
    Floats lean = floats_abs(a.z) + floats_abs(b.z) + (batch->bulges ? radius : floats_of(0));
    // The margin is for rounding, which a quad that faces the screen has none of.
    draft->outline.nearest = center.z - lean * 1.001F;
    draft->outline.middle = center.z;
    draft->outline.shows &= (scale > 0) & (floats_abs(center.z) < DEPTH_FAR);
    mark_triple(marks, WORD(Tilted, z), i, triple_of(center.z, a.z * mirror_x, b.z * mirror_y));
    mark_word(marks, WORD(Tilted, radius), i, radius);

    // To homogeneous pixels, scaled so that the products below neither overflow nor vanish.
    Floats w = 1 / lens_divisor(lens, floats_abs(center.z) + radius);
    Floats per_side = lens.focal * w, per_depth = lens.perspective * w;
    a = triple_of(a.x * per_side, a.y * per_side, a.z * per_depth);
    b = triple_of(b.x * per_side, b.y * per_side, b.z * per_depth);
    center = triple_of(center.x * per_side, center.y * per_side, lens_divisor(lens, center.z) * w);
    Triple facing = triple_cross(a, b), band;
    Floats inverse = 1 / triple_dot(center, facing);
    mark_triple(marks, WORD(Tilted, u), i,
                triple_scale(triple_cross(b, center), inverse * mirror_x));
    mark_triple(marks, WORD(Tilted, v), i,
                triple_scale(triple_cross(center, a), inverse * mirror_y));
    mark_triple(marks, WORD(Tilted, w), i, triple_scale(facing, inverse));
    measure_corners(draft, lens, center, a, b, &band);
    mark_triple(marks, WORD(Tilted, band), i, band);

    // A tilted sprite is tiny if it would be when facing the screen.
    Floats zoom = floats_choose(center.z > 0, per_side / center.z, floats_of(INFINITY));
    draft->x = center.x / center.z + lens.center_x;
    draft->y = center.y / center.z + lens.center_y;
    draft->half_width = half_width * zoom;
    draft->half_height = half_height * zoom;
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
    Floats ratio = floats_max((float)texture->levels->width / (2 * draft->half_width),
                              (float)texture->levels->height / (2 * draft->half_height));
    return (ints_load(frames) & ((1 << LEVEL_SHIFT) - 1)) | levels_for(texture, ratio * ratio)
                                                                << LEVEL_SHIFT;
}

SIMD_INLINE Ints tiny_lanes(const Draft *draft, const Batch *batch) {
    return draft->outline.shows &
           (floats_max(draft->half_width, draft->half_height) < batch->tiny_half);
}

SIMD_INLINE void make_tiny(Draft *draft, const Batch *batch, Ints tiny) {
    const Lens lens = batch->lens;
    draft->stamp = shrink_to_pixel(&draft->outline, tiny, draft->x, draft->y, batch->item, lens);
    Floats area = draft->half_width * draft->half_height * (4 * batch->fullness);
    Floats share = area / (lens.supersample * lens.supersample);
    draft->light = floats_choose(tiny, draft->light * share, draft->light);
}

// The pixels of a small disc or square, by the same arithmetic as quad_locate().
SIMD_INLINE Ints stamp_pixels(const Draft *draft, Lens lens, bool square, int side) {
    Floats left = to_floats(pixel_after(draft->outline.left, 2 * lens.center_x));
    Floats top = to_floats(pixel_after(draft->outline.top, 2 * lens.center_y));
    Floats x = draft->x - SAMPLE_OFFSET, y = draft->y - SAMPLE_OFFSET;
    Floats per_x = 1 / draft->half_width, per_y = 1 / draft->half_height, u_squared[STAMP];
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
    Floats half = floats_max(draft->half_width, draft->half_height);
    Ints small = draft->outline.shows & ~tiny & (half <= STAMP / 2.0F);
    if (!mask_bits(small))
        return;
    bool narrow = !mask_bits(small & (half > 1.5F));
    Ints pixels = batch->square ? stamp_pixels(draft, batch->lens, true, STAMP)
                  : narrow      ? stamp_pixels(draft, batch->lens, false, STAMP - 1)
                                : stamp_pixels(draft, batch->lens, false, STAMP);
    draft->stamp |= small & pixels;
    draft->outline.shows &= ~(small & (pixels == 0));
}

SIMD_INLINE void mark_centre(PrimitiveSetup *marks, size_t i, const Draft *draft, Floats mirror_x,
                             Floats mirror_y) {
    mark_word(marks, WORD(Flat, x), i, draft->x - SAMPLE_OFFSET);
    mark_word(marks, WORD(Flat, y), i, draft->y - SAMPLE_OFFSET);
    mark_word(marks, WORD(Flat, half_width), i, draft->half_width * mirror_x);
    mark_word(marks, WORD(Flat, half_height), i, draft->half_height * mirror_y);
    mark_word(marks, WORD(Flat, z), i, draft->position.z);
}

static void mark_plain(PrimitiveSetup *restrict marks, const Item *shared, const Pose *pose,
                       size_t count) {
    const Item item = *shared; // a copy, which the stores to the marks cannot alias
    const Batch batch = batch_of(&item);
    for (size_t i = 0; i < count; i += SIMD_WIDTH) {
        Draft draft = draft_of(&batch, pose, i, true);
        place_flat(&draft, &batch, true);
        Ints tiny = tiny_lanes(&draft, &batch);
        if (mask_bits(tiny))
            make_tiny(&draft, &batch, tiny);
        if (batch.stampable)
            make_stamps(&draft, &batch, tiny);
        if (mask_bits(draft.outline.shows & (draft.stamp == 0)))
            mark_centre(marks, i, &draft, floats_of(1), floats_of(1));
        mark_outline(marks, i, count - i, &item, batch.lens, draft.outline, draft.stamp,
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
            Triple right = triple_load(&facing->right, i);
            Triple up = triple_load(&facing->up, i);
            place_tilted(&draft, &batch, right, up, mirror_x, mirror_y, marks, i);
        } else {
            place_flat(&draft, &batch, false);
            mark_centre(marks, i, &draft, mirror_x, mirror_y);
            mark_word(marks, WORD(Flat, cosine), i, draft.cosine);
            mark_word(marks, WORD(Flat, sine), i, draft.sine);
        }
        Ints tiny = tiny_lanes(&draft, &batch);
        size_t sheet = item->tilted ? WORD(Tilted, sheet) : WORD(Flat, sheet);
        if (item->now.texture)
            ints_store(marks->words[sheet] + i,
                       choose_texels(&draft, item, pose->frame + i, tiny, count - i));
        if (mask_bits(tiny))
            make_tiny(&draft, &batch, tiny);
        mark_outline(marks, i, count - i, item, batch.lens, draft.outline, draft.stamp, draft.color,
                     draft.light);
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
        place_flat(&draft, &batch, true);
        prefetch_lanes(upcoming, i);
        Outline at = draft.outline;
        Ints left = pixel_after(at.left, width), right = pixel_after(at.right, width) - 1;
        Ints top = pixel_after(at.top, height), bottom = pixel_after(at.bottom, height) - 1;
        Ints solid = draft.color < 0; // its alpha is 128 or more
        Ints known =
            at.shows & solid & ~tiny_lanes(&draft, &batch) & (left <= right) & (top <= bottom);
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
