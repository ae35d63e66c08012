// Compresses records into the blocks of a format 2 recording. A failure is sticky, so callers may
// check once. It is for one thread at a time.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/record/file_format.h"

typedef struct BlockWriter BlockWriter;

// Takes the next bytes of the file. False stops the writer.
typedef struct ByteSink {
    bool (*put)(void *context, const void *data, size_t size);
    void *context;
} ByteSink;

// For a context that is a FILE.
bool put_in_file(void *file, const void *data, size_t size);

// Begins with the file's header. Positions are rounded to multiples of a `precision` that is not 0.
// It is reference-counted, or NULL when memory runs out.
BlockWriter *block_writer_create(ByteSink sink, int width, int height, double precision);
// `record` needs no `size` or `arrays`. RECORD_STATE_BEGIN starts a keyframe.
bool block_writer_add(BlockWriter *writer, StoredRecord record, Text message);
// The same for a message in pieces.
bool block_writer_add_written(BlockWriter *writer, StoredRecord record,
                              const MsgpackWriter *message);
// Ends the block, so that the sink has all the records.
bool block_writer_flush(BlockWriter *writer);
// Flushes, and writes the index. Nothing more can be added.
bool block_writer_end(BlockWriter *writer);
// The bytes that the sink has had.
uint64_t block_writer_size(const BlockWriter *writer);
