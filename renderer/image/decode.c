// These bytes come from the network, so PNG and JPEG go to libspng and libjpeg-turbo, which are
// fuzzed upstream, rather than to stb_image, whose packaged JPEG reader writes out of bounds.
#include "renderer/image/image.h"

#include "base/dynamic_array.h"
#include "renderer/image/exif_orientation.h"

#include <limits.h>
#include <spng.h>
#include <string.h>

#ifndef SPRITECAST_NO_JPEG
#include <turbojpeg.h>
#endif

// Zeroed, since stb_image leaves alone the rows that a file lacks.
#define STBI_MALLOC(size) mem_zalloc(size)
#define STBI_REALLOC(block, size) mem_resize(block, size)
#define STBI_FREE(block) mem_release(block)
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

typedef struct Decoding {
    Image *image;
    Text file;
    int max_side;
    size_t max_pixels;
    Error *error;
} Decoding;

static bool within_limits(const Decoding *decoding, uint64_t width, uint64_t height) {
    if (MAX(width, height) > (uint64_t)decoding->max_side || width * height > decoding->max_pixels)
        return FAIL(decoding->error, ERROR_LIMIT_EXCEEDED,
                    "image: %llu x %llu pixels, but the limit is %d a side and %zu in all",
                    (unsigned long long)width, (unsigned long long)height, decoding->max_side,
                    decoding->max_pixels);
    return true;
}

static bool make_room(const Decoding *decoding, uint64_t width, uint64_t height) {
    return within_limits(decoding, width, height) &&
           (image_init(decoding->image, (int)width, (int)height, false) ||
            NO_MEMORY(decoding->error));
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

#ifdef SPRITECAST_NO_JPEG
static bool decode_jpeg(const Decoding *decoding) {
    return FAIL(decoding->error, ERROR_UNSUPPORTED, "image: this build reads no JPEG; use a PNG");
}
#else
// Whether the last scan has an end marker after it.
static bool jpeg_is_whole(Text file) {
    enum { END_OF_IMAGE = 0xd9, START_OF_SCAN = 0xda };
    for (size_t at = file.size - 1; at > 0; at--) {
        uint8_t marker = (uint8_t)file.data[at - 1] == 0xff ? (uint8_t)file.data[at] : 0;
        if (marker == END_OF_IMAGE || marker == START_OF_SCAN)
            return marker == END_OF_IMAGE;
    }
    return false;
}

// Stray bytes before a marker lose no pixels. Only a file's first warning is told, so a cut that
// follows them is looked for here.
static bool jpeg_failed(int status, tjhandle decoder, Text file) {
    return status && !(tjGetErrorCode(decoder) == TJERR_WARNING &&
                       strstr(tjGetErrorStr2(decoder), "extraneous bytes") && jpeg_is_whole(file));
}

static bool decode_jpeg(const Decoding *decoding) {
    const unsigned char *bytes = (const unsigned char *)decoding->file.data;
    const Image *image = decoding->image;
    int width = 0, height = 0, sampling, space;
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return NO_MEMORY(decoding->error);
    int status = tjDecompressHeader3(decoder, bytes, decoding->file.size, &width, &height,
                                     &sampling, &space);
    bool bad = jpeg_failed(status, decoder, decoding->file) || width < 1 || height < 1;
    if (!bad && make_room(decoding, (uint64_t)width, (uint64_t)height)) {
        size_t coefficients = image_area(image) * 8; // what a progressive file makes it hold
        if (mem_charge(coefficients)) {
            status =
                tjDecompress2(decoder, bytes, decoding->file.size, (unsigned char *)image->pixels,
                              width, 0, height, TJPF_RGBA, TJFLAG_LIMITSCANS);
            bad = jpeg_failed(status, decoder, decoding->file);
            mem_refund(coefficients);
        } else {
            error_set_no_memory(decoding->error);
        }
    }
    if (bad)
        error_set(decoding->error, ERROR_INVALID_ARGUMENT, "image: the JPEG cannot be decoded (%s)",
                  text_show(text_of(tjGetErrorStr2(decoder))).text);
    tjDestroy(decoder);
    return !decoding->error->code &&
           (image_set_upright(decoding->image, decoding->file) || NO_MEMORY(decoding->error));
}
#endif

// stb_image reads zeros past a file's end, and says nothing. Feeding it lets a cut be noticed.
typedef struct InputStream {
    Text rest;
    const char *lookahead; // its own buffer, which it fills first, and which may be left short
    bool cut;
} InputStream;

static void stream_skip(void *user, int count) {
    InputStream *stream = user;
    size_t size = (size_t)count < stream->rest.size ? (size_t)count : stream->rest.size;
    stream->rest.data += size;
    stream->rest.size -= size;
}

static int stream_read(void *user, char *into, int count) {
    InputStream *stream = user;
    const char *from = stream->rest.data;
    stream_skip(stream, count);
    int size = (int)(stream->rest.data - from);
    if (size)
        memcpy(into, from, (size_t)size);
    stream->lookahead = stream->lookahead ? stream->lookahead : into;
    stream->cut |= size < (into == stream->lookahead ? 1 : count);
    return size;
}

static int stream_ended(void *user) {
    return ((const InputStream *)user)->rest.size == 0;
}

// NULL, or else the reason why the file cannot be read.
static const char *measure_bitmap(Text file, int *width, int *height) {
    int channels;
    if (file.size > INT_MAX || !stbi_info_from_memory((const stbi_uc *)file.data, (int)file.size,
                                                      width, height, &channels))
        return "not of a kind that is read";
    // A BMP whose rows run downwards has a negative height.
    if (*height < 0 && *height != INT_MIN)
        *height = -*height;
    return *width > 0 && *height > 0 ? NULL : "it has no pixels";
}

// A TGA has no signature, so whatever is not another format comes here.
static bool decode_bitmap(const Decoding *decoding) {
    static const stbi_io_callbacks FEED = {stream_read, stream_skip, stream_ended};
    Image *image = decoding->image;
    bool bmp = text_starts_with(decoding->file, text_of("BM"));
    const char *fault = measure_bitmap(decoding->file, &image->width, &image->height);
    if (fault && !bmp)
        return INVALID(decoding->error,
                       "image: expected the bytes of a PNG, JPEG, TGA or BMP file");
    if (!fault) {
        if (!within_limits(decoding, (uint64_t)image->width, (uint64_t)image->height))
            return false;
        InputStream stream = {.rest = decoding->file};
        int width, height, channels;
        image->pixels =
            (uint32_t *)stbi_load_from_callbacks(&FEED, &stream, &width, &height, &channels, 4);
        if (!image->pixels && !strcmp(stbi_failure_reason(), "outofmem"))
            return NO_MEMORY(decoding->error);
        fault = !image->pixels ? stbi_failure_reason() : stream.cut ? "it is cut short" : NULL;
    }
    return !fault || INVALID(decoding->error, "image: the %s cannot be decoded (%s)",
                             bmp ? "BMP" : "TGA", fault);
}

bool image_decode(Image *image, Text file, int max_side, size_t max_pixels, Error *error) {
    Decoding decoding = {image, file, max_side, max_pixels, error};
    bool png = text_starts_with(file, text_of("\x89PNG"));
    bool jpeg = text_starts_with(file, text_of("\xff\xd8"));
    *image = (Image){0};
    if ((png ? decode_png : jpeg ? decode_jpeg : decode_bitmap)(&decoding))
        return true;
    image_finish(image);
    return false;
}
