#include "renderer/image/image.h"

#include "base/dynamic_array.h"

#include <math.h>

bool image_init(Image *image, int width, int height, bool depth) {
    *image = (Image){.width = width, .height = height};
    image->pixels = mem_alloc(image_area(image) * sizeof(uint32_t));
    image->depth = depth ? mem_alloc(image_area(image) * sizeof(float)) : NULL;
    if (image->pixels && (image->depth || !depth))
        return true;
    image_finish(image);
    return false;
}

void fields_finish(Fields *fields) {
    mem_release(fields->field.numbers);
    mem_release(fields->weights.numbers);
    for (int i = 0; i < 3; i++)
        mem_release(fields->channels[i].numbers);
    mem_release(fields->ranges);
    *fields = (Fields){0};
}

void image_finish(Image *image) {
    mem_release(image->pixels);
    mem_release(image->depth);
    fields_finish(&image->fields);
    *image = (Image){0};
}

// With a constant factor, the compiler makes this a vector loop.
static inline __attribute__((always_inline)) void
average_row(const uint32_t *restrict from, size_t factor, uint32_t *restrict to, size_t width) {
    const uint32_t area = (uint32_t)(factor * factor), inverse = (1U << 16) / area + (area == 9);
    for (size_t x = 0; x < width; x++) {
        uint32_t even = area / 2 * 0x10001, odd = even; // two channels each
        for (size_t j = 0; j < factor; j++)
            for (size_t i = 0; i < factor; i++) {
                uint32_t pixel = from[(j * width + x) * factor + i];
                even += pixel & 0xff00ff;
                odd += pixel >> 8 & 0xff00ff;
            }
        to[x] = (even & 0xffff) * inverse >> 16 | (odd & 0xffff) * inverse >> 16 << 8 |
                (even >> 16) * inverse >> 16 << 16 | (odd >> 16) * inverse >> 16 << 24;
    }
}

static void nearest_row(const float *from, size_t factor, float *to, size_t width) {
    for (size_t x = 0; x < width; x++) {
        to[x] = INFINITY;
        for (size_t j = 0; j < factor; j++)
            for (size_t i = 0; i < factor; i++)
                to[x] = MIN(to[x], from[(j * width + x) * factor + i]);
    }
}

bool image_reduce(Image *image, int factor) {
    Image small;
    if (!image_init(&small, image->width / factor, image->height / factor, image->depth))
        return false;
    size_t width = (size_t)small.width, area = (size_t)factor * (size_t)factor;
    for (size_t at = 0; at < image_area(&small); at += width) {
        if (factor == 2)
            average_row(image->pixels + at * area, 2, small.pixels + at, width);
        else if (factor == 3)
            average_row(image->pixels + at * area, 3, small.pixels + at, width);
        else
            average_row(image->pixels + at * area, 4, small.pixels + at, width);
        if (small.depth)
            nearest_row(image->depth + at * area, (size_t)factor, small.depth + at, width);
    }
    small.fields = image->fields;
    image->fields = (Fields){0};
    image_finish(image);
    *image = small;
    return true;
}
