// The range rests on means, not on single pixels, so it changes smoothly with the picture.
#include "renderer/effects/density/auto_range.h"

#include <stdlib.h>

// Of the rows that have weight, one in these is too extreme to count, and one in those is averaged.
enum { SKIPPED_ROWS = 128, AVERAGED_ROWS = 32 };
enum { SAMPLE_SIDE = 96, LEAST_SAMPLE = 64 };

#define DEVIATIONS 1.8 // below the mean logarithm, where a log scale starts
// Shares of the range's width. It lags by the first, and beyond the second it starts afresh.
#define SLACK 0.03
#define JUMP 0.2
#define ROUNDING 1e-5 // a relative width that is only the sums' error

static int by_least(const void *left, const void *right) {
    double a = ((const RowExtremes *)left)->least, b = ((const RowExtremes *)right)->least;
    return (a > b) - (a < b);
}

static int by_greatest(const void *left, const void *right) {
    double a = ((const RowExtremes *)left)->greatest, b = ((const RowExtremes *)right)->greatest;
    return (a < b) - (a > b);
}

// Leaves the rows with the most extreme first.
static double typical_extreme(RowExtremes *rows, size_t count, bool greatest) {
    qsort(rows, count, sizeof *rows, greatest ? by_greatest : by_least);
    size_t first = count / SKIPPED_ROWS, last = count / AVERAGED_ROWS;
    double mean = 0;
    for (size_t i = first; i <= last; i++)
        mean += ((greatest ? rows[i].greatest : rows[i].least) - mean) / (double)(i - first + 1);
    return mean;
}

// A glow's edge falls to nothing, so the least pixel would waste most of the colours. 0 if too few
// pixels have weight to tell.
static double faintest_of_note(const Resolve *resolve) {
    const Field *field = resolve->field;
    double count = 0, sum = 0, squares = 0;
    for (int row = 0; row < field->height; row += field->height / SAMPLE_SIDE + 1)
        for (int x = 0; x < field->width; x += field->width / SAMPLE_SIDE + 1) {
            double value = resolve->values[field_row(field, row) + (size_t)x];
            if (!(value > 0 && value < INFINITY))
                continue;
            double logarithm = log(value);
            count++;
            sum += logarithm;
            squares += logarithm * logarithm;
        }
    if (count < LEAST_SAMPLE)
        return 0;
    double mean = sum / count, variance = MAX(squares / count - mean * mean, 0);
    return exp(mean - DEVIATIONS * sqrt(variance));
}

void range_of_picture(const Resolve *resolve, double range[2]) {
    RowExtremes *rows = resolve->extremes;
    size_t count = 0;
    for (int row = 0; row < resolve->field->height; row++)
        if (rows[row].least <= rows[row].greatest)
            rows[count++] = rows[row];
    if (!count) {
        range[0] = resolve->logarithmic;
        range[1] = resolve->logarithmic ? 10 : 1;
        return;
    }
    range[0] = typical_extreme(rows, count, false);
    range[1] = typical_extreme(rows, count, true);
    bool mean = resolve->field->planes->moments;
    if (!mean && resolve->logarithmic) {
        double faintest = faintest_of_note(resolve);
        range[0] = faintest < range[1] ? MAX(range[0], faintest) : range[0];
    } else if (!mean) {
        range[0] = MIN(range[0], 0);
        range[1] = MAX(range[1], 0);
    }
    if (range[1] - range[0] < ROUNDING * fabs(range[1]))
        range[0] = range[1];
}

void range_follow(double range[2], const double wanted[2], bool logarithmic) {
    double width = logarithmic ? log(wanted[1] / wanted[0]) : wanted[1] - wanted[0], lags[2];
    for (int i = 0; i < 2; i++)
        lags[i] = (logarithmic ? log(range[i] / wanted[i]) : range[i] - wanted[i]) / width;
    bool afresh = !(fabs(lags[0]) < JUMP && fabs(lags[1]) < JUMP);
    for (int i = 0; i < 2; i++) {
        double lag = copysign(SLACK * width, lags[i]);
        if (afresh)
            range[i] = wanted[i];
        else if (fabs(lags[i]) > SLACK)
            range[i] = logarithmic ? wanted[i] * exp(lag) : wanted[i] + lag;
    }
}
