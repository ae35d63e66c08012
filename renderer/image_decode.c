// stb_image is compiled here because its shared library has no limits and every format.
#include "renderer/image.h"

#include "base/vector.h"

// A small file can inflate to far more than the picture that it declares.
static _Thread_local size_t largest_block;
static _Thread_local bool out_of_memory;

static void *resize_within_budget(void *block, size_t size) {
    if (size > largest_block)
        return NULL;
    block = mem_resize(block, size);
    out_of_memory |= !block;
    return block;
}

#define STBI_MALLOC(size) resize_within_budget(NULL, size)
#define STBI_REALLOC(block, size) resize_within_budget(block, size)
#define STBI_FREE(block) mem_release(block)
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb_image.h>

static bool refuse(Error *error, const char *what) {
    if (out_of_memory)
        return NO_MEMORY(error);
    const char *reason = stbi_failure_reason();
    if (!reason || !strcmp(reason, "outofmem"))
        reason = "it holds more data than its size allows";
    return FAIL(error, strcmp(reason, "too large") ? ERROR_INVALID_ARGUMENT : ERROR_LIMIT_EXCEEDED,
                "image: %s (%s)", what, text_show(text_of(reason)).text);
}

// stb_image gives up on a very large PNG without saying how large it is.
static bool png_size(Text file, double size[2]) {
    if (file.size < 24 || memcmp(file.data + 1, "PNG", 3) != 0 ||
        memcmp(file.data + 12, "IHDR", 4) != 0)
        return false;
    for (size_t i = 0; i < 8; i++)
        size[i / 4] = size[i / 4] * 256 + (uint8_t)file.data[16 + i];
    return true;
}

bool image_decode(Image *image, Text file, int max_side, size_t max_pixels, Error *error) {
    const stbi_uc *bytes = (const stbi_uc *)file.data;
    int length = (int)MIN(file.size, INT32_MAX), channels;
    double size[2] = {0};
    *image = (Image){0};
    out_of_memory = false;
    largest_block = 1 << 20;
    if (!png_size(file, size)) {
        if (!stbi_info_from_memory(bytes, length, &image->width, &image->height, &channels))
            return refuse(error, "expected the bytes of a PNG or JPEG file");
        size[0] = image->width;
        size[1] = image->height;
    }
    if (size[0] > max_side || size[1] > max_side || size[0] * size[1] > (double)max_pixels)
        return FAIL(error, ERROR_LIMIT_EXCEEDED,
                    "image: %.0f x %.0f pixels, but the limit is %d a side and %zu in all", size[0],
                    size[1], max_side, max_pixels);
    // 16-bit RGBA takes 8 bytes a pixel, and stb_image grows its buffers by doubling.
    largest_block += 16 * (size_t)((size[0] + 16) * (size[1] + 16)) + 2 * file.size;
    image->pixels = (uint32_t *)stbi_load_from_memory(bytes, length, &image->width, &image->height,
                                                      &channels, 4);
    return image->pixels || refuse(error, "the file cannot be decoded");
}
