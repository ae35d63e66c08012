#include "renderer/effects/density/resolve_stages.h"
#include "renderer/effects/simd_math.h"

// Bilinear, which conserves weight. Pixel i of a level lies between the coarser i / 2 and the next.
static void enlarge_row(const double *restrict close, const double *restrict distant,
                        double *restrict fine, int width) {
    for (int i = 0; i < (width + 1) / 2; i++) {
        double left = 0.1875 * close[i] + 0.0625 * distant[i];
        double right = 0.1875 * close[i + 1] + 0.0625 * distant[i + 1];
        fine[2 * i] += 0.75 * left + 0.25 * right;
        fine[2 * i + 1] += 0.25 * left + 0.75 * right;
    }
}

void KERNEL(resolve_enlarge)(void *context, size_t band) {
    const Resolve *resolve = context;
    const Plane *coarse = &resolve->field->planes[resolve->level], *fine = coarse - 1;
    const size_t top = band * FIELD_BAND;
    for (size_t row = top; row < MIN(top + FIELD_BAND, (size_t)fine->height); row++) {
        size_t close = (row / 2 + row % 2) * coarse->pitch;
        size_t distant = (row / 2 + 1 - row % 2) * coarse->pitch, own = row * fine->pitch;
        enlarge_row(coarse->weights + close, coarse->weights + distant, fine->weights + own,
                    fine->width);
        if (fine->moments)
            enlarge_row(coarse->moments + close, coarse->moments + distant, fine->moments + own,
                        fine->width);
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

// Turns moments into means, and finds the extremes.
void KERNEL(resolve_measure)(void *context, size_t band) {
    const Resolve *resolve = context;
    const Field *field = resolve->field;
    const int top = (int)band * FIELD_BAND, width = field->width;
    for (int row = top; row < MIN(top + FIELD_BAND, field->height); row++) {
        size_t start = field_row(field, row);
        const double *restrict weights = field->planes->weights + start;
        if (field->planes->moments)
            for (int x = 0; x < width; x++)
                field->planes->moments[start + (size_t)x] /= weights[x];
        resolve->extremes[row] = extremes_of(weights, resolve->values + start, width,
                                             resolve->logarithmic ? 0 : -INFINITY);
    }
}

// The ratios can pass what floats hold, so their exponents are taken apart first.
static void log_ratios(const double *values, double base, int count, float *restrict logs) {
    float fractions[RUN_ROWS] = {0};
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

// The colours of a run of pixels, which are clear where there is no weight.
static void find_colors(const Resolve *resolve, size_t start, int count,
                        uint32_t *restrict colors) {
    const double *values = resolve->values + start, *range = resolve->range;
    const double *weights = resolve->field->planes->weights + start;
    float places[RUN_ROWS] = {0}, scale = 1;
    int32_t steps[RUN_ROWS];
    // A range of no width has its one value in the middle.
    const bool flat = range[0] == range[1];
    if (resolve->logarithmic && !flat) {
        log_ratios(values, range[0], count, places);
        scale = (float)(1 / (log2(range[1]) - log2(range[0])));
    } else {
        double factor = 1 / (flat ? 1e-5 * fabs(range[0]) + 1e-300 : range[1] - range[0]);
        for (int i = 0; i < count; i++) {
            double place = (values[i] - range[0]) * factor;
            places[i] = (float)(!flat ? place : fabs(place) <= 1 ? 0.5 : place);
        }
    }
    for (int i = 0; i < count; i += SIMD_WIDTH) {
        Floats place = floats_max(floats_load(places + i) * scale, floats_of(0));
        Floats step = floats_min(place, floats_of(1)) * (float)(resolve->color_count - 1);
        ints_store(steps + i, to_ints(step + 0.5F));
    }
    const double way = range[0] <= range[1] ? 1 : -1;
    for (int i = 0; resolve->has_extremes && i < count; i++) {
        if (way * values[i] < way * range[0])
            steps[i] = (int32_t)resolve->color_count + EXTREME_UNDER;
        else if (way * values[i] > way * range[1])
            steps[i] = (int32_t)resolve->color_count + EXTREME_OVER;
    }
    for (int i = 0; i < count; i++)
        steps[i] = weights[i] != 0 ? steps[i] : (int32_t)resolve->color_count;
    for (int i = 0; i < count; i++)
        colors[i] = resolve->colors[steps[i]];
}

static void cover_run(const Resolve *resolve, size_t start, int count, const uint32_t *colors) {
    uint32_t *below = resolve->target->color + start;
    const int32_t *keys = resolve->target->keys;
    for (int i = 0; i < count; i += SIMD_WIDTH) {
        Ints color = row_load(colors + i, count - i);
        if (keys)
            color &= row_load(keys + start + i, count - i) >= (int32_t)resolve->key;
        row_store(below + i, count - i, colors_over(color, row_load(below + i, count - i)));
    }
}

void KERNEL(resolve_color)(void *context, size_t band) {
    const Resolve *resolve = context;
    const Field *field = resolve->field;
    const int factor = resolve->target->width / field->width, top = (int)band * FIELD_BAND;
    const int most = RUN_ROWS / factor;
    uint32_t colors[RUN_ROWS];
    for (int row = top; row < MIN(top + FIELD_BAND, field->height); row++)
        for (int x = 0; x < field->width; x += most) {
            int count = MIN(most, field->width - x);
            find_colors(resolve, field_row(field, row) + (size_t)x, count, colors);
            for (int i = count * factor - 1; factor > 1 && i > 0; i--)
                colors[i] = colors[i / factor];
            for (int y = row * factor; y < (row + 1) * factor; y++)
                cover_run(resolve,
                          (size_t)y * (size_t)resolve->target->width + (size_t)(x * factor),
                          count * factor, colors);
        }
}
