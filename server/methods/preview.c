#include "server/methods/preview.h"

#include "base/dynamic_array.h"
#include "base/text.h"
#include "renderer/model/chunk_stats.h"

enum { SEARCHED = 512 };

typedef struct Preview {
    const uint8_t *message;
    size_t start, size; // of the column's bytes
    Chunk block;        // what each of its blocks is like
    VECTOR(ChunkStats) summaries;
} Preview;

static void finish(void *preview) {
    VECTOR_FINISH(&((Preview *)preview)->summaries);
}

static size_t block_size(const Preview *preview) {
    return BLOCK_ROWS * chunk_row_size(&preview->block);
}

// It looks for floats, then the end of a shape [n, 3], then the key "data" and a long `bin`.
static void find_column(Preview *preview, const uint8_t *message) {
    static const char BEFORE_LENGTH[] = "\x03\xa4"
                                        "data\xc6";
    size_t head = sizeof BEFORE_LENGTH - 1 + sizeof(uint32_t);
    for (size_t at = 0; at + head <= SEARCHED && !preview->size; at++) {
        Text rest = {(const char *)message + at, SEARCHED - at};
        if (text_starts_with(rest, text_of("f4\xa5shape")))
            preview->block = (Chunk){.rows = BLOCK_ROWS, .type = CHUNK_F4, .width = 3};
        if (text_starts_with(rest, text_of("f8\xa5shape")))
            preview->block = (Chunk){.rows = BLOCK_ROWS, .type = CHUNK_F8, .width = 3};
        if (!preview->block.rows || !text_starts_with(rest, text_of(BEFORE_LENGTH)))
            continue;
        preview->start = at + head;
        for (size_t i = preview->start - sizeof(uint32_t); i < preview->start; i++)
            preview->size = preview->size << 8 | message[i];
    }
}

void preview_advance(void **state, const uint8_t *message, size_t size) {
    if (size < SEARCHED)
        return;
    if (!*state && (*state = mem_object(sizeof(Preview), finish)))
        find_column(*state, message);
    Preview *preview = *state;
    if (!preview || !preview->size)
        return;
    preview->message = message;
    size_t blocks = MIN(size - preview->start, preview->size) / block_size(preview);
    while (preview->summaries.count < blocks) {
        Chunk block = preview->block;
        block.data =
            (void *)(message + preview->start + preview->summaries.count * block_size(preview));
        chunk_update_stats(&block);
        if (!VECTOR_PUSH(&preview->summaries, block.summary))
            return;
    }
}

void preview_apply(const void *state, const void *rows, Chunk *chunk) {
    const Preview *preview = state;
    if (!preview || chunk->rows != preview->block.rows || chunk->type != preview->block.type ||
        chunk->width != preview->block.width)
        return;
    uintptr_t offset = (uintptr_t)rows - (uintptr_t)preview->message - preview->start;
    size_t block = offset / block_size(preview);
    if (offset % block_size(preview) == 0 && block < preview->summaries.count)
        chunk->summary = preview->summaries.items[block];
}
