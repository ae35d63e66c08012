// shaders/ssao_*.frag run the same stages.
#include "base/color.h"
#include "renderer/effects/simd_math.h"
#include "renderer/effects/ssao/ssao_stages.h"
#include "renderer/frame/depth_key.h"

SIMD_INLINE Floats depth_of_keys(const SsaoPass *ssao, Ints keys) {
    Floats depth = key_depths(keys & (int32_t)~ssao->layer->rank_mask);
    if (!ssao->layer->view->orthographic)
        depth = floats_log2(floats_abs(depth));
    depth = within(depth * ssao->shading.depth_scale, -SSAO_LIMIT, SSAO_LIMIT);
    return floats_choose(keys == KEY_CLEAR, floats_of(SSAO_EMPTY), depth);
}

// Fills a slab's rows from `first` up to `end` with the depths of the picture's, `top` further on.
static void read_depths(const SsaoPass *shared, Slab slab, int top, int first, int end) {
    const SsaoPass *restrict ssao = shared;
    const int width = ssao->target->width, step = ssao->shading.step;
    const int left = MAX(ssao->box.left * step - ssao->shading.margin, 0);
    const int right = MIN(ssao->box.right * step + ssao->shading.margin, width);
    for (int row = first; row < end; row++) {
        float *restrict depths = slab_row(slab, row);
        if (top + row < 0 || top + row >= ssao->target->height) {
            for (int x = left; x < right; x += SIMD_WIDTH)
                floats_store(depths + x, floats_of(SSAO_OUTSIDE));
            continue;
        }
        const int32_t *keys = ssao->target->keys + (size_t)(top + row) * (size_t)width;
        int x = left;
        for (; x + SIMD_WIDTH <= right; x += SIMD_WIDTH) {
            const Ints own = ints_load(keys + x);
            floats_store(depths + x, mask_bits(own != KEY_CLEAR) ? depth_of_keys(ssao, own)
                                                                 : floats_of(SSAO_EMPTY));
        }
        for (; x < right; x++)
            depths[x] = depth_of_keys(ssao, ints_of(keys[x]))[0];
    }
}

// One surface's depth, from `step` rows.
SIMD_INLINE Floats merge_rows(const SsaoTaps *shading, Slab slab, int x, Floats side) {
    Floats extreme = floats_of(SSAO_OUTSIDE);
    Mean mean = mean_of(0);
    for (int row = 0; row < shading->step; row++)
        extreme = cell_extreme(extreme, floats_load(slab_row(slab, row) + x), side);
    if (!mask_bits(ssao_filled(extreme)))
        return floats_of(SSAO_EMPTY);
    for (int row = 0; row < shading->step; row++)
        mean =
            cell_add(mean, extreme, floats_load(slab_row(slab, row) + x), side, shading->tolerance);
    return cell_depth(mean);
}

// The cells that pixels lie in. `x` need not be whole, and is above -step.
SIMD_INLINE Ints cells_of(Floats x, int step) {
    return to_ints((x + 0.25F) / (float)step + 1) - 1;
}

SIMD_INLINE Floats side_of(Ints column, int row) {
    return to_floats(1 - 2 * ((column + row) & 1));
}

static void reduce_row(const SsaoPass *ssao, const SsaoScratch *own, int row) {
    const SsaoTaps *shading = &ssao->shading;
    const int step = shading->step, first = ssao->box.left, columns = ssao->box.right;
    float *line = own->lines.origin, *cells = slab_row(ssao->cells, row);
    read_depths(ssao, own->depths, row * step, 0, step);
    for (int x = first * step; x < columns * step; x += SIMD_WIDTH) {
        Floats side = side_of(cells_of(to_floats(x + LANE_NUMBERS), step), row);
        floats_store(line + x, merge_rows(shading, own->depths, x, side));
    }
    for (int i = 0; i < step; i++) {
        float *strip = slab_row(own->strips, i);
        for (int column = first; column < columns; column++)
            strip[column] = line[column * step + i];
    }
    for (int column = first; column < columns; column += SIMD_WIDTH) {
        Floats depth =
            merge_rows(shading, own->strips, column, side_of(column + LANE_NUMBERS, row));
        Ints inside = column + LANE_NUMBERS < columns;
        floats_store(cells + column, floats_choose(inside, depth, floats_of(SSAO_OUTSIDE)));
    }
}

