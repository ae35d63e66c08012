#include "server/record/block_writer.h"

#include "base/hash_table.h"
#include "base/reclaim.h"
#include "server/record/array_codec.h"
#include "server/record/message_numbers.h"
#include "server/record/recording_index.h"

#include <stdio.h>
#include <zstd.h>

enum { BLOCK_BYTES = 1 << 20, BLOCK_RECORDS_MOST = 1 << 14 };
enum { LEAST_ARRAY = 512 }; // bytes; a smaller one stays in its message
// A longer index is left out, so that a job's memory stays flat. A player then makes it anew.
enum { MOST_INDEXED = 1 << 20 };
enum { SLOT_PROBES = 8 };

typedef DYN_ARRAY(uint8_t) Bytes;

struct BlockWriter {
    ByteSink sink;
    double precision;
    ZSTD_CCtx *zstd;
    bool failed, unindexed;
    uint64_t size, offset, keyframe_at;
    RecordingIndex index;

    // The block that is being filled.
    BlockKind kind;
    uint64_t first_offset;
    DYN_ARRAY(StoredRecord) records;
    Bytes text, frames, head;

    // The record that is being added.
    const uint8_t *copied; // its message is in `rest` or in arrays up to here
    Bytes rest;
    size_t rest_before_array;
    DYN_ARRAY(ArrayHeader) arrays;

    Predictor predictor;
    struct {
        uint64_t column;
        uint32_t end; // of its last array
    } slots[SLOT_COUNT];
    uint8_t planes[ARRAY_WORDS * sizeof(double)];
    int32_t words[2 * ARRAY_WORDS];
};

bool put_in_file(void *file, const void *data, size_t size) {
    return fwrite(data, size, 1, file) == 1;
}

static void writer_destroy(void *block) {
    BlockWriter *writer = block;
    ZSTD_freeCCtx(writer->zstd);
    index_finish(&writer->index);
    predictor_clear(&writer->predictor);
    DYN_ARRAY_FINISH(&writer->records);
    DYN_ARRAY_FINISH(&writer->arrays);
    DYN_ARRAY_FINISH(&writer->text);
    DYN_ARRAY_FINISH(&writer->frames);
    DYN_ARRAY_FINISH(&writer->head);
    DYN_ARRAY_FINISH(&writer->rest);
}

static void put(BlockWriter *writer, const void *data, size_t size) {
    writer->failed =
        writer->failed || (size && !writer->sink.put(writer->sink.context, data, size));
    writer->size += size;
}

BlockWriter *block_writer_create(ByteSink sink, int width, int height, double precision) {
    BlockWriter *writer = mem_object(sizeof *writer, writer_destroy);
    if (!writer || !(writer->zstd = ZSTD_createCCtx())) {
        mem_release(writer);
        return NULL;
    }
    writer->sink = sink;
    writer->precision = precision;
    writer->offset = sizeof(FileHeader);
    FileHeader header = {
        .version = RECORDING_VERSION, .width = (uint32_t)width, .height = (uint32_t)height};
    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    header.check = HEADER_CHECKSUM(&header);
    put(writer, &header, sizeof header);
    return writer;
}

static void append(BlockWriter *writer, Bytes *bytes, const void *data, size_t size) {
    writer->failed = writer->failed || !DYN_ARRAY_RESERVE(bytes, bytes->count + size);
    if (writer->failed || !size)
        return;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

// Whether a sample of the bytes has so many values that no code would shorten them.
static bool is_noise(const uint8_t *bytes, size_t size) {
    enum { SAMPLES = 512, VALUES_OF_NOISE = 208 }; // 221 are expected
    bool seen[256] = {0};
    size_t values = 0;
    for (size_t i = 0; size >= 16 * SAMPLES && i < SAMPLES; i++) {
        values += !seen[bytes[size / 2 + i]];
        seen[bytes[size / 2 + i]] = true;
    }
    return values >= VALUES_OF_NOISE;
}

// A plane has few repeats but runs, so a search for others would only cost time.
static void append_frame(BlockWriter *writer, Bytes *bytes, const void *data, size_t size,
                         bool is_plane) {
    const size_t room = ZSTD_compressBound(size);
    if ((writer->failed = writer->failed || !DYN_ARRAY_RESERVE(bytes, bytes->count + room)))
        return;
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel,
                           is_plane && is_noise(data, size) ? -1000 : 1);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_hashLog, is_plane ? 8 : 0);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_minMatch, is_plane ? 7 : 0);
    const size_t made = ZSTD_compress2(writer->zstd, bytes->items + bytes->count, room, data, size);
    writer->failed = ZSTD_isError(made);
    bytes->count += writer->failed ? 0 : made;
}

