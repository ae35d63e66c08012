// These bytes come from the network, so they go to libspng and libjpeg-turbo, which are fuzzed
// upstream, rather than to stb_image, whose packaged JPEG reader writes out of bounds.
#include "renderer/image/image.h"

#include "base/vector.h"

#include <spng.h>
#include <turbojpeg.h>

typedef struct Decoding {
    Image *image;
    Text file;
    int max_side;
    size_t max_pixels;
    Error *error;
} Decoding;

static bool make_room(const Decoding *decoding, uint64_t width, uint64_t height) {
    if (MAX(width, height) > (uint64_t)decoding->max_side || width * height > decoding->max_pixels)
        return FAIL(decoding->error, ERROR_LIMIT_EXCEEDED,
                    "image: %llu x %llu pixels, but the limit is %d a side and %zu in all",
                    (unsigned long long)width, (unsigned long long)height, decoding->max_side,
                    decoding->max_pixels);
    return image_init(decoding->image, (int)width, (int)height, false) ||
           NO_MEMORY(decoding->error);
}

// libspng inflates only the rows that the header declares, and text chunks up to the limit set
// here.
static bool decode_png(const Decoding *decoding) {
    enum { CHUNK_LIMIT = 8 << 20 };
    const Image *image = decoding->image;
    struct spng_ihdr header = {0};
    spng_ctx *context = spng_ctx_new(0);
    int status = context ? spng_set_png_buffer(context, decoding->file.data, decoding->file.size)
                         : SPNG_EMEM;
    status = status ? status : spng_set_chunk_limits(context, CHUNK_LIMIT, CHUNK_LIMIT);
    status = status ? status : spng_get_ihdr(context, &header);
    if (!status && make_room(decoding, header.width, header.height))
        status = spng_decode_image(context, image->pixels, image_area(image) * 4, SPNG_FMT_RGBA8,
                                   SPNG_DECODE_TRNS);
    spng_ctx_free(context);
    if (status == SPNG_EMEM)
        return NO_MEMORY(decoding->error);
    return status ? INVALID(decoding->error, "image: the PNG cannot be decoded (%s)",
                            spng_strerror(status))
                  : !decoding->error->code;
}

static bool decode_jpeg(const Decoding *decoding) {
    const unsigned char *bytes = (const unsigned char *)decoding->file.data;
    const Image *image = decoding->image;
    int width = 0, height = 0, sampling, space;
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return NO_MEMORY(decoding->error);
    bool bad = tjDecompressHeader3(decoder, bytes, decoding->file.size, &width, &height, &sampling,
                                   &space) ||
               width < 1 || height < 1;
    if (!bad && make_room(decoding, (uint64_t)width, (uint64_t)height)) {
        size_t coefficients = image_area(image) * 8; // what a progressive file makes it hold
        if (mem_charge(coefficients)) {
            bad = tjDecompress2(decoder, bytes, decoding->file.size, (unsigned char *)image->pixels,
                                width, 0, height, TJPF_RGBA,
                                TJFLAG_LIMITSCANS | TJFLAG_STOPONWARNING);
            mem_refund(coefficients);
        } else {
            error_set_no_memory(decoding->error);
        }
    }
    if (bad)
        error_set(decoding->error, ERROR_INVALID_ARGUMENT, "image: the JPEG cannot be decoded (%s)",
                  text_show(text_of(tjGetErrorStr2(decoder))).text);
    tjDestroy(decoder);
    return !decoding->error->code;
}

bool image_decode(Image *image, Text file, int max_side, size_t max_pixels, Error *error) {
    Decoding decoding = {image, file, max_side, max_pixels, error};
    bool png = text_starts_with(file, text_of("\x89PNG"));
    *image = (Image){0};
    if (!png && !text_starts_with(file, text_of("\xff\xd8")))
        return INVALID(error, "image: expected the bytes of a PNG or JPEG file");
    if ((png ? decode_png : decode_jpeg)(&decoding))
        return true;
    image_finish(image);
    return false;
}
