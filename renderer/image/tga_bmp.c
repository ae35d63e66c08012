#include "renderer/image/tga_bmp.h"

#include "base/allocator.h"

#include <limits.h>
#include <string.h>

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

static const stbi_io_callbacks FEED = {stream_read, stream_skip, stream_ended};

const char *bitmap_measure(Text file, int *width, int *height) {
    int channels;
    if (file.size > INT_MAX || !stbi_info_from_memory((const stbi_uc *)file.data, (int)file.size,
                                                      width, height, &channels))
        return "not of a kind that is read";
    // A BMP whose rows run downwards has a negative height.
    if (*height < 0 && *height != INT_MIN)
        *height = -*height;
    return *width > 0 && *height > 0 ? NULL : "it has no pixels";
}

const char *bitmap_decode(Text file, uint32_t **pixels) {
    InputStream stream = {.rest = file};
    int width, height, channels;
    *pixels = (uint32_t *)stbi_load_from_callbacks(&FEED, &stream, &width, &height, &channels, 4);
    if (!*pixels)
        return strcmp(stbi_failure_reason(), "outofmem") == 0 ? NULL : stbi_failure_reason();
    if (!stream.cut)
        return NULL;
    mem_release(*pixels);
    *pixels = NULL;
    return "it is cut short";
}