static void put_block(BlockWriter *writer, BlockKind kind, uint64_t offset, const void *table,
                      size_t count, size_t entry_size) {
    Bytes *head = &writer->head;
    BlockHeader header = {.kind = kind,
                          .offset = offset,
                          .count = (uint32_t)count,
                          .text_size = (uint32_t)writer->text.count};
    memcpy(header.magic, BLOCK_MAGIC, sizeof header.magic);
    if (count)
        append_frame(writer, head, table, count * entry_size, false);
    header.table_size = (uint32_t)head->count;
    header.table_check = checksum(head->items, head->count);
    if (writer->text.count)
        append_frame(writer, head, writer->text.items, writer->text.count, false);
    header.size = (uint64_t)head->count + writer->frames.count;
    header.frames_check = checksum(head->items, head->count);
    if (writer->frames.count)
        header.frames_check =
            libdeflate_crc32(header.frames_check, writer->frames.items, writer->frames.count);
    header.check = HEADER_CHECKSUM(&header);
    put(writer, &header, sizeof header);
    put(writer, head->items, head->count);
    put(writer, writer->frames.items, writer->frames.count);
    // What one large message needed is not held for the rest of the run.
    for (Bytes **bytes = (Bytes *[]){head, &writer->text, &writer->frames, &writer->rest, NULL};
         *bytes; bytes++) {
        if ((*bytes)->count > 16 * BLOCK_BYTES)
            DYN_ARRAY_FINISH(*bytes);
        (*bytes)->count = 0;
    }
}

bool block_writer_flush(BlockWriter *writer) {
    if (writer->records.count)
        put_block(writer, writer->kind, writer->first_offset, writer->records.items,
                  writer->records.count, sizeof(StoredRecord));
    writer->records.count = 0;
    writer->kind = BLOCK_RECORDS;
    return !writer->failed;
}

// Gives an array the place of the same rows of the same column in earlier calls, if there is room.
static void choose_slot(BlockWriter *writer, ArrayHeader *array, uint64_t column, bool continues) {
    column = hash_bytes(column, &array->type, sizeof array->type) | 1;
    for (int probe = 0; probe < SLOT_PROBES; probe++) {
        array->slot = (uint16_t)(((column >> 1) + (uint64_t)probe) % SLOT_COUNT);
        if (writer->slots[array->slot].column && writer->slots[array->slot].column != column)
            continue;
        array->slot_offset = continues ? writer->slots[array->slot].end : 0;
        const bool was_optional = mem_optional(true), was_over = mem_allow_over_budget(false);
        const bool fits =
            predictor_reserve(&writer->predictor, array, MIN(SLOTS_BYTES, mem_limit() / 32));
        mem_allow_over_budget(was_over);
        mem_optional(was_optional);
        if (!fits)
            break;
        writer->slots[array->slot].column = column;
        writer->slots[array->slot].end =
            array->slot_offset + (uint32_t)(array->count * array_word_size(array));
        return;
    }
    array->slot = SLOT_COUNT;
    array->slot_offset = 0;
}

// Stores up to ARRAY_WORDS numbers, from where the message has been copied to.
static void add_array(BlockWriter *writer, const FoundNumbers *numbers, size_t count) {
    const bool wide = numbers->number_size == 8,
               rounds = numbers->positions && writer->precision > 0;
    const void *words = writer->copied;
    ArrayHeader array = {.gap = (uint32_t)(writer->rest.count - writer->rest_before_array),
                         .count = (uint32_t)count,
                         .type = wide ? MULTIPLES_F8 : MULTIPLES_F4,
                         .precision = rounds ? writer->precision : 0};
    if (!rounds || !to_multiples(&array, words, writer->words)) {
        array.type = wide ? WORDS_64 : WORDS_32;
        if (rounds)
            round_floats(memcpy(writer->words, words, count * numbers->number_size),
                         numbers->number_size, count, writer->precision);
    }
    choose_slot(writer, &array, numbers->column, numbers->continues || words != numbers->data);
    array_to_planes(&writer->predictor, &array, rounds ? writer->words : words, writer->planes);
    for (size_t plane = 0; plane < array_word_size(&array); plane++)
        append_frame(writer, &writer->frames, writer->planes + plane * count, count, true);
    writer->failed = writer->failed || !DYN_ARRAY_PUSH(&writer->arrays, array);
    writer->rest_before_array = writer->rest.count;
    writer->copied += count * numbers->number_size;
}

