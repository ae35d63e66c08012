// shaders/liquid_*.frag run the same stages.
#include "renderer/effects/liquid/liquid_stages.h"
#include "renderer/effects/shadows/shadow_lookup.h"
#include "renderer/effects/simd_math.h"
#include "renderer/primitives/raster.h"

void KERNEL(liquid_load)(void *context, size_t band) {
    const LiquidPass *liquid = context;
    const int width = liquid->width, height = liquid->height;
    TargetRect extent = {width, height, 0, 0};
    for (int y = (int)band * LIQUID_BAND; y < MIN(((int)band + 1) * LIQUID_BAND, height); y++)
        for (int x = 0; x < width; x += SIMD_WIDTH) {
            const size_t at = (size_t)y * (size_t)width + (size_t)x;
            const Ints keys = row_load(liquid->from.depths + at, width - x);
            const Ints filled = (keys != KEY_CLEAR) & (LANE_NUMBERS < width - x);
            const Floats depth = key_depths(keys & (int32_t)~liquid->layer->rank_mask);
            const Ints empty = (Ints)floats_of(LIQUID_EMPTY);
            row_store(liquid->from.depths + at, width - x, choose(filled, (Ints)depth, empty));
            row_store(liquid->to.depths + at, width - x, empty);
            row_store(liquid->to.colors + at, width - x, ints_of(0));
            if (mask_bits(filled))
                extent = (TargetRect){MIN(extent.left, x), MIN(extent.top, y),
                                      MAX(extent.right, MIN(x + SIMD_WIDTH, width)), y + 1};
        }
    liquid->extents[band] = extent;
}

static TargetRect band_extent(const LiquidPass *liquid, size_t band) {
    TargetRect extent = liquid->extent;
    extent.top = MAX(extent.top, (int)band * LIQUID_BAND);
    extent.bottom = MIN(extent.bottom, ((int)band + 1) * LIQUID_BAND);
    return extent;
}

// Near the target's edge, a pair of taps draws in until both are inside it.
static int pair_offset(int offset, int place, int size) {
    const int room = MIN(place, size - 1 - place);
    return CLAMP(offset, -room, room);
}

// The taps of one row of pixels.
typedef struct Ring {
    ptrdiff_t across[RING_TAPS], rows[RING_TAPS]; // the second is where a tap's row starts
    int reach, width;
} Ring;

static Ring ring_of_row(const LiquidPass *liquid, int y) {
    Ring ring = {.width = liquid->width};
    for (int i = 0; i < RING_TAPS; i++) {
        const float *pair = liquid->step->pairs[i % RING_PAIRS];
        const int sign = i < RING_PAIRS ? 1 : -1, across = sign * (int)pair[0];
        const int down = pair_offset(sign * (int)pair[1], y, liquid->height);
        ring.across[i] = across;
        ring.rows[i] = (ptrdiff_t)(y + down) * liquid->width;
        ring.reach = MAX(ring.reach, across);
    }
    return ring;
}

static Ints tap_at_edge(const Ring *ring, const void *plane, int tap, int x) {
    const int32_t *row = (const int32_t *)plane + ring->rows[tap];
    int32_t words[SIMD_WIDTH];
    for (int i = 0; i < SIMD_WIDTH; i++) {
        const int place = MIN(x + i, ring->width - 1);
        memcpy(&words[i], row + place + pair_offset((int)ring->across[tap], place, ring->width),
               sizeof *words);
    }
    return ints_load(words);
}

SIMD_INLINE Ints tap_load(const Ring *ring, const void *plane, int tap, int x, bool inside) {
    return inside ? ints_load((const int32_t *)plane + ring->rows[tap] + ring->across[tap] + x)
                  : tap_at_edge(ring, plane, tap, x);
}

