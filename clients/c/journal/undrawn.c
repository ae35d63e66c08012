#include "clients/c/journal/undrawn.h"

#include "protocol/limits.h"
#include "renderer/image/exif_orientation.h"
#include "renderer/primitives/segment/endpoints.h"
#include "renderer/primitives/triangle/vertices.h"

#include <stdatomic.h>
#include <stdlib.h>

// The unsigned number of `size` bytes at `at`, or 0 past the end. A negative size is little-endian.
static uint32_t bytes_at(Text file, size_t at, int size) {
    size_t count = (size_t)(size < 0 ? -size : size);
    uint32_t value = 0;
    for (size_t i = 0; i < count && at + count <= file.size; i++)
        value = value << 8 | (uint8_t)file.data[at + (size < 0 ? count - 1 - i : i)];
    return value;
}

static void measure_jpeg(Text file, int64_t size[2]) {
    bool turned = jpeg_is_transposed(file);
    for (size_t at = 2; at < file.size;) {
        uint32_t marker = bytes_at(file, at, 2);
        if (marker >> 4 == 0xffc && marker != 0xffc4 && marker != 0xffc8 && marker != 0xffcc) {
            size[turned] = bytes_at(file, at + 7, 2);
            size[!turned] = bytes_at(file, at + 5, 2);
            return;
        }
        at += marker > 0xff00 && marker < 0xffff ? 2 + bytes_at(file, at + 2, 2) : 1;
    }
}

// It reads the header alone, so only the server can tell that a file is damaged.
bool image_decode(Image *image, Text file, int max_side, size_t max_pixels, Error *error) {
    int64_t size[2] = {0};
    bool png = text_starts_with(file, text_of("\x89PNG"));
    bool bmp = text_starts_with(file, text_of("BM")), old = bmp && bytes_at(file, 14, -4) == 12;
    for (size_t i = 0; i < 2; i++)
        size[i] = png   ? bytes_at(file, 16 + 4 * i, 4)
                  : old ? bytes_at(file, 18 + 2 * i, -2)
                  : bmp ? llabs((int32_t)bytes_at(file, 18 + 4 * i, -4))
                        : bytes_at(file, 12 + 2 * i, -2);
    if (text_starts_with(file, text_of("\xff\xd8")))
        measure_jpeg(file, size);
    if (MIN(size[0], size[1]) < 1 || MAX(size[0], size[1]) > max_side ||
        (size_t)(size[0] * size[1]) > max_pixels)
        return INVALID(error, "image: expected a PNG, JPEG, TGA or BMP file within the limits");
    *image = (Image){.width = (int)size[0], .height = (int)size[1]};
    return true;
}

Texture *texture_create(const Sheet *sheet) {
    Texture *texture = mem_zalloc(sizeof *texture);
    if (texture) {
        texture->frame_count = sheet->count;
        texture->level_count = 1;
        texture->levels->width = sheet->width / sheet->columns;
        texture->levels->height = sheet->height / sheet->rows;
    }
    return texture;
}

// A mirror's textures are sent as the calls that made them.
Sheet texture_sheet(const Texture *texture) {
    (void)texture;
    return (Sheet){0};
}

const void *asset_placeholder(AssetKind kind, bool known) {
    static const void *_Atomic all[ASSET_KIND_COUNT][2];
    static const Sheet SHEET = {
        .width = 1, .height = 1, .columns = 1, .rows = 1, .count = LIMIT_FRAMES};
    if (all[kind][known])
        return all[kind][known];
    const void *none = NULL;
    const void *made =
        kind == ASSET_MESH ? (void *)mesh_create(0, 0, false) : texture_create(&SHEET);
    if (made && !atomic_compare_exchange_strong(&all[kind][known], &none, made))
        mem_release(made);
    return all[kind][known];
}

void *vertices_prepare(const Span *span) {
    (void)span;
    return NULL;
}

void *ends_prepare(const Span *span) {
    (void)span;
    return NULL;
}