static void copy_up_to(BlockWriter *writer, const uint8_t *end) {
    append(writer, &writer->rest, writer->copied, (size_t)(end - writer->copied));
    writer->copied = end;
}

static void reverse(uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size / 2; i++) {
        const uint8_t byte = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = byte;
    }
}

static void take_numbers(void *context, const FoundNumbers *numbers) {
    BlockWriter *writer = context;
    const size_t size = numbers->number_size, count = numbers->size / size;
    if (numbers->size >= LEAST_ARRAY) {
        copy_up_to(writer, numbers->data);
        for (size_t first = 0; first < count; first += ARRAY_WORDS)
            add_array(writer, numbers, MIN(count - first, ARRAY_WORDS));
    } else if (numbers->positions && writer->precision > 0) {
        copy_up_to(writer, numbers->data + numbers->size);
        if (writer->failed)
            return;
        uint8_t *own = writer->rest.items + writer->rest.count - numbers->size;
        reverse(own, numbers->typed ? 0 : size);
        round_floats(own, size, count, writer->precision);
        reverse(own, numbers->typed ? 0 : size);
    }
}

static void begin_keyframe(BlockWriter *writer) {
    block_writer_flush(writer);
    predictor_clear(&writer->predictor);
    memset(writer->slots, 0, sizeof writer->slots);
    writer->kind = BLOCK_KEYFRAME;
    writer->keyframe_at = writer->size;
}

static void note_in_index(BlockWriter *writer, const StoredRecord *record) {
    RecordingIndex *index = &writer->index;
    writer->unindexed = writer->unindexed ||
                        index->marks.count + index->keyframes.count >= MOST_INDEXED ||
                        !index_add_record(index, record, writer->offset, writer->keyframe_at);
    if (writer->unindexed)
        index_finish(index);
}

bool block_writer_add(BlockWriter *writer, StoredRecord record, Text message) {
    if (record.kind == RECORD_STATE_BEGIN)
        begin_keyframe(writer);
    else if (message.size > BLOCK_BYTES)
        block_writer_flush(writer);
    writer->copied = (const uint8_t *)message.data;
    writer->rest.count = writer->rest_before_array = writer->arrays.count = 0;
    if (message.size >= LEAST_ARRAY || (message.size && writer->precision > 0))
        message_visit_numbers(writer->copied, take_numbers, writer);
    if (message.size)
        copy_up_to(writer, (const uint8_t *)message.data + message.size);
    append(writer, &writer->text, writer->arrays.items, writer->arrays.count * sizeof(ArrayHeader));
    append(writer, &writer->text, writer->rest.items, writer->rest.count);

    record.size = (uint32_t)message.size;
    record.arrays = writer->arrays.count;
    writer->first_offset = writer->records.count ? writer->first_offset : writer->offset;
    writer->failed = writer->failed || !DYN_ARRAY_PUSH(&writer->records, record);
    note_in_index(writer, &record);
    writer->offset += record_length(&record);
    if (writer->text.count + writer->frames.count >= BLOCK_BYTES ||
        writer->records.count == BLOCK_RECORDS_MOST)
        block_writer_flush(writer);
    return !writer->failed;
}

bool block_writer_add_written(BlockWriter *writer, StoredRecord record,
                              const MsgpackWriter *message) {
    Bytes whole = {0};
    writer->failed = writer->failed || !DYN_ARRAY_RESERVE(&whole, message->size);
    for (size_t i = 0; i <= 2 * message->attachments.count; i++)
        append(writer, &whole, writer_piece(message, i).data, writer_piece(message, i).size);
    if (!writer->failed)
        block_writer_add(writer, record, (Text){(const char *)whole.items, whole.count});
    DYN_ARRAY_FINISH(&whole);
    return !writer->failed;
}

bool block_writer_end(BlockWriter *writer) {
    block_writer_flush(writer);
    const uint64_t at = writer->size;
    size_t count;
    IndexEntry *entries = writer->unindexed ? NULL : index_entries(&writer->index, &count);
    if (entries) {
        put_block(writer, BLOCK_INDEX, writer->offset, entries, count, sizeof *entries);
        put_block(writer, BLOCK_END, at, NULL, 0, 0);
    }
    mem_release(entries);
    return !writer->failed;
}

uint64_t block_writer_size(const BlockWriter *writer) {
    return writer->size;
}
