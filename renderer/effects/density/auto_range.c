// The range rests on means, not on single pixels, so it changes smoothly with the picture.
#include "renderer/effects/density/auto_range.h"

// Of the rows that have weight, one in these is too extreme to count, and one in those is averaged.
enum { SKIPPED_ROWS = 128, AVERAGED_ROWS = 32 };
enum { LEAST_SAMPLE = 64 };

#define DEVIATIONS 1.8 // below the mean logarithm, where a log scale starts
// Shares of the range's width. It lags by the first, and beyond the second it starts afresh.
#define SLACK 0.03
#define JUMP 0.2
#define LEAST_OPACITY 0.25 // of the faint end of categories on a log scale
#define ROUNDING 1e-5      // a relative width that is only the sums' error

static bool is_beyond(RowExtremes a, RowExtremes b, bool greatest) {
    return greatest ? a.greatest > b.greatest : a.least < b.least;
}

// Leaves the rows with the most extreme first, in order.
static double typical_extreme(RowExtremes *rows, size_t count, bool greatest) {
    size_t first = count / SKIPPED_ROWS, last = count / AVERAGED_ROWS;
    for (size_t i = 1; i < count; i++) {
        const RowExtremes row = rows[i];
        size_t at = MIN(i, last);
        if (i > last && !is_beyond(row, rows[last], greatest))
            continue;
        rows[i] = rows[at];
        for (; at && is_beyond(row, rows[at - 1], greatest); at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
    double mean = 0;
    for (size_t i = first; i <= last; i++)
        mean += ((greatest ? rows[i].greatest : rows[i].least) - mean) / (double)(i - first + 1);
    return mean;
}

void summary_add_sample(FieldSummary *summary, double value) {
    if (!(value > 0 && value < INFINITY))
        return;
    const double logarithm = log(value);
    summary->sample_count++;
    summary->log_sum += logarithm;
    summary->log_squares += logarithm * logarithm;
}

// A glow's edge falls to nothing, so the least pixel would waste most of the colours. 0 if too few
// pixels have weight to tell.
static double faintest_of_note(const FieldSummary *summary) {
    const double count = summary->sample_count;
    if (count < LEAST_SAMPLE)
        return 0;
    double mean = summary->log_sum / count,
           variance = MAX(summary->log_squares / count - mean * mean, 0);
    return exp(mean - DEVIATIONS * sqrt(variance));
}

void range_of_picture(const Field *field, FieldSummary *summary, double range[2]) {
    RowExtremes *rows = summary->extremes;
    size_t count = 0;
    for (int row = 0; row < field->height; row++)
        if (rows[row].least <= rows[row].greatest)
            rows[count++] = rows[row];
    if (!count) {
        range[0] = field_is_log(field);
        range[1] = field_is_log(field) ? 10 : 1;
        return;
    }
    range[0] = typical_extreme(rows, count, false);
    range[1] = typical_extreme(rows, count, true);
    if (field_needs_samples(field)) {
        double faintest = faintest_of_note(summary);
        range[0] = faintest < range[1] ? MAX(range[0], faintest) : range[0];
    } else if (!field->mean) {
        range[0] = MIN(range[0], 0);
        range[1] = MAX(range[1], 0);
    }
    if (range[1] - range[0] < ROUNDING * fabs(range[1]))
        range[0] = range[1];
    if (field->categorical && field_is_log(field)) {
        // Only an opaque pixel has its swatch's colour, and lone points must not be clear.
        range[1] = sqrt(range[0]) * sqrt(range[1]);
        range[0] *= MIN(pow(range[0] / range[1], LEAST_OPACITY / (1 - LEAST_OPACITY)), 0.5);
    }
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
