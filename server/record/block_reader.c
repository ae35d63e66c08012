#include "server/record/block_reader.h"

#include "base/platform/file.h"
#include "server/record/array_codec.h"

#include <math.h>
#include <string.h>
#include <zstd.h>

// What is left of a part of a block.
typedef struct Cursor {
    const uint8_t *at;
    size_t left;
} Cursor;

struct BlockReader {
    FILE *file;
    uint64_t file_size;
    ZSTD_DCtx *zstd;
    Error failure;
    uint64_t block_at, next_at; // in the file
    uint64_t offset;            // of the next record

    StoredRecord *records;
    size_t count, taken;
    uint8_t *text_block, *frames_block;
    Cursor text, frames;

    Predictor predictor;
    uint8_t planes[ARRAY_WORDS * sizeof(double)];
    int32_t multiples[ARRAY_WORDS];
};

static void drop_block(BlockReader *reader) {
    mem_release(reader->records);
    mem_release(reader->text_block);
    mem_release(reader->frames_block);
    reader->records = NULL;
    reader->text_block = reader->frames_block = NULL;
    reader->count = reader->taken = 0;
}

static void reader_destroy(void *block) {
    BlockReader *reader = block;
    drop_block(reader);
    predictor_clear(&reader->predictor);
    ZSTD_freeDCtx(reader->zstd);
}

BlockReader *block_reader_create(FILE *file) {
    BlockReader *reader = mem_object(sizeof *reader, reader_destroy);
    if (!reader || !(reader->zstd = ZSTD_createDCtx())) {
        mem_release(reader);
        return NULL;
    }
    reader->file = file;
    reader->file_size = file_seek_end(file) ? file_offset(file) : 0;
    block_reader_move(reader, sizeof(FileHeader), sizeof(FileHeader));
    return reader;
}

void block_reader_move(BlockReader *reader, uint64_t at, uint64_t offset) {
    drop_block(reader);
    predictor_clear(&reader->predictor);
    reader->failure = (Error){0};
    reader->next_at = at;
    reader->offset = offset;
}

void block_reader_fail(BlockReader *reader, const Error *error) {
    reader->failure = *error;
}

static bool damaged(uint64_t at, const char *how, Error *error) {
    return FAIL(error, ERROR_BAD_MESSAGE, "the block at byte %llu is %s", (unsigned long long)at,
                how);
}

static bool is_header(const BlockHeader *header) {
    return !memcmp(header->magic, BLOCK_MAGIC, sizeof header->magic) &&
           header->check == HEADER_CHECKSUM(header) && header->kind <= BLOCK_END &&
           header->table_size <= header->size && header->offset <= INT64_MAX;
}

// It leaves the file at the block's frames.
static bool read_header(BlockReader *reader, uint64_t at, BlockHeader *header, Error *error) {
    if (at > reader->file_size || reader->file_size - at < sizeof *header ||
        !file_seek(reader->file, at) || fread(header, sizeof *header, 1, reader->file) != 1)
        return damaged(at, "cut short", error);
    if (!is_header(header))
        return damaged(at, "damaged", error);
    return header->size <= reader->file_size - at - sizeof *header ||
           damaged(at, "cut short", error);
}

static uint8_t *read_checked(BlockReader *reader, uint64_t at, uint64_t size, uint32_t check,
                             Error *error) {
    uint8_t *bytes = size < SIZE_MAX ? mem_alloc((size_t)size) : NULL;
    if (bytes && fread(bytes, 1, (size_t)size, reader->file) == size &&
        checksum(bytes, (size_t)size) == check)
        return bytes;
    if (bytes)
        damaged(at, "damaged", error);
    else
        error_set_no_memory(error);
    mem_release(bytes);
    return NULL;
}

static bool decompress(BlockReader *reader, Cursor *frames, void *to, size_t size) {
    const size_t length = ZSTD_findFrameCompressedSize(frames->at, frames->left);
    if (ZSTD_isError(length) ||
        ZSTD_decompressDCtx(reader->zstd, to, size, frames->at, length) != size)
        return false;
    *frames = (Cursor){frames->at + length, frames->left - length};
    return true;
}

