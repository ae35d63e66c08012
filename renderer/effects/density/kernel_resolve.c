// shaders/density_*.frag run the same stages.
#include "renderer/effects/density/color_formula.h"
#include "renderer/effects/density/resolve_stages.h"
#include "renderer/effects/simd_math.h"

// Bilinear, which conserves weight. Pixel i of a level lies between the coarser i / 2 and the next.
static void enlarge_row(const double *restrict close, const double *restrict distant,
                        double *restrict fine, int first, int end) {
    for (int i = first; i < end; i++) {
        double left = 0.1875 * close[i] + 0.0625 * distant[i];
        double right = 0.1875 * close[i + 1] + 0.0625 * distant[i + 1];
        fine[2 * i] += 0.75 * left + 0.25 * right;
        fine[2 * i + 1] += 0.25 * left + 0.75 * right;
    }
}

void KERNEL(resolve_enlarge)(void *context, size_t band) {
    const Resolve *resolve = context;
    const Plane *coarse = &resolve->field->planes[resolve->level], *fine = coarse - 1;
    const int first = resolve->left, end = MIN(resolve->right, (fine->width + 1) / 2);
    const size_t top = MAX(band * FIELD_BAND, 2 * (size_t)resolve->top);
    const size_t bottom =
        MIN((band + 1) * FIELD_BAND, (size_t)MIN(2 * resolve->bottom, fine->height));
    for (size_t row = top; row < bottom; row++) {
        size_t close = (row / 2 + row % 2) * coarse->pitch;
        size_t distant = (row / 2 + 1 - row % 2) * coarse->pitch, own = row * fine->pitch;
        if (fine->touched)
            plane_fill_gaps(fine, own + 2 * (size_t)first, own + 2 * (size_t)end, true);
        enlarge_row(coarse->weights + close, coarse->weights + distant, fine->weights + own, first,
                    end);
        for (int i = 0; i < fine->moment_count; i++)
            enlarge_row(coarse->moments[i] + close, coarse->moments[i] + distant,
                        fine->moments[i] + own, first, end);
    }
}

static RowExtremes extremes_of(const double *weights, const double *values, int width,
                               double above) {
    Doubles least = INFINITY + (Doubles){0}, greatest = -least;
    const Doubles lanes = doubles_of_half(to_floats(LANE_NUMBERS), 0);
    for (int x = 0; x < width; x += SIMD_DOUBLES) {
        Doubles value = doubles_load(values + x);
        Longs counts = (doubles_load(weights + x) != 0) & (value > above) & (value < INFINITY) &
                       (lanes < (double)(width - x));
        least = doubles_choose(counts & (value < least), value, least);
        greatest = doubles_choose(counts & (value > greatest), value, greatest);
    }
    RowExtremes extremes = {INFINITY, -INFINITY};
    for (int i = 0; i < SIMD_DOUBLES; i++)
        extremes =
            (RowExtremes){MIN(extremes.least, least[i]), MAX(extremes.greatest, greatest[i])};
    return extremes;
}

// Makes the numbers of a row's pixels into one run, by filling its gaps or by closing them.
static RowPixels make_run(const Field *field, size_t start) {
    enum { WIDEST_GAPS = 3 };
    const Plane *plane = field->planes;
    const Touched touched = plane_touched(plane, start, field->width);
    const int width = touched.end - touched.first;
    if (width <= WIDEST_GAPS * touched.count) {
        if (width > touched.count)
            plane_fill_gaps(plane, start + (size_t)touched.first, start + (size_t)touched.end,
                            false);
        return (RowPixels){touched.first, width, false};
    }
    size_t places[RUN_ROWS], next = start;
    for (int done = 0; done < touched.count; done += RUN_ROWS) {
        const int count = MIN(RUN_ROWS, touched.count - done);
        const size_t to = start + (size_t)done;
        plane_list_touched(plane, &next, places, count);
        for (int i = 0; i < count; i++)
            plane->weights[to + (size_t)i] = plane->weights[places[i]];
        for (int moment = 0; moment < plane->moment_count; moment++)
            for (int i = 0; i < count; i++)
                plane->moments[moment][to + (size_t)i] = plane->moments[moment][places[i]];
    }
    return (RowPixels){0, touched.count, true};
}

