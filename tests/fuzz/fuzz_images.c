// Any bytes must decode as a picture within the limits, or give an error, and leak nothing.
#include "../unit/check.h"
#include "renderer/image/image.h"

enum { MAX_SIDE = 256, MAX_PIXELS = 1 << 14 };

static void decode(const uint8_t *data, size_t size) {
    Image image;
    Error error = {0};
    bool decoded =
        image_decode(&image, (Text){(const char *)data, size}, MAX_SIDE, MAX_PIXELS, &error);
    CHECK(decoded == (error.code == ERROR_NONE));
    if (decoded) {
        CHECK(image_area(&image) > 0 && image_area(&image) <= MAX_PIXELS);
        image.pixels[image_area(&image) - 1] = 0;
        image_finish(&image);
    }
    CHECK(mem_used() == 0);
}

// The same bytes also follow the start of a BMP's header, which chance would seldom spell.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint8_t BMP[] = {'B', 'M', 0, 0, 0, 0, 0, 0, 0, 0, 54, 0, 0, 0, 40, 0, 0, 0};
    mem_set_limit(8 << 20);
    decode(data, size);
    uint8_t *headed = malloc(sizeof BMP + size);
    CHECK(headed != NULL);
    memcpy(headed, BMP, sizeof BMP);
    memcpy(headed + sizeof BMP, data, size);
    decode(headed, sizeof BMP + size);
    free(headed);
    return 0;
}
