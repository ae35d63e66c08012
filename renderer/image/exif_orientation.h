// Turns a photograph the way that its camera was held.
#pragma once

#include "renderer/image/image.h"

// Applies the EXIF orientation of the JPEG file that `image` came from. False when memory runs out.
bool image_set_upright(Image *image, Text jpeg);
