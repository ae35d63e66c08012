#include "renderer/model/value_mipmaps.h"

#include <math.h>

static void pad(uint32_t *frame, const MipLevel *level) {
    for (int y = 0; y < level->height; y++)
        value_row(frame, level, y)[level->width] = value_row(frame, level, y)[level->width - 1];
    memcpy(value_row(frame, level, level->height), value_row(frame, level, level->height - 1),
           (size_t)(level->width + 1) * sizeof(double));
}

// The bilinear mean of those that are not NaN, or NaN if they have under half of the weight.
static double mean_of_present(const double *upper, const double *lower, double right, double down) {
    double sum = 0, total = 0;
    for (int i = 0; i < 4; i++) {
        double value = (i < 2 ? upper : lower)[i % 2];
        double weight = (i % 2 ? right : 1 - right) * (i < 2 ? 1 - down : down);
        if (weight > 0 && !isnan(value)) {
            sum += weight * value;
            total += weight;
        }
    }
    return total >= 0.5 && !isnan(sum) ? sum / total : NAN;
}

// Samples the level before at each texel's centre. For an even size that is a box filter, and an
// odd one shifts nothing.
static void reduce(uint32_t *frame, const MipLevel *to) {
    const MipLevel *from = to - 1;
    const double across = (double)from->width / to->width;
    for (int y = 0; y < to->height; y++) {
        const double level = (y + 0.5) * from->height / to->height - 0.5, down = level - (int)level;
        const double *upper = value_row(frame, from, (int)level), *lower = upper + from->width + 1;
        double *row = value_row(frame, to, y);
        for (int x = 0; x < to->width; x++) {
            const double place = (x + 0.5) * across - 0.5;
            const int i = (int)place;
            const double right = place - i;
            const double top = upper[i] + right * (upper[i + 1] - upper[i]);
            const double bottom = lower[i] + right * (lower[i + 1] - lower[i]);
            const double mean = top + down * (bottom - top);
            row[x] = isnan(mean) ? mean_of_present(upper + i, lower + i, right, down) : mean;
        }
    }
}

void value_levels_make(uint32_t *frame, const MipLevel *levels, int count) {
    pad(frame, levels);
    for (int level = 1; level < count; level++) {
        reduce(frame, &levels[level]);
        pad(frame, &levels[level]);
    }
}