static int band_top(const SsaoPass *ssao, size_t band) {
    return ssao->box.top + (int)band * SSAO_BAND;
}

static int band_end(const SsaoPass *ssao, size_t band) {
    bool wanted = !drawing_cancelled(ssao->drawing);
    return wanted ? MIN(band_top(ssao, band + 1), ssao->box.bottom) : 0;
}

void KERNEL(ssao_reduce)(void *context, size_t band) {
    const SsaoPass *ssao = context;
    for (int row = band_top(ssao, band); row < band_end(ssao, band); row++)
        reduce_row(ssao, &ssao->scratch[thread_pool_index()], row);
}

static void find_offsets(ptrdiff_t *offsets, const Tap *taps, int count, Slab slab) {
    for (int i = 0; i < count; i++)
        offsets[i] = (ptrdiff_t)taps[i].y * slab.pitch + (ptrdiff_t)taps[i].x;
}

SIMD_INLINE Floats occlusion_at(const float *at, const Tap *taps, const ptrdiff_t *offsets,
                                int count) {
    Floats depth = floats_load(at);
    Mean mean = occlusion_start((float)count);
    for (int i = 0; i < count; i++)
        mean = occlusion_add(mean, depth, floats_load(at + offsets[i]),
                             floats_load(at - offsets[i]), taps[i].inverse, taps[i].doubt);
    return mean.sum / mean.weight;
}

void KERNEL(ssao_occlude)(void *context, size_t band) {
    const SsaoPass *ssao = context;
    const SsaoTaps *shading = &ssao->shading;
    ptrdiff_t offsets[FAR_TAPS];
    find_offsets(offsets, shading->distant, FAR_TAPS, ssao->cells);
    for (int row = band_top(ssao, band); row < band_end(ssao, band); row++)
        for (int column = ssao->box.left; column < ssao->box.right; column += SIMD_WIDTH) {
            const float *at = slab_row(ssao->cells, row) + column;
            Ints filled = ssao_filled(floats_load(at));
            if (!mask_bits(filled))
                continue;
            Floats occlusion = occlusion_at(at, shading->distant, offsets, FAR_TAPS);
            floats_store(slab_row(ssao->found, row) + column,
                         floats_choose(filled, occlusion, floats_of(0)));
        }
}

void KERNEL(ssao_blur)(void *context, size_t band) {
    const SsaoPass *ssao = context;
    for (int row = band_top(ssao, band); row < band_end(ssao, band); row++)
        for (int column = ssao->box.left; column < ssao->box.right; column += SIMD_WIDTH) {
            const Floats depth = floats_load(slab_row(ssao->cells, row) + column);
            if (!mask_bits(ssao_filled(depth)))
                continue;
            Mean mean = mean_of(0);
            for (int i = 0; i < BLUR_TAPS; i++) {
                const int x = column + i % 3 - 1, y = row + i / 3 - 1;
                mean = cell_share(mean, depth, floats_load(slab_row(ssao->cells, y) + x),
                                  floats_load(slab_row(ssao->found, y) + x), blur_weight(i),
                                  ssao->shading.tolerance);
            }
            floats_store(slab_row(ssao->occlusion, row) + column,
                         floats_choose(ssao_filled(depth), mean.sum / mean.weight, ZEROS));
        }
}

// A row of the grid, with each cell repeated for the pixels that have it to their left. The cell to
// a pixel's right is then `step` further on.
typedef struct Spread {
    const float *depths, *occlusion;
} Spread;

static const float *spread_line(const SsaoPass *ssao, const float *cells, float *line) {
    const int step = ssao->shading.step;
    for (int column = ssao->box.left - 1; column <= ssao->box.right; column++)
        for (int i = 0; i < step; i += SIMD_WIDTH)
            floats_store(line + (column + 1) * step + i, floats_of(cells[column]));
    return line + (step + 1) / 2;
}

