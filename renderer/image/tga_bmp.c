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
typedef struct Feed {
    Text rest;
    const char *lookahead; // its own buffer, which it fills first, and which may be left short
    bool cut;
} Feed;

static void feed_skip(void *user, int count) {
    Feed *feed = user;
    size_t size = (size_t)count < feed->rest.size ? (size_t)count : feed->rest.size;
    feed->rest.data += size;
    feed->rest.size -= size;
}

static int feed_read(void *user, char *into, int count) {
    Feed *feed = user;
    const char *from = feed->rest.data;
    feed_skip(feed, count);
    int size = (int)(feed->rest.data - from);
    if (size)
        memcpy(into, from, (size_t)size);
    feed->lookahead = feed->lookahead ? feed->lookahead : into;
    feed->cut |= size < (into == feed->lookahead ? 1 : count);
    return size;
}

static int feed_ended(void *user) {
    return ((const Feed *)user)->rest.size == 0;
}

static const stbi_io_callbacks FEED = {feed_read, feed_skip, feed_ended};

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
    Feed feed = {.rest = file};
    int width, height, channels;
    *pixels = (uint32_t *)stbi_load_from_callbacks(&FEED, &feed, &width, &height, &channels, 4);
    if (!*pixels)
        return strcmp(stbi_failure_reason(), "outofmem") == 0 ? NULL : stbi_failure_reason();
    if (!feed.cut)
        return NULL;
    mem_release(*pixels);
    *pixels = NULL;
    return "it is cut short";
}
