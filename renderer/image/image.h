// Pictures, and their file formats. All of these may be called from any thread.
#pragma once

#include "base/error.h"
#include "base/text.h"

// How a density object was coloured.
typedef struct FieldRange {
    uint64_t serial; // the object's
    double range[2]; // as in effect, in the field's units
    bool mean;       // those units are its values'; otherwise weight for each square unit
} FieldRange;

// One for each pixel: floats, unless those cannot hold them all.
typedef struct PixelNumbers {
    void *numbers; // or NULL
    bool doubles;
} PixelNumbers;

// What a frame's density passes measured.
typedef struct Fields {
    PixelNumbers field;   // of the object that the drawing named, if any. A mean is NaN where clear
    PixelNumbers weights; // if `field` is a mean, the weight for each square unit behind it
    PixelNumbers channels[3]; // if it is of categories, their mean red, green and blue
    double pixel_area;        // with `field`
    FieldRange *ranges;       // one for each density object in view
    size_t range_count;
} Fields;

// All arrays are reference-counted blocks, and those of pixels are in rows from the top.
typedef struct Image {
    int width, height;
    uint32_t *pixels;
    float *depth; // or NULL
    Fields fields;
} Image;

static inline size_t image_area(const Image *image) {
    return (size_t)image->width * (size_t)image->height;
}

// NULL unless the object with this serial was drawn as a density.
static inline const FieldRange *fields_range(const Fields *fields, uint64_t serial) {
    for (size_t i = 0; i < fields->range_count; i++)
        if (fields->ranges[i].serial == serial)
            return &fields->ranges[i];
    return NULL;
}

// Leaves them empty.
void fields_finish(Fields *fields);

// Its contents are not initialised. False when memory runs out.
bool image_init(Image *image, int width, int height, bool depth);
void image_finish(Image *image);
// Averages squares of `factor` pixels, and takes their nearest depth. False when memory runs out.
bool image_reduce(Image *image, int factor);

// Decodes a PNG, JPEG, TGA or BMP file to straight RGBA, within these limits and the memory budget.
bool image_decode(Image *image, Text file, int max_side, size_t max_pixels, Error *error);
