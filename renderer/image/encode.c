#include "renderer/image/encode.h"

#include "base/dynamic_array.h"

#include <setjmp.h>
#include <spng.h>
#include <stdio.h>

#include <jpeglib.h>

typedef DYN_ARRAY(uint8_t) Bytes;

static bool is_set(const atomic_bool *flag) {
    return flag && *flag;
}

static int take_bytes(spng_ctx *context, void *user, void *data, size_t size) {
    (void)context;
    Bytes *bytes = user;
    if (!DYN_ARRAY_RESERVE(bytes, bytes->count + size))
        return SPNG_IO_ERROR;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return 0;
}

void *encode_png(const Image *image, const atomic_bool *cancelled, size_t *size) {
    struct spng_ihdr header = {.width = (uint32_t)image->width,
                               .height = (uint32_t)image->height,
                               .bit_depth = 8,
                               .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    Bytes bytes = {0};
    spng_ctx *context = spng_ctx_new(SPNG_CTX_ENCODER);
    // Sprites on a plain ground gain little from row filters or a slower level.
    int status = !context || spng_set_png_stream(context, take_bytes, &bytes) ||
                 spng_set_option(context, SPNG_IMG_COMPRESSION_LEVEL, 2) ||
                 spng_set_option(context, SPNG_FILTER_CHOICE, SPNG_DISABLE_FILTERING) ||
                 spng_set_ihdr(context, &header) ||
                 spng_encode_image(context, NULL, 0, SPNG_FMT_PNG,
                                   SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    size_t width = (size_t)image->width;
    for (size_t y = 0; !status && !is_set(cancelled); y++)
        status = spng_encode_row(context, image->pixels + y * width, width * sizeof *image->pixels);
    if (status != SPNG_EOI)
        DYN_ARRAY_FINISH(&bytes);
    spng_ctx_free(context);
    *size = bytes.count;
    return bytes.items;
}

// libjpeg rather than TurboJPEG, which takes a picture whole and so cannot be stopped.
typedef struct Jpeg {
    struct jpeg_compress_struct codec;
    struct jpeg_error_mgr errors;
    struct jpeg_destination_mgr destination;
    jmp_buf escape;
    Bytes bytes;
} Jpeg;

static void give_up(j_common_ptr codec) {
    longjmp(((Jpeg *)codec->client_data)->escape, 1);
}

static boolean make_room(j_compress_ptr codec) {
    enum { ROOM = 1 << 16 };
    Jpeg *jpeg = codec->client_data;
    Bytes *bytes = &jpeg->bytes;
    if (!DYN_ARRAY_RESERVE(bytes, bytes->count + ROOM))
        longjmp(jpeg->escape, 1);
    jpeg->destination.next_output_byte = bytes->items + bytes->count;
    jpeg->destination.free_in_buffer = ROOM;
    bytes->count += ROOM;
    return TRUE;
}

static void begin_output(j_compress_ptr codec) {
    make_room(codec);
}

static void end_output(j_compress_ptr codec) {
    ((Jpeg *)codec->client_data)->bytes.count -= codec->dest->free_in_buffer;
}

static bool compress_jpeg(Jpeg *jpeg, const Image *image, int quality,
                          const atomic_bool *cancelled) {
    struct jpeg_compress_struct *codec = &jpeg->codec;
    if (setjmp(jpeg->escape))
        return false;
    jpeg_create_compress(codec);
    codec->dest = &jpeg->destination;
    codec->image_width = (JDIMENSION)image->width;
    codec->image_height = (JDIMENSION)image->height;
    codec->input_components = 4;
    codec->in_color_space = JCS_EXT_RGBA;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, quality, TRUE);
    // Sprites are small and coloured, so the colour keeps its full resolution.
    codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(codec, TRUE);
    while (codec->next_scanline < codec->image_height) {
        JSAMPROW row =
            (JSAMPROW)(image->pixels + (size_t)codec->next_scanline * codec->image_width);
        if (is_set(cancelled))
            return false;
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return true;
}

void *encode_jpeg(const Image *image, int quality, const atomic_bool *cancelled, size_t *size) {
    Jpeg jpeg = {.destination = {.init_destination = begin_output,
                                 .empty_output_buffer = make_room,
                                 .term_destination = end_output}};
    jpeg.codec.client_data = &jpeg;
    jpeg.codec.err = jpeg_std_error(&jpeg.errors);
    jpeg.errors.error_exit = give_up;
    if (!compress_jpeg(&jpeg, image, quality, cancelled))
        DYN_ARRAY_FINISH(&jpeg.bytes);
    jpeg_destroy_compress(&jpeg.codec);
    *size = jpeg.bytes.count;
    return jpeg.bytes.items;
}