static Spread spread_row(const SsaoPass *ssao, Slab lines, int row) {
    int line = 2 * (row & 1);
    return (Spread){spread_line(ssao, slab_row(ssao->cells, row), slab_row(lines, line)),
                    spread_line(ssao, slab_row(ssao->occlusion, row), slab_row(lines, line + 1))};
}

// What shades one row of pixels.
typedef struct Shader {
    SsaoTaps shading;
    ptrdiff_t close[NEAR_TAPS], edges[OUTLINE_TAPS];
    Spread spread[2]; // above and below
    float down;       // from the one to the other
} Shader;

SIMD_INLINE Floats distant_occlusion(const Shader *shader, Floats depth, int x) {
    const int step = shader->shading.step;
    Floats from_middle = to_floats(x + LANE_NUMBERS) - 0.5F * (float)(step - 1);
    Floats across = from_middle / (float)step - to_floats(cells_of(from_middle, step));
    Mean mean = mean_of(0);
    for (int i = 0; i < 4; i++) {
        Spread spread = shader->spread[i / 2];
        int at = x + i % 2 * step;
        Floats nearness = (i % 2 ? across : 1 - across) * (i / 2 ? shader->down : 1 - shader->down);
        mean = cell_share(mean, depth, floats_load(spread.depths + at),
                          floats_load(spread.occlusion + at), nearness, shader->shading.tolerance);
    }
    return mean.sum / mean.weight;
}

SIMD_INLINE Floats light_at(const Shader *shader, const float *at, int x) {
    const SsaoTaps *shading = &shader->shading;
    Floats depth = floats_load(at), light = floats_of(1), edges = floats_of(0);
    if (shading->occlusion > 0)
        light = occlusion_light(occlusion_at(at, shading->close, shader->close, NEAR_TAPS),
                                distant_occlusion(shader, depth, x), shading->occlusion);
    for (int i = 0; shading->outline > 0 && i < OUTLINE_TAPS; i++)
        edges += outline_edge(depth, floats_load(at + shader->edges[i]),
                              floats_load(at - shader->edges[i]), shading->edges[i].inverse);
    return light * outline_light(edges, shading->outline);
}

static void shade_row(const Shader *restrict shader, const float *depths, uint32_t *colors,
                      int left, int width) {
    for (int x = left; x < width; x += SIMD_WIDTH) {
        Ints filled = ssao_filled(floats_load(depths + x));
        if (!mask_bits(filled))
            continue;
        Ints light = choose(filled, unit_to_byte(light_at(shader, depths + x, x)), ints_of(255));
        Colors factor = colors_split(light * 0x010101 | (int32_t)COLOR_ALPHA);
        Ints before = row_load(colors + x, width - x);
        row_store(colors + x, width - x, colors_join(colors_product(colors_split(before), factor)));
    }
}

void KERNEL(ssao_shade)(void *context, size_t band) {
    const SsaoPass *ssao = context;
    const SsaoScratch *own = &ssao->scratch[thread_pool_index()];
    const Target *target = ssao->target;
    const int step = ssao->shading.step, margin = ssao->shading.margin;
    const int top = band_top(ssao, band) * step;
    const int end = MIN(band_end(ssao, band) * step, target->height);
    Shader shader = {.shading = ssao->shading};
    find_offsets(shader.close, shader.shading.close, NEAR_TAPS, own->depths);
    find_offsets(shader.edges, shader.shading.edges, OUTLINE_TAPS, own->depths);
    read_depths(ssao, own->depths, top, -margin, end - top + margin);
    for (int y = top, spread = INT32_MIN; y < end; y++) {
        float from_middle = ((float)y + 0.5F) / (float)step - 0.5F;
        int above = (int)floorf(from_middle);
        if (above != spread && shader.shading.occlusion > 0) {
            shader.spread[0] = y == top ? spread_row(ssao, own->lines, above) : shader.spread[1];
            shader.spread[1] = spread_row(ssao, own->lines, above + 1);
            spread = above;
        }
        shader.down = from_middle - (float)above;
        shade_row(&shader, slab_row(own->depths, y - top),
                  target->color + (size_t)y * (size_t)target->width, ssao->box.left * step,
                  MIN(ssao->box.right * step, target->width));
    }
}
