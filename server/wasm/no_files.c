// What the server needs only to make files. Without it the module is smaller, and the page makes
// its pictures' files from raw pixels.
#include "base/platform/clock.h"
#include "renderer/image/encode.h"
#include "server/record/block_writer.h"

#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

// clang-format off
void *encode_png(const Image *image, const atomic_bool *cancelled, size_t *size) { abort(); }
void *encode_jpeg(const Image *image, int quality, const atomic_bool *cancelled, size_t *size) { abort(); }
DateText clock_date_text(void) { abort(); }
BlockWriter *block_writer_create(ByteSink sink, int width, int height, double precision) { return NULL; }
bool put_in_file(void *file, const void *data, size_t size) { abort(); }
bool block_writer_add(BlockWriter *writer, StoredRecord record, Text message) { abort(); }
bool block_writer_add_written(BlockWriter *writer, StoredRecord record, const MsgpackWriter *message) { abort(); }
bool block_writer_flush(BlockWriter *writer) { abort(); }
bool block_writer_end(BlockWriter *writer) { abort(); }
uint64_t block_writer_size(const BlockWriter *writer) { abort(); }
