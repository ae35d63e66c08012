#include "server/record/reader.h"

#include "base/platform/file.h"
#include "server/scene/camera_fit.h"

bool reader_init(Reader *reader, FILE *file, Error *error) {
    FileHeader *header = &reader->header;
    *reader = (Reader){.file = file};
    if (fread(header, sizeof *header, 1, file) != 1 ||
        memcmp(header->magic, RECORDING_MAGIC, sizeof header->magic) != 0)
        return INVALID(error, "it is not a spritecast recording");
    if (header->version > RECORDING_VERSION)
        return INVALID(
            error, "it has format version %u, but this release reads up to %d; upgrade spritecast",
            header->version, RECORDING_VERSION);
    if (header->check != HEADER_CHECKSUM(header) || header->width - 1 >= LIMIT_SIDE ||
        header->height - 1 >= LIMIT_SIDE || header->width * header->height > LIMIT_PIXELS)
        return INVALID(error, "its header is damaged");
    if (!file_seek_end(file))
        return INVALID(error, "it is a stream, and playing needs a file");
    reader->end = file_offset(file);
    if (header->version >= 2 && !(reader->blocks = block_reader_create(file)))
        return NO_MEMORY(error);
    reader_move(reader, sizeof *header, sizeof *header);
    return true;
}

void reader_finish(Reader *reader) {
    replay_finish(&reader->replay);
    mem_release(reader->blocks);
    if (reader->file)
        fclose(reader->file);
}

void reader_move(Reader *reader, uint64_t offset, uint64_t at) {
    replay_finish(&reader->replay);
    reader->offset = offset;
    reader->peeked = false;
    if (reader->blocks)
        block_reader_move(reader->blocks, at, offset);
    else
        file_seek(reader->file, offset);
}

static bool damaged(Reader *reader, const char *how, Error *error) {
    reader_move(reader, reader->offset, 0);
    return FAIL(error, ERROR_BAD_MESSAGE, "the record at byte %llu %s",
                (unsigned long long)reader->offset, how);
}

static bool peek_plain(Reader *reader, Error *error) {
    PlainRecord next;
    const bool whole = fread(&next, sizeof next, 1, reader->file) == 1;
    if (whole && (next.check != HEADER_CHECKSUM(&next) || next.kind > RECORD_REFIT ||
                  !(next.moment >= 0 && next.moment < 1e300) || !isfinite(next.time)))
        return damaged(reader, "is damaged", error);
    if (!whole || reader->offset + sizeof next + next.size > reader->end)
        return damaged(reader, "is cut short", error);
    reader->next = (StoredRecord){
        .size = next.size, .kind = (uint16_t)next.kind, .moment = next.moment, .time = next.time};
    reader->next_check = next.message_check;
    return true;
}

static uint8_t *take_plain(Reader *reader, Error *error) {
    const size_t size = reader->next.size;
    uint8_t *bytes = mem_alloc(size);
    if (bytes && fread(bytes, size, 1, reader->file) == 1 &&
        checksum(bytes, size) == reader->next_check)
        return bytes;
    if (bytes)
        damaged(reader, "is damaged", error);
    else
        error_set_no_memory(error);
    mem_release(bytes);
    return NULL;
}

// A keyframe on the way is only decoded, for what is predicted from it.
static bool peek_in_blocks(Reader *reader, Error *error) {
    const StoredRecord *next;
    while ((next = block_reader_peek(reader->blocks, error)) && next->kind > RECORD_REFIT)
        mem_release(block_reader_take(reader->blocks, error));
    if (next)
        reader->next = *next;
    return next;
}

const StoredRecord *reader_peek(Reader *reader, Error *error) {
    if (!reader->peeked && reader->offset < reader->end)
        reader->peeked = reader->blocks ? peek_in_blocks(reader, error) : peek_plain(reader, error);
    return reader->peeked ? &reader->next : NULL;
}

bool reader_apply(Reader *reader, Scene *scene, Error *error) {
    const StoredRecord *record = &reader->next;
    uint8_t *bytes =
        reader->blocks ? block_reader_take(reader->blocks, error) : take_plain(reader, error);
    reader->peeked = false;
    if (bytes) {
        scene->wall = record->moment;
        scene_set_clock(scene, record->time, scene->settings.clock.rate);
    }
    const bool ok = bytes && replay_message(&reader->replay, scene, bytes, record->size, error);
    mem_release(bytes);
    if (ok && record->kind == RECORD_REFIT)
        scene_resume_automatic(scene);
    if (ok)
        reader->offset += record_length(record);
    else if (reader->blocks)
        block_reader_fail(reader->blocks, error);
    else
        reader_move(reader, reader->offset, 0);
    return ok;
}
