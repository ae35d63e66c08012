// Solid texels are shared out down a quadtree, as in Yuksel's alpha distribution.
#include "renderer/model/alpha_test_mipmaps.h"

#include "base/color.h"

#include <math.h>

// A texel lies on an outline if the coverages about it differ by this much.
#define OUTLINE_CONTRAST 0.875F

// What passes the test under one texel.
typedef struct Sample {
    float coverage;
    uint32_t color; // straight and solid
} Sample;

// A level on its way. A texel is clear until it is decided.
typedef struct Cutout {
    uint32_t *frame;
    const MipLevel *level;
    Sample *samples;
} Cutout;

typedef struct Region {
    int left, top, right, bottom;
} Region;

static Sample *sample_at(Sample *samples, const MipLevel *level, int x, int y) {
    return samples + (size_t)y * (size_t)level->width + (size_t)x;
}

static void add_color(uint32_t color, double weight, double sums[4]) {
    for (int c = 0; c < 3; c++)
        sums[c] += weight * color_channel(color, c);
    sums[3] += weight;
}

static void add_tested(void *frame, const MipLevel *level, int x, int y, double weight,
                       double sums[4]) {
    uint32_t texel = level_row(frame, level, y)[x];
    if (color_channel(texel, 3) >= CUTOUT_ALPHA)
        add_color(texel >= COLOR_ALPHA ? texel : color_unpremultiply(texel), weight, sums);
}

static void add_sample(void *samples, const MipLevel *level, int x, int y, double weight,
                       double sums[4]) {
    const Sample *sample = sample_at(samples, level, x, y);
    add_color(sample->color, weight * sample->coverage, sums);
}

// A sample replaces only those of the level before that have been read. Returns their sum.
static double reduce_samples(const Cutout *cutout, bool first) {
    const MipLevel *to = cutout->level;
    double total = 0, mean[4];
    for (int y = 0; y < to->height; y++)
        for (int x = 0; x < to->width; x++) {
            if (first)
                level_average(cutout->frame, add_tested, to - 1, to, x, y, mean);
            else
                level_average(cutout->samples, add_sample, to - 1, to, x, y, mean);
            Sample sample = {(float)mean[3], COLOR_ALPHA};
            for (int c = 0; mean[3] > 0 && c < 3; c++)
                sample.color |= (uint32_t)(mean[c] / mean[3] + 0.5) << (8 * c);
            *sample_at(cutout->samples, to, x, y) = sample;
            total += mean[3];
        }
    return total;
}

static bool on_outline(const Cutout *cutout, int x, int y) {
    const MipLevel *level = cutout->level;
    float least = 1, most = 0;
    for (int j = MAX(y - 1, 0); j < MIN(y + 2, level->height); j++)
        for (int i = MAX(x - 1, 0); i < MIN(x + 2, level->width); i++) {
            float coverage = sample_at(cutout->samples, level, i, j)->coverage;
            least = MIN(least, coverage);
            most = MAX(most, coverage);
        }
    return most - least >= OUTLINE_CONTRAST;
}

// Along the outline of what is larger than a texel, filtered alpha finds the true edge, which
// dithering would fray.
static void keep_outlines(const Cutout *cutout) {
    const MipLevel *level = cutout->level;
    for (int y = 0; y < level->height; y++)
        for (int x = 0; x < level->width; x++) {
            Sample sample = *sample_at(cutout->samples, level, x, y);
            bool kept = sample.coverage == 1 || (sample.coverage > 0 && on_outline(cutout, x, y));
            uint32_t alpha = kept ? color_byte(sample.coverage) : 0;
            level_row(cutout->frame, level, y)[x] =
                color_premultiply((sample.color & ~COLOR_ALPHA) | alpha << 24);
        }
}

// The coverage of the texels that are undecided.
static double owed(const Cutout *cutout, Region region) {
    double sum = 0;
    for (int y = region.top; y < region.bottom; y++) {
        const uint32_t *texels = level_row(cutout->frame, cutout->level, y);
        const Sample *samples = sample_at(cutout->samples, cutout->level, 0, y);
        for (int x = region.left; x < region.right; x++)
            sum += texels[x] ? 0 : samples[x].coverage;
    }
    return sum;
}

// Makes `count` texels solid, which is what the region is owed, rounded up or down. Each quarter
// gets its whole texels, and the rest go to the greatest remainders.
// NOLINTNEXTLINE(misc-no-recursion): it is no deeper than there are levels
static void distribute(const Cutout *cutout, Region region, int count) {
    const int left = region.left, top = region.top, right = region.right, bottom = region.bottom;
    if (right - left == 1 && bottom - top == 1) {
        level_row(cutout->frame, cutout->level, top)[left] =
            sample_at(cutout->samples, cutout->level, left, top)->color;
        return;
    }
    // Ties go to opposite quarters, so that an even coverage makes no stripes.
    const int x = (left + right) / 2, y = (top + bottom) / 2;
    const Region quarters[] = {
        {left, top, x, y}, {x, y, right, bottom}, {x, top, right, y}, {left, y, x, bottom}};
    double remainders[4];
    int counts[4];
    for (int i = 0; i < 4; i++) {
        double due = owed(cutout, quarters[i]);
        counts[i] = (int)due;
        remainders[i] = due - counts[i];
        count -= counts[i];
    }
    for (; count > 0; count--) {
        int best = 0;
        for (int i = 1; i < 4; i++)
            best = remainders[i] > remainders[best] ? i : best;
        counts[best] += remainders[best] > 0;
        remainders[best] = 0;
    }
    for (int i = 0; i < 4; i++)
        if (counts[i])
            distribute(cutout, quarters[i], counts[i]);
}

bool cutout_reduce(uint32_t *frame, const MipLevel *levels, int count) {
    if (count == 1)
        return true;
    Sample *samples =
        mem_alloc((size_t)levels[1].width * (size_t)levels[1].height * sizeof(Sample));
    if (!samples)
        return false;
    for (const MipLevel *level = levels + 1; level < levels + count; level++) {
        const Cutout cutout = {frame, level, samples};
        const Region whole = {0, 0, level->width, level->height};
        bool sparse = reduce_samples(&cutout, level == levels + 1) < 1;
        keep_outlines(&cutout);
        double due = owed(&cutout, whole);
        int solid = (int)(sparse ? ceil(due) : round(due)); // the last texel never goes
        if (solid)
            distribute(&cutout, whole, solid);
        level_pad(frame, level, sizeof *frame);
    }
    mem_release(samples);
    return true;
}
