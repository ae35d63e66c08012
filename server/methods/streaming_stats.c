#include "server/methods/streaming_stats.h"

#include "base/dynamic_array.h"
#include "base/text.h"
#include "renderer/model/chunk_stats.h"

enum { SEARCHED = 512 };

typedef struct StreamingStats {
    const uint8_t *message;
    size_t start, size; // of the column's bytes
    Chunk block;        // what each of its blocks is like
    DYN_ARRAY(ChunkStats) stats;
} StreamingStats;

static void finish(void *early_stats) {
    DYN_ARRAY_FINISH(&((StreamingStats *)early_stats)->stats);
}

static size_t block_size(const StreamingStats *early_stats) {
    return BLOCK_ROWS * chunk_row_size(&early_stats->block);
}

// It looks for floats, then the end of a shape [n, 3], then the key "data" and a long `bin`.
static void find_column(StreamingStats *early_stats, const uint8_t *message) {
    static const char BEFORE_LENGTH[] = "\x03\xa4"
                                        "data\xc6";
    size_t head = sizeof BEFORE_LENGTH - 1 + sizeof(uint32_t);
    for (size_t at = 0; at + head <= SEARCHED && !early_stats->size; at++) {
        Text rest = {(const char *)message + at, SEARCHED - at};
        if (text_starts_with(rest, text_of("f4\xa5shape")))
            early_stats->block = (Chunk){.rows = BLOCK_ROWS, .type = CHUNK_F4, .width = 3};
        if (text_starts_with(rest, text_of("f8\xa5shape")))
            early_stats->block = (Chunk){.rows = BLOCK_ROWS, .type = CHUNK_F8, .width = 3};
        if (!early_stats->block.rows || !text_starts_with(rest, text_of(BEFORE_LENGTH)))
            continue;
        early_stats->start = at + head;
        for (size_t i = early_stats->start - sizeof(uint32_t); i < early_stats->start; i++)
            early_stats->size = early_stats->size << 8 | message[i];
    }
}

void streaming_stats_advance(void **state, const uint8_t *message, size_t size) {
    if (size < SEARCHED)
        return;
    if (!*state && (*state = mem_object(sizeof(StreamingStats), finish)))
        find_column(*state, message);
    StreamingStats *early_stats = *state;
    if (!early_stats || !early_stats->size)
        return;
    early_stats->message = message;
    size_t blocks = MIN(size - early_stats->start, early_stats->size) / block_size(early_stats);
    while (early_stats->stats.count < blocks) {
        Chunk block = early_stats->block;
        block.data = (void *)(message + early_stats->start +
                              early_stats->stats.count * block_size(early_stats));
        chunk_update_stats(&block);
        if (!DYN_ARRAY_PUSH(&early_stats->stats, block.stats))
            return;
    }
}

void streaming_stats_apply(const void *state, const void *rows, Chunk *chunk) {
    const StreamingStats *early_stats = state;
    if (!early_stats || chunk->rows != early_stats->block.rows ||
        chunk->type != early_stats->block.type || chunk->width != early_stats->block.width)
        return;
    uintptr_t offset = (uintptr_t)rows - (uintptr_t)early_stats->message - early_stats->start;
    size_t block = offset / block_size(early_stats);
    if (offset % block_size(early_stats) == 0 && block < early_stats->stats.count)
        chunk->stats = early_stats->stats.items[block];
}
