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
    reader_move(reader, sizeof *header);
    return true;
}

void reader_drop_parts(Reader *reader) {
    replay_finish(&reader->replay);
}

void reader_finish(Reader *reader) {
    reader_drop_parts(reader);
    if (reader->file)
        fclose(reader->file);
}

void reader_move(Reader *reader, uint64_t offset) {
    reader->offset = offset;
    reader->peeked = false;
    file_seek(reader->file, offset);
}

static bool damaged(Reader *reader, const char *how, Error *error) {
    reader_move(reader, reader->offset);
    return FAIL(error, ERROR_BAD_MESSAGE, "the record at byte %llu %s",
                (unsigned long long)reader->offset, how);
}

const RecordHeader *reader_peek(Reader *reader, Error *error) {
    RecordHeader *next = &reader->next;
    if (reader->peeked)
        return next;
    if (reader->offset >= reader->end)
        return NULL;
    bool whole = fread(next, sizeof *next, 1, reader->file) == 1;
    if (whole && (next->check != HEADER_CHECKSUM(next) || next->kind > RECORD_REFIT ||
                  !(next->moment >= 0 && next->moment < 1e300) || !isfinite(next->time)))
        damaged(reader, "is damaged", error);
    else if (!whole || reader->offset + sizeof *next + next->size > reader->end)
        damaged(reader, "is cut short", error);
    else
        reader->peeked = true;
    return reader->peeked ? next : NULL;
}

static bool apply_message(Reader *reader, const uint8_t *bytes, Scene *scene, Error *error) {
    const RecordHeader *record = &reader->next;
    scene->wall = record->moment;
    scene_set_clock(scene, record->time, scene->settings.clock.rate);
    if (!replay_message(&reader->replay, scene, bytes, record->size, error))
        return false;
    if (record->kind == RECORD_REFIT)
        scene_resume_automatic(scene);
    return true;
}

bool reader_apply(Reader *reader, Scene *scene, Error *error) {
    const RecordHeader *record = &reader->next;
    uint8_t *bytes = mem_alloc(record->size);
    if (!bytes)
        return NO_MEMORY(error);
    if (fread(bytes, record->size, 1, reader->file) != 1 ||
        checksum(bytes, record->size) != record->message_check)
        damaged(reader, "is damaged", error);
    else if (!apply_message(reader, bytes, scene, error))
        reader_move(reader, reader->offset);
    else
        reader->offset += sizeof *record + record->size;
    reader->peeked = false;
    mem_release(bytes);
    return !error->code;
}
