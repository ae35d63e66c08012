// Reads the records and the index of a format 2 recording. The file is not trusted.
#pragma once

#include "base/error.h"
#include "server/record/recording_index.h"

#include <stdio.h>

typedef struct BlockReader BlockReader;

// It borrows the file, which it takes to end where it does now. Reference-counted, or NULL when
// memory runs out.
BlockReader *block_reader_create(FILE *file);
// Fills an empty index: from the file's own, or else from its blocks' tables. Damage that this
// meets sets the error, but only a lack of memory makes it false.
bool block_reader_index(BlockReader *reader, RecordingIndex *index, Error *error);

// Goes to a keyframe's place in the file, or to the first block. Its records start at `offset`.
void block_reader_move(BlockReader *reader, uint64_t at, uint64_t offset);
// The next record. NULL, with the error set, if it is damaged or memory runs out. After a failure
// here or below, only a move gets further.
const StoredRecord *block_reader_peek(BlockReader *reader, Error *error);
// Passes the record that was peeked, and returns its message as a reference-counted block.
uint8_t *block_reader_take(BlockReader *reader, Error *error);
// Stops it with this error, as a failure of its own does.
void block_reader_fail(BlockReader *reader, const Error *error);
