#include "renderer/image/exif_orientation.h"

#include <string.h>

typedef struct Bytes {
    Text text;
    bool little_endian;
} Bytes;

// The unsigned number of `size` bytes at `at`, or 0 past the end.
static size_t number(Bytes bytes, size_t at, size_t size) {
    if (at > bytes.text.size || size > bytes.text.size - at)
        return 0;
    size_t value = 0;
    for (size_t k = 0; k < size; k++)
        value =
            value << 8 | (uint8_t)bytes.text.data[at + (bytes.little_endian ? size - 1 - k : k)];
    return value;
}

// The TIFF structure in a JPEG's EXIF segment, or nothing.
static Text find_exif(Text jpeg) {
    enum { APP1 = 0xe1, START_OF_SCAN = 0xda, HEAD = 10 };
    Bytes bytes = {jpeg, false};
    for (size_t at = 2; at + HEAD <= jpeg.size;) {
        size_t marker = number(bytes, at + 1, 1), length = number(bytes, at + 2, 2);
        if (number(bytes, at, 1) != 0xff || marker == 0xff || marker == 0) {
            at++; // a stray byte
            continue;
        }
        if (marker == START_OF_SCAN)
            break;
        if (marker == APP1 && memcmp(jpeg.data + at + 4, "Exif\0", 6) == 0)
            return (Text){jpeg.data + at + HEAD, jpeg.size - at - HEAD};
        at += 2 + length;
    }
    return (Text){0};
}

static size_t find_orientation(Text exif) {
    enum { ORIENTATION = 0x112, ENTRY_SIZE = 12 };
    Bytes bytes = {exif, exif.size && exif.data[0] == 'I'};
    size_t directory = number(bytes, 4, 4), count = number(bytes, directory, 2);
    for (size_t k = 0; k < count; k++) {
        size_t entry = directory + 2 + k * ENTRY_SIZE;
        if (number(bytes, entry, 2) == ORIENTATION)
            return number(bytes, entry + 8, 2);
    }
    return 1;
}

bool jpeg_is_transposed(Text jpeg) {
    size_t orientation = find_orientation(find_exif(jpeg));
    return orientation >= 5 && orientation <= 8;
}

bool image_set_upright(Image *image, Text jpeg) {
    // The stored picture is mirrored, and then transposed.
    static const struct {
        bool mirror_x, mirror_y, transpose;
    } TURNS[] = {[2] = {1, 0, 0}, [3] = {1, 1, 0}, [4] = {0, 1, 0}, [5] = {0, 0, 1},
                 [6] = {0, 1, 1}, [7] = {1, 1, 1}, [8] = {1, 0, 1}};
    size_t orientation = find_orientation(find_exif(jpeg));
    if (orientation < 2 || orientation > 8)
        return true;
    bool transpose = TURNS[orientation].transpose;
    int width = image->width, height = image->height;
    Image upright;
    if (!image_init(&upright, transpose ? height : width, transpose ? width : height, false))
        return false;
    for (int y = 0; y < height; y++) {
        size_t row = (size_t)(TURNS[orientation].mirror_y ? height - 1 - y : y);
        for (int x = 0; x < width; x++) {
            size_t column = (size_t)(TURNS[orientation].mirror_x ? width - 1 - x : x);
            size_t to = transpose ? column * (size_t)height + row : row * (size_t)width + column;
            upright.pixels[to] = image->pixels[(size_t)y * (size_t)width + (size_t)x];
        }
    }
    image_finish(image);
    *image = upright;
    return true;
}