// A new block with the next frame's content, of which there is none if the size is 0.
static void *read_frame(BlockReader *reader, uint64_t at, Cursor *frames, uint64_t size,
                        Error *error) {
    const bool agrees = !size || ZSTD_getFrameContentSize(frames->at, frames->left) == size;
    void *content = agrees && size < SIZE_MAX ? mem_alloc((size_t)size) : NULL;
    if (content && (!size || decompress(reader, frames, content, (size_t)size)))
        return content;
    if (agrees && !content)
        error_set_no_memory(error);
    else
        damaged(at, "damaged", error);
    mem_release(content);
    return NULL;
}

// It reads nothing else of the block.
static void *read_table(BlockReader *reader, uint64_t at, const BlockHeader *header,
                        size_t entry_size, Error *error) {
    uint8_t *frame = read_checked(reader, at, header->table_size, header->table_check, error);
    void *table = frame ? read_frame(reader, at, &(Cursor){frame, header->table_size},
                                     (uint64_t)header->count * entry_size, error)
                        : NULL;
    mem_release(frame);
    return table;
}

static bool is_sound(const StoredRecord *record) {
    return record->kind <= RECORD_STATE_END && record->moment >= 0 && record->moment < 1e300 &&
           isfinite(record->time);
}

static bool read_block(BlockReader *reader, Error *error) {
    const uint64_t at = reader->block_at = reader->next_at;
    BlockHeader header;
    drop_block(reader);
    if (!read_header(reader, at, &header, error))
        return false;
    if (header.kind > BLOCK_KEYFRAME || header.offset != reader->offset || !header.count)
        return damaged(at, "out of place", error);
    if (!(reader->frames_block = read_checked(reader, at, header.size, header.frames_check, error)))
        return false;
    reader->frames = (Cursor){reader->frames_block, (size_t)header.size};
    const uint64_t table_size = (uint64_t)header.count * sizeof(StoredRecord);
    if (!(reader->records = read_frame(reader, at, &reader->frames, table_size, error)) ||
        !(reader->text_block = read_frame(reader, at, &reader->frames, header.text_size, error)))
        return false;
    reader->text = (Cursor){reader->text_block, header.text_size};
    reader->count = header.count;
    reader->next_at = at + sizeof header + header.size;
    if (header.kind == BLOCK_KEYFRAME)
        predictor_clear(&reader->predictor);
    return true;
}

const StoredRecord *block_reader_peek(BlockReader *reader, Error *error) {
    Error *failure = &reader->failure;
    if (!failure->code && (reader->taken < reader->count || read_block(reader, failure)) &&
        (is_sound(&reader->records[reader->taken]) ||
         damaged(reader->block_at, "damaged", failure)))
        return &reader->records[reader->taken];
    *error = *failure;
    return NULL;
}

static bool copy_text(Cursor *text, void *to, size_t size) {
    if (size > text->left)
        return false;
    memcpy(to, text->at, size);
    *text = (Cursor){text->at + size, text->left - size};
    return true;
}

// False with no error set is damage.
static bool read_array(BlockReader *reader, const ArrayHeader *array, uint8_t *to, Error *error) {
    const uint64_t end = (uint64_t)array->slot_offset + array->count * array_word_size(array);
    if (array->slot < SLOT_COUNT) {
        const size_t size = reader->predictor.slots[array->slot].last.count;
        if (array->slot_offset > size ||
            reader->predictor.bytes + MAX(end, size) - size > SLOTS_BYTES)
            return false;
        if (!predictor_reserve(&reader->predictor, array, SLOTS_BYTES))
            return NO_MEMORY(error);
    }
    for (size_t plane = 0; plane < array_word_size(array); plane++)
        if (!decompress(reader, &reader->frames, reader->planes + plane * array->count,
                        array->count))
            return false;
    const bool multiples = array->type >= MULTIPLES_F4;
    array_from_planes(&reader->predictor, array, reader->planes,
                      multiples ? (void *)reader->multiples : to);
    if (multiples)
        from_multiples(array, reader->multiples, to);
    return true;
}

