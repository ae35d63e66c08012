// TGA and BMP files, through stb_image.
#pragma once

#include "base/text.h"

// Both return NULL, or else the reason why the file cannot be read.
const char *bitmap_measure(Text file, int *width, int *height);
// `*pixels` becomes a reference-counted block of straight RGBA. It is NULL, with no reason, when
// memory runs out.
const char *bitmap_decode(Text file, uint32_t **pixels);
