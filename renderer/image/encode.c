#include "renderer/image/image.h"

#include "base/vector.h"

#include <spng.h>
#include <turbojpeg.h>

typedef VECTOR(uint8_t) Bytes;

static int take_bytes(spng_ctx *context, void *user, void *data, size_t size) {
    (void)context;
    Bytes *bytes = user;
    if (!VECTOR_RESERVE(bytes, bytes->count + size))
        return SPNG_IO_ERROR;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return 0;
}

void *image_encode_png(const Image *image, size_t *size) {
    struct spng_ihdr header = {.width = (uint32_t)image->width,
                               .height = (uint32_t)image->height,
                               .bit_depth = 8,
                               .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    Bytes bytes = {0};
    spng_ctx *context = spng_ctx_new(SPNG_CTX_ENCODER);
    // Sprites on a plain ground gain little from row filters or a slower level.
    if (!context || spng_set_png_stream(context, take_bytes, &bytes) ||
        spng_set_option(context, SPNG_IMG_COMPRESSION_LEVEL, 2) ||
        spng_set_option(context, SPNG_FILTER_CHOICE, SPNG_DISABLE_FILTERING) ||
        spng_set_ihdr(context, &header) ||
        spng_encode_image(context, image->pixels, image_area(image) * 4, SPNG_FMT_PNG,
                          SPNG_ENCODE_FINALIZE))
        VECTOR_FINISH(&bytes);
    spng_ctx_free(context);
    *size = bytes.count;
    return bytes.items;
}

void *image_encode_jpeg(const Image *image, int quality, size_t *size) {
    // Sprites are small and coloured, so the colour keeps its full resolution.
    unsigned long length = tjBufSize(image->width, image->height, TJSAMP_444);
    unsigned char *room = mem_alloc(length);
    tjhandle encoder = room ? tjInitCompress() : NULL;
    void *file = NULL;
    if (encoder &&
        !tjCompress2(encoder, (const unsigned char *)image->pixels, image->width, 0, image->height,
                     TJPF_RGBA, &room, &length, TJSAMP_444, quality, TJFLAG_NOREALLOC))
        file = mem_copy(room, length);
    if (encoder)
        tjDestroy(encoder);
    mem_release(room);
    *size = length;
    return file;
}
