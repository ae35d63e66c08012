// Rotates or mirrors a JPEG as its Exif orientation tag says.
#pragma once

#include "renderer/image/image.h"

// Applies the EXIF orientation of the JPEG file that `image` came from. False when memory runs out.
bool image_set_upright(Image *image, Text jpeg);
// Whether that swaps its width and height.
bool jpeg_is_transposed(Text jpeg);