SIMD_INLINE void load_depths(LiquidSample taps[RING_TAPS], const Ring *ring, LiquidImage from,
                             int x, bool inside) {
    for (int i = 0; i < RING_TAPS; i++)
        taps[i].depth = (Floats)tap_load(ring, from.depths, i, x, inside);
}

SIMD_INLINE void load_colors(LiquidSample taps[RING_TAPS], const Ring *ring, LiquidImage from,
                             int x, bool inside) {
    for (int i = 0; i < RING_TAPS; i++)
        taps[i].color = tap_load(ring, from.colors, i, x, inside);
}

// The tests in these two only skip what would change nothing.

SIMD_INLINE LiquidSample closed(Projection proj, LiquidSample own, const Ring *ring,
                                LiquidImage from, float stride, int x, bool inside) {
    const LiquidScale scale = liquid_scale(proj, own);
    LiquidSample taps[RING_TAPS], result = own;
    load_depths(taps, ring, from, x, inside);
    Floats nearest = own.depth;
    for (int i = 0; i < RING_PAIRS; i++)
        nearest = floats_min(nearest, pair_middle(taps, i));
    if (mask_bits(nearest < gap_depth(own, scale))) {
        load_colors(taps, ring, from, x, inside);
        result = liquid_fill(proj, own, scale, taps, stride);
    }
    if (mask_bits(liquid_lifts(own, scale, stride)))
        result.depth = floats_min(result.depth, liquid_lift(own, scale, taps, stride));
    return result;
}

SIMD_INLINE LiquidSample smoothed(Projection proj, LiquidSample own, const Ring *ring,
                                  LiquidImage from, float stride, int x, bool inside) {
    const LiquidScale scale = liquid_scale(proj, own);
    const Ints filled = liquid_filled(own.depth);
    if (!mask_bits(filled & (1.01F * DEPTH_STRIDE * scale.samples > stride)))
        return own;
    const Floats radii = stride / scale.samples;
    LiquidSample taps[RING_TAPS], result = own;
    load_depths(taps, ring, from, x, inside);
    result.depth = liquid_smooth_depth(own, scale, taps, radii);
    if (mask_bits(filled & (radii < COLOR_STRIDE))) {
        load_colors(taps, ring, from, x, inside);
        result.color = liquid_smooth_color(own, scale, taps, radii);
    }
    return result;
}

SIMD_INLINE void filter_vector(const LiquidPass *restrict liquid, Projection proj, const Ring *ring,
                               int x, int y, bool inside) {
    const size_t at = (size_t)y * (size_t)ring->width + (size_t)x;
    const int count = inside ? SIMD_WIDTH : ring->width - x;
    const LiquidImage from = liquid->from;
    LiquidSample own = {(Floats)row_load(from.depths + at, count),
                        row_load(from.colors + at, count)};
    own = liquid->step->smooths ? smoothed(proj, own, ring, from, liquid->step->stride, x, inside)
                                : closed(proj, own, ring, from, liquid->step->stride, x, inside);
    row_store(liquid->to.depths + at, count, (Ints)own.depth);
    row_store(liquid->to.colors + at, count, own.color);
}

void KERNEL(liquid_filter)(void *context, size_t band) {
    const LiquidPass *liquid = context;
    const Projection proj = item_projection(liquid->item);
    const TargetRect extent = band_extent(liquid, band);
    for (int y = extent.top; y < extent.bottom; y++) {
        const Ring ring = ring_of_row(liquid, y);
        for (int x = extent.left; x < extent.right; x += SIMD_WIDTH)
            if (x >= ring.reach && x + SIMD_WIDTH + ring.reach <= ring.width)
                filter_vector(liquid, proj, &ring, x, y, true);
            else
                filter_vector(liquid, proj, &ring, x, y, false);
    }
}