// Turns moments into means, and finds the extremes.
void KERNEL(resolve_measure)(void *context, size_t band) {
    const Resolve *resolve = context;
    const Field *field = resolve->field;
    const int top = (int)band * FIELD_BAND;
    for (int row = top; row < MIN(top + FIELD_BAND, field->height); row++) {
        const RowPixels pixels = resolve->rows[row] = make_run(field, field_row(field, row));
        const size_t start = field_row(field, row) + (size_t)pixels.first;
        const double *restrict weights = field->planes->weights + start;
        for (int i = 0; i < field->planes->moment_count; i++)
            for (int x = 0; x < pixels.count; x++)
                field->planes->moments[i][start + (size_t)x] /= weights[x];
        resolve->summary.extremes[row] = extremes_of(weights, resolve->values + start, pixels.count,
                                                     field_is_log(field) ? 0 : -INFINITY);
    }
}

// The ratios can pass what floats hold, so their exponents are taken apart first.
static void log_ratios(const double *values, double base, int count, float *restrict logs) {
    float fractions[RUN_ROWS + SIMD_WIDTH];
    floats_store(fractions + count, ONES);
    const double per_base = 1 / base;
    for (int i = 0; i < count; i++) {
        double ratio = values[i] * per_base, fraction;
        int64_t bits;
        memcpy(&bits, &ratio, sizeof bits);
        int32_t high = (int32_t)(bits >> 32);
        bits = (bits & 0xfffffffffffff) | 0x3ff0000000000000;
        memcpy(&fraction, &bits, sizeof bits);
        logs[i] = (float)((high >> 20) - 1023); // far below 0 for a ratio of 0 or less
        fractions[i] = (float)fraction;
    }
    for (int i = 0; i < count; i += SIMD_WIDTH)
        floats_store(logs + i, floats_load(logs + i) + floats_log2(floats_load(fractions + i)));
}

// Gives white pixels their mean colours, which negative weights can put out of range.
static void tint_by_means(const Plane *plane, size_t start, int count, uint32_t *restrict colors) {
    for (int i = 0; i < count; i++) {
        uint32_t mean = COLOR_ALPHA;
        for (int channel = 0; channel < COLOR_MOMENTS; channel++)
            mean |= color_byte(plane->moments[channel][start + (size_t)i] * (1.0 / 255))
                    << 8 * channel;
        colors[i] = color_product(colors[i], mean);
    }
}

// The colours of a run of pixels, which are clear where there is no weight.
static void find_colors(const Resolve *resolve, size_t start, int count,
                        uint32_t *restrict colors) {
    const Coloring coloring = resolve->coloring;
    const double *values = resolve->values + start, *range = coloring.range;
    const double *weights = resolve->field->planes->weights + start;
    float places[RUN_ROWS + SIMD_WIDTH];
    int32_t steps[RUN_ROWS];
    floats_store(places + count, ZEROS);
    if (coloring.logarithmic)
        log_ratios(values, range[0], count, places);
    else
        for (int i = 0; i < count; i++)
            places[i] = (float)((values[i] - range[0]) * coloring.scale);
    const float scale = coloring.logarithmic ? (float)coloring.scale : 1;
    for (int i = 0; i < count; i += SIMD_WIDTH)
        ints_store(steps + i, color_step(floats_load(places + i) * scale, coloring.single,
                                         coloring.color_count));
    const double way = range[0] <= range[1] ? 1 : -1;
    for (int i = 0; coloring.has_extremes && i < count; i++) {
        if (way * values[i] < way * range[0])
            steps[i] = coloring.color_count + EXTREME_UNDER;
        else if (way * values[i] > way * range[1])
            steps[i] = coloring.color_count + EXTREME_OVER;
    }
    for (int i = 0; i < count; i++)
        steps[i] = weights[i] != 0 ? steps[i] : coloring.color_count;
    for (int i = 0; i < count; i++)
        colors[i] = coloring.colors[steps[i]];
    if (resolve->field->categorical)
        tint_by_means(resolve->field->planes, start, count, colors);
}

