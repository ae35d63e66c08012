#include "renderer/image.h"

#include "base/vector.h"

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

void image_finish(Image *image) {
    mem_release(image->pixels);
    mem_release(image->depth);
    *image = (Image){0};
}

static void reduce_pixel(const Image *from, size_t corner, size_t factor, Image *to, size_t index) {
    uint64_t sums = 0; // 16 bits a channel
    float nearest = INFINITY;
    for (size_t y = 0; y < factor; y++)
        for (size_t x = 0; x < factor; x++) {
            size_t at = corner + y * (size_t)from->width + x;
            uint64_t pixel = from->pixels[at];
            sums += (pixel | pixel << 24) & 0x00ff00ff00ff00ffU;
            nearest = from->depth ? MIN(nearest, from->depth[at]) : 0;
        }
    static const int SHIFTS[] = {0, 16, 8, 24};
    uint32_t area = (uint32_t)(factor * factor), inverse = (1U << 20) / area + 1, mean = 0;
    for (int i = 0; i < 4; i++)
        mean |= ((uint32_t)(sums >> (16 * i) & 0xffff) + area / 2) * inverse >> 20 << SHIFTS[i];
    to->pixels[index] = mean;
    if (to->depth)
        to->depth[index] = nearest;
}

bool image_reduce(Image *image, int factor) {
    Image small;
    if (!image_init(&small, image->width / factor, image->height / factor, image->depth))
        return false;
    for (size_t y = 0, index = 0; y < (size_t)small.height; y++)
        for (size_t x = 0; x < (size_t)small.width; x++)
            reduce_pixel(image, (y * (size_t)image->width + x) * (size_t)factor, (size_t)factor,
                         &small, index++);
    image_finish(image);
    *image = small;
    return true;
}