// The lanes that are far enough in front of the keys `old` to take the liquid's colour.
SIMD_INLINE Ints clears_keys(const LiquidPass *liquid, Projection proj, LiquidSample own,
                             Ints shows, Ints old, int x, int y) {
    const LiquidScale scale = liquid_scale(proj, own);
    const Floats farthest = own.depth + (1 + 2 * DEEPEST_HOLLOW) * scale.radius;
    Floats across = own.depth, down = own.depth;
    for (unsigned left = mask_bits(shows & (depth_keys(liquid->item, farthest) > old)); left;
         left &= left - 1) {
        const int i = __builtin_ctz(left), stride = (int)(HOLLOW_STRIDE * scale.samples[i]);
        const float *at = liquid->from.depths + (ptrdiff_t)y * liquid->width + x + i;
        const ptrdiff_t dx = pair_offset(stride, x + i, liquid->width);
        const ptrdiff_t dy = (ptrdiff_t)pair_offset(stride, y, liquid->height) * liquid->width;
        across[i] = 0.5F * (at[-dx] + at[dx]);
        down[i] = 0.5F * (at[-dy] + at[dy]);
    }
    return shows &
           (depth_keys(liquid->item, liquid_contact_depth(own, scale, across, down)) <= old);
}

// (x, y) is in the balls' target, whose guard band holds the neighbours of the picture's pixels.
SIMD_INLINE void shade_vector(const LiquidPass *liquid, Projection proj, int x, int y) {
    const Target *target = liquid->target;
    const size_t from = (size_t)y * (size_t)liquid->width + (size_t)x;
    const size_t at =
        (size_t)(y - liquid->guard) * (size_t)target->width + (size_t)(x - liquid->guard);
    const int count = target->width - (x - liquid->guard);
    const float *depths = liquid->from.depths + from;
    const LiquidSample own = {floats_load(depths), ints_load(liquid->from.colors + from)};
    const Ints keys = depth_keys(liquid->item, own.depth), old = row_load(target->keys + at, count);
    const Ints shows = depth_in_range(proj, own.depth) & (keys <= old);
    if (!mask_bits(shows))
        return;
    const Floats xs = to_floats(x + LANE_NUMBERS), ys = floats_of((float)y);
    const Float3 normal =
        liquid_normal(proj, xs, ys, own, floats_load(depths - 1), floats_load(depths + 1),
                      floats_load(depths - liquid->width), floats_load(depths + liquid->width));
    Lighting light = lighting_of(&liquid->item->light);
    if (liquid->item->light.stage == LIGHT_DEFERRED) {
        // Lanes with no liquid must still name a place in the maps.
        const LiquidSample seen = {floats_choose(shows, own.depth, ONES), own.color};
        const Receiver receiver = receiver_at(
            proj, xs, ys, seen.depth, 0, light, float3_choose(shows, normal, light.toward),
            LIQUID_LIFT * liquid_scale(proj, seen).radius, ints_of(0));
        light.visibility = shadow_visibility(liquid->plan, liquid->shadow_maps, receiver,
                                             shows & (float3_dot(normal, light.toward) > 0.0F));
    }
    const Ints color = lit_color(light, normal, own.color | (int32_t)COLOR_ALPHA);
    const Ints covers = clears_keys(liquid, proj, own, shows & (LANE_NUMBERS < count), old, x, y);
    row_store(target->color + at, count,
              choose(covers, color, row_load(target->color + at, count)));
    row_store(target->keys + at, count, choose(shows, keys, old));
    for (int i = 0; liquid->distances && i < MIN(count, SIMD_WIDTH); i++)
        if (shows[i])
            liquid->distances[at + (size_t)i] = layer_distance(liquid->layer, (uint32_t)keys[i]);
}

void KERNEL(liquid_shade)(void *context, size_t band) {
    const LiquidPass *liquid = context;
    const Projection proj = item_projection(liquid->item);
    const TargetRect extent = band_extent(liquid, band);
    for (int y = extent.top; y < extent.bottom; y++)
        for (int x = extent.left; x < extent.right; x += SIMD_WIDTH)
            shade_vector(liquid, proj, x, y);
}
