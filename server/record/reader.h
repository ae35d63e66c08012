// Reads the records of a recording of any format, and applies them to a scene. The file is not
// trusted.
#pragma once

#include "server/record/apply_message.h"
#include "server/record/block_reader.h"

typedef struct Reader {
    FILE *file;
    FileHeader header;
    BlockReader *blocks;  // NULL for format 1
    uint64_t offset, end; // of the next record, and of the last good one
    StoredRecord next;    // when `peeked`
    uint32_t next_check;  // of its message, in format 1
    bool peeked;
    Replay replay; // the parts of one call are neighbouring records
} Reader;

// Takes over the file, even when it fails.
bool reader_init(Reader *reader, FILE *file, Error *error);
void reader_finish(Reader *reader);
// Goes to a record, and forgets a call of which only some parts have been read. In format 2 that is
// the first record, or the one after a keyframe, which is at `at` and must be loaded next.
void reader_move(Reader *reader, uint64_t offset, uint64_t at);
// The next record. NULL at the end, or with the error set if it is damaged.
const StoredRecord *reader_peek(Reader *reader, Error *error);
// Applies the record that was peeked. The error is `limit_exceeded` if memory was lacking.
bool reader_apply(Reader *reader, Scene *scene, Error *error);
