// Pictures, and their file formats. All of these may be called from any thread.
#pragma once

#include "base/error.h"
#include "base/text.h"

// Both arrays are counted blocks, in rows from the top.
typedef struct Image {
    int width, height;
    uint32_t *pixels;
    float *depth; // or NULL
} Image;

static inline size_t image_area(const Image *image) {
    return (size_t)image->width * (size_t)image->height;
}

// Its contents are not initialised. False when memory runs out.
bool image_init(Image *image, int width, int height, bool depth);
void image_finish(Image *image);
// Averages squares of `factor` pixels, and takes their nearest depth. False when memory runs out.
bool image_reduce(Image *image, int factor);

// Decodes a PNG or a JPEG to straight RGBA, within these limits and the memory budget.
bool image_decode(Image *image, Text file, int max_side, size_t max_pixels, Error *error);
// These return a counted block of `size` bytes, or NULL when memory runs out.
void *image_encode_png(const Image *image, size_t *size);
void *image_encode_jpeg(const Image *image, int quality, size_t *size);
