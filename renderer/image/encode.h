// Pictures as files. From any thread.
#pragma once

#include "renderer/image/image.h"

#include <stdatomic.h>

// These return a reference-counted block of `size` bytes, or NULL when memory runs out or another
// thread sets `cancelled`, which may be NULL.
void *encode_png(const Image *image, const atomic_bool *cancelled, size_t *size);
void *encode_jpeg(const Image *image, int quality, const atomic_bool *cancelled, size_t *size);