// As above.
static bool read_message(BlockReader *reader, const StoredRecord *record, uint8_t *to,
                         Error *error) {
    Cursor *text = &reader->text;
    if (record->arrays > text->left / sizeof(ArrayHeader))
        return false;
    Cursor headers = {text->at, (size_t)record->arrays * sizeof(ArrayHeader)};
    *text = (Cursor){text->at + headers.left, text->left - headers.left};
    const uint8_t *end = to + record->size;
    for (ArrayHeader array; copy_text(&headers, &array, sizeof array);) {
        const uint64_t size = (uint64_t)array.count * array_number_size(&array);
        if (array.type > MULTIPLES_F8 || array.slot > SLOT_COUNT ||
            array.count - 1 >= ARRAY_WORDS || array.gap + size > (uint64_t)(end - to) ||
            !copy_text(text, to, array.gap) || !read_array(reader, &array, to + array.gap, error))
            return false;
        to += array.gap + size;
    }
    return copy_text(text, to, (size_t)(end - to));
}

uint8_t *block_reader_take(BlockReader *reader, Error *error) {
    const StoredRecord *record = &reader->records[reader->taken++];
    Error *failure = &reader->failure;
    uint8_t *message = mem_alloc(record->size);
    reader->offset += record_length(record);
    if (message && read_message(reader, record, message, failure))
        return message;
    if (!message)
        error_set_no_memory(failure);
    else if (!failure->code)
        damaged(reader->block_at, "damaged", failure);
    mem_release(message);
    *error = *failure;
    return NULL;
}

// False if the file has none that is sound, and then perhaps with an error.
static bool read_own_index(BlockReader *reader, RecordingIndex *index, Error *error) {
    BlockHeader last, header;
    if (!read_header(reader, reader->file_size - sizeof last, &last, error) ||
        last.kind != BLOCK_END || !read_header(reader, last.offset, &header, error) ||
        header.kind != BLOCK_INDEX)
        return false;
    IndexEntry *entries = read_table(reader, last.offset, &header, sizeof *entries, error);
    bool ok = entries;
    for (size_t i = 0; ok && i < header.count; i++)
        ok = index_add(index, entries[i]) || NO_MEMORY(error);
    mem_release(entries);
    return ok;
}

// The place of the next keyframe's block, or the file's size.
static uint64_t find_keyframe(BlockReader *reader, uint64_t from) {
    uint8_t *window = reader->planes;
    for (BlockHeader header; file_seek(reader->file, from);) {
        const size_t size = fread(window, 1, sizeof reader->planes, reader->file);
        if (size < sizeof header)
            break;
        const uint8_t *end = window + size - sizeof header + 1;
        for (const uint8_t *at = window; (at = memchr(at, BLOCK_MAGIC[0], (size_t)(end - at)));
             at++)
            if (is_header(memcpy(&header, at, sizeof header)) && header.kind == BLOCK_KEYFRAME)
                return from + (uint64_t)(at - window);
        from += (uint64_t)(end - window);
    }
    return reader->file_size;
}

// Moves `at` past the block.
static bool index_block(BlockReader *reader, RecordingIndex *index, uint64_t *at,
                        uint64_t *keyframe_at, Error *error) {
    BlockHeader header;
    if (!read_header(reader, *at, &header, error))
        return false;
    *keyframe_at = header.kind == BLOCK_KEYFRAME ? *at : *keyframe_at;
    header.count = header.kind <= BLOCK_KEYFRAME ? header.count : 0;
    StoredRecord *records = read_table(reader, *at, &header, sizeof *records, error);
    bool ok = records;
    for (size_t i = 0; ok && i < header.count; header.offset += record_length(&records[i++]))
        ok = index_add_record(index, &records[i], header.offset, *keyframe_at) || NO_MEMORY(error);
    mem_release(records);
    *at += ok ? sizeof header + header.size : 0;
    return ok;
}

bool block_reader_index(BlockReader *reader, RecordingIndex *index, Error *error) {
    if (read_own_index(reader, index, &(Error){0}))
        return true;
    index_finish(index);
    for (uint64_t at = sizeof(FileHeader), keyframe_at = 0; at < reader->file_size;) {
        Error own = {0};
        if (index_block(reader, index, &at, &keyframe_at, &own))
            continue;
        *error = error->code && own.code == ERROR_BAD_MESSAGE ? *error : own;
        if (own.code != ERROR_BAD_MESSAGE)
            return false;
        at = find_keyframe(reader, at + 1);
    }
    return true;
}
