#include "renderer/model/texture.h"

#include "base/color.h"
#include "base/hash_table.h"
#include "renderer/model/alpha_test_mipmaps.h"
#include "renderer/model/column_chunk.h"

#include <float.h>
#include <math.h>

static void add_texel(void *frame, const MipLevel *level, int x, int y, double weight,
                      double sums[4]) {
    for (int c = 0; c < 4; c++)
        sums[c] += weight * color_channel(level_row(frame, level, y)[x], c);
}

static void reduce_colors(uint32_t *frame, const MipLevel *to) {
    for (int y = 0; y < to->height; y++)
        for (int x = 0; x < to->width; x++) {
            double mean[4];
            level_average(frame, add_texel, to - 1, to, x, y, mean);
            uint32_t texel = 0;
            for (int c = 0; c < 4; c++)
                texel |= (uint32_t)(mean[c] + 0.5) << (8 * c);
            level_row(frame, to, y)[x] = texel;
        }
    level_pad(frame, to, sizeof *frame);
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
static void reduce_values(uint32_t *frame, const MipLevel *to) {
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
    level_pad(frame, to, sizeof(double));
}

// Where a row of a frame begins in the sheet's bytes.
static size_t sheet_offset(const Sheet *sheet, int index, int y) {
    int left = index % sheet->columns * (sheet->width / sheet->columns);
    int above = index / sheet->columns * (sheet->height / sheet->rows);
    return ((size_t)(above + y) * (size_t)sheet->width + (size_t)left) * (size_t)sheet->channels;
}

// Apart from the corner, everything is made from the premultiplied texels. So nothing is lost with
// the straight ones.
static void copy_frame(Texture *texture, const Sheet *sheet, int index, uint32_t *frame) {
    const MipLevel *top = texture->levels;
    uint64_t sums[4] = {0};
    for (int y = 0; y < top->height; y++) {
        const uint8_t *pixel = sheet->pixels + sheet_offset(sheet, index, y);
        for (int x = 0; x < top->width; x++, pixel += sheet->channels) {
            uint32_t alpha = sheet->channels == 4 ? pixel[3] : 255;
            uint32_t color = alpha << 24 | (uint32_t)(pixel[2] << 16 | pixel[1] << 8 | pixel[0]);
            if (!x && !y)
                frame[TEXEL_CORNER] = color | COLOR_ALPHA;
            uint32_t texel = alpha == 255 ? color : color_premultiply(color);
            level_row(frame, top, y)[x] = texel;
            texture->translucent |= alpha > 0 && alpha < 255;
            texture->solid |= alpha == 255;
            for (int c = 0; c < 4; c++)
                sums[c] += color_channel(texel, c);
        }
    }
    frame[TEXEL_MEAN] = 0;
    if (!sums[3])
        return;
    uint64_t area = (uint64_t)top->width * (uint64_t)top->height;
    for (int c = 0; c < 3; c++)
        frame[TEXEL_MEAN] |= (uint32_t)((255 * sums[c] + sums[3] / 2) / sums[3]) << (8 * c);
    frame[TEXEL_MEAN] |= (uint32_t)MAX(1, (sums[3] + area / 2) / area) << 24;
}

static void measure_row(Texture *texture, double *row, int width) {
    double least = texture->least, positive = texture->least_positive, greatest = texture->greatest;
    for (int x = 0; x < width; x++) {
        const double value = row[x];
        if (fabs(value) <= DBL_MAX) {
            least = MIN(least, value);
            greatest = MAX(greatest, value);
            positive = MIN(positive, value > 0 ? value : positive);
        } else if (isnan(value)) {
            row[x] = NAN; // which a sampler knows by its high word alone
        }
    }
    texture->least = least;
    texture->least_positive = positive;
    texture->greatest = greatest;
}

static void copy_values(Texture *texture, const Sheet *sheet, int index, uint32_t *frame) {
    const MipLevel *top = texture->levels;
    for (int y = 0; y < top->height; y++) {
        double *row = value_row(frame, top, y);
        sheet->read_values(sheet->values, sheet_offset(sheet, index, y), (size_t)top->width, row);
        measure_row(texture, row, top->width);
    }
}

static bool has_holes(const Sheet *sheet) {
    int width = sheet->width / sheet->columns, height = sheet->height / sheet->rows;
    for (int index = 0; sheet->channels == 4 && index < sheet->count; index++)
        for (int y = 0; y < height; y++) {
            const uint8_t *row = sheet->pixels + sheet_offset(sheet, index, y);
            for (int x = 0; x < width; x++)
                if (row[4 * x + 3] < CUTOUT_ALPHA)
                    return true;
        }
    return false;
}

static MipLevel add_level(Texture *texture, int width, int height) {
    MipLevel level = {(int32_t)texture->frame_texels, width, height};
    texture->frame_texels +=
        (size_t)(width + 1) * (size_t)(height + 1) * (texture->has_values ? 2 : 1);
    return level;
}

// False when memory runs out.
static bool make_frame(Texture *texture, const Sheet *sheet, int index, bool holes) {
    uint32_t *frame = texture->texels + texture->frame_texels * (size_t)index;
    if (texture->has_values) {
        copy_values(texture, sheet, index, frame);
        level_pad(frame, texture->levels, sizeof(double));
        for (int level = 1; level < texture->level_count; level++)
            reduce_values(frame, &texture->levels[level]);
        return true;
    }
    copy_frame(texture, sheet, index, frame);
    level_pad(frame, texture->levels, sizeof *frame);
    for (int level = 1; level < texture->level_count; level++)
        reduce_colors(frame, &texture->levels[level]);
    if (holes && !cutout_reduce(frame, texture->cutout_levels, texture->level_count))
        return false;
    uint32_t last = frame[texture->cutout_levels[texture->level_count - 1].offset];
    uint32_t mean = holes ? color_unpremultiply(last) : frame[TEXEL_MEAN];
    frame[TEXEL_CUTOUT_MEAN] = color_channel(mean, 3) >= CUTOUT_ALPHA ? mean | COLOR_ALPHA : 0;
    return true;
}

Texture *texture_create(const Sheet *sheet) {
    Texture header = {.generation = generation_next(),
                      .frame_count = sheet->count,
                      .columns = MIN(sheet->columns, sheet->count),
                      .nearest = sheet->nearest,
                      .solid = sheet->values,
                      .has_values = sheet->values,
                      .least = INFINITY,
                      .least_positive = INFINITY,
                      .greatest = -INFINITY,
                      .frame_texels = sheet->values ? 0 : TEXEL_LEVELS};
    const bool holes = has_holes(sheet);
    int width = sheet->width / sheet->columns, height = sheet->height / sheet->rows;
    for (;; width = (width + 1) / 2, height = (height + 1) / 2) {
        int level = header.level_count++;
        header.levels[level] = add_level(&header, width, height);
        header.cutout_levels[level] =
            holes && level ? add_level(&header, width, height) : header.levels[level];
        if (width == 1 && height == 1)
            break;
    }
    size_t size = header.frame_texels * (size_t)sheet->count * sizeof(uint32_t);
    Texture *texture = mem_alloc(sizeof header + size);
    if (!texture)
        return NULL;
    *texture = header;
    for (int index = 0; index < sheet->count; index++)
        if (!make_frame(texture, sheet, index, holes)) {
            mem_release(texture);
            return NULL;
        }
    int shape[] = {header.levels->width, header.levels->height, header.nearest, header.has_values};
    texture->digest = hash_bytes(hash_bytes(0, shape, sizeof shape), texture->texels, size);
    return texture;
}

Sheet texture_sheet(const Texture *texture) {
    const MipLevel *top = texture->levels;
    int columns = texture->columns, rows = (texture->frame_count + columns - 1) / columns;
    Sheet sheet = {.width = columns * top->width,
                   .height = rows * top->height,
                   .channels = texture->has_values ? sizeof(double) : 4,
                   .columns = columns,
                   .rows = rows,
                   .count = texture->frame_count,
                   .nearest = texture->nearest};
    uint32_t *pixels =
        mem_zalloc((size_t)sheet.width * (size_t)sheet.height * (size_t)sheet.channels);
    for (int index = 0; pixels && index < sheet.count; index++) {
        uint32_t *frame = (uint32_t *)texture_frame(texture, index);
        for (int y = 0; y < top->height; y++) {
            const uint32_t *from = level_row(frame, top, y);
            uint32_t *to = pixels + sheet_offset(&sheet, index, y) / sizeof *pixels;
            if (texture->has_values) {
                memcpy(to, value_row(frame, top, y), (size_t)top->width * sizeof(double));
                continue;
            }
            for (int x = 0; x < top->width; x++)
                to[x] = from[x] >= COLOR_ALPHA ? from[x] : color_unpremultiply(from[x]);
            if (!y)
                *to = (*to & COLOR_ALPHA) | (frame[TEXEL_CORNER] & ~COLOR_ALPHA);
        }
    }
    sheet.pixels = (const uint8_t *)pixels;
    return sheet;
}
