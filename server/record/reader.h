// Reads a recording's records and applies them to a scene. The file is not trusted.
#pragma once

#include "base/error.h"
#include "server/record/apply_message.h"
#include "server/record/file_format.h"

#include <stdio.h>

typedef struct Reader {
    FILE *file;
    FileHeader header;
    uint64_t offset, end; // of the next record, and of the last good one
    RecordHeader next;    // when `peeked`
    bool peeked;
    Replay replay; // the parts of one call are neighbouring records
} Reader;

// Takes over the file, even when it fails.
bool reader_init(Reader *reader, FILE *file, Error *error);
void reader_finish(Reader *reader);
// Forgets a call of which only some parts have been read.
void reader_drop_parts(Reader *reader);
void reader_move(Reader *reader, uint64_t offset);
// The next record's header. NULL at the end, or with the error set if it is damaged.
const RecordHeader *reader_peek(Reader *reader, Error *error);
// Applies the record that was peeked. The error is `limit_exceeded` if memory was lacking.
bool reader_apply(Reader *reader, Scene *scene, Error *error);