// See primitives/peel_formula.h.
SIMD_INLINE Ints seen_through(Ints color, Ints front) {
    const Colors own = colors_split(color), layers = colors_split(front);
    const Colors seen = colors_product(own, colors_gray(255 - colors_alpha(layers)));
    return colors_add(colors_join(seen),
                      colors_join(colors_product(layers, colors_gray(colors_alpha(own)))));
}

static void cover_run(const Resolve *resolve, size_t start, int count, const uint32_t *colors) {
    uint32_t *below = resolve->target->color + start;
    const int32_t *keys = resolve->target->keys;
    for (int i = 0; i < count; i += SIMD_WIDTH) {
        Ints color = row_load(colors + i, count - i);
        color &= row_load(keys + start + i, count - i) >= (int32_t)resolve->key;
        if (resolve->target->front)
            color = seen_through(color, row_load(resolve->target->front + start + i, count - i));
        row_store(below + i, count - i, colors_over(color, row_load(below + i, count - i)));
    }
}

// The same for single pixels of the target, `step` times each of `columns` on from `start`.
static void cover_pixels(const Resolve *resolve, size_t start, size_t step, const size_t *columns,
                         int count, const uint32_t *colors) {
    uint32_t *pixels = resolve->target->color + start;
    const int32_t *keys = resolve->target->keys;
    uint32_t shown[RUN_ROWS + SIMD_WIDTH], below[RUN_ROWS + SIMD_WIDTH];
    ints_store(shown + count, ints_of(0));
    ints_store(below + count, ints_of(0));
    for (int i = 0; i < count; i++) {
        below[i] = pixels[columns[i] * step];
        shown[i] = keys[start + columns[i] * step] >= (int32_t)resolve->key ? colors[i] : 0;
    }
    for (int i = 0; resolve->target->front && i < count; i++) {
        const uint32_t front = resolve->target->front[start + columns[i] * step];
        shown[i] = (uint32_t)seen_through(ints_of((int32_t)shown[i]), ints_of((int32_t)front))[0];
    }
    for (int i = 0; i < count; i += SIMD_WIDTH)
        ints_store(below + i, colors_over(ints_load(shown + i), ints_load(below + i)));
    for (int i = 0; i < count; i++)
        pixels[columns[i] * step] = below[i];
}

static void color_row(const Resolve *resolve, int row) {
    const Field *field = resolve->field;
    const RowPixels pixels = resolve->rows[row];
    const size_t start = field_row(field, row), pitch = (size_t)resolve->target->width;
    const int factor = resolve->target->width / field->width, most = RUN_ROWS / factor;
    uint32_t colors[RUN_ROWS];
    size_t columns[RUN_ROWS], next = start;
    for (int x = pixels.first; x < pixels.first + pixels.count; x += most) {
        const int count = MIN(most, pixels.first + pixels.count - x);
        find_colors(resolve, start + (size_t)x, count, colors);
        if (pixels.packed) {
            plane_list_touched(field->planes, &next, columns, count);
            for (int i = 0; i < count; i++)
                columns[i] -= start;
            for (int i = 0; i < factor * factor; i++)
                cover_pixels(resolve,
                             (size_t)(row * factor + i / factor) * pitch + (size_t)(i % factor),
                             (size_t)factor, columns, count, colors);
            continue;
        }
        for (int i = count * factor - 1; factor > 1 && i > 0; i--)
            colors[i] = colors[i / factor];
        for (int y = row * factor; y < (row + 1) * factor; y++)
            cover_run(resolve, (size_t)y * pitch + (size_t)(x * factor), count * factor, colors);
    }
}

void KERNEL(resolve_color)(void *context, size_t band) {
    const Resolve *resolve = context;
    const int top = (int)band * FIELD_BAND;
    for (int row = top; row < MIN(top + FIELD_BAND, resolve->field->height); row++)
        color_row(resolve, row);
}
