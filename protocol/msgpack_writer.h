// Encodes MessagePack into a buffer. A failure is sticky, so callers check once, at the end.
#pragma once

#include "base/dynamic_array.h"
#include "base/error.h"
#include "base/text.h"
#include "protocol/message.h"

// Bytes that follow `offset` bytes of the buffer but stay in a reference-counted block of their
// own.
typedef struct Attachment {
    size_t offset;
    const void *data, *owner;
    size_t size;
} Attachment;

// Zeroed, it is empty.
typedef struct MsgpackWriter {
    DYN_ARRAY(uint8_t) bytes;
    DYN_ARRAY(Attachment) attachments;
    size_t size; // with the attachments
    bool failed;
    bool over_budget; // it may pass the budget, as its owner bounds it; emptying it keeps this
} MsgpackWriter;

void writer_finish(MsgpackWriter *writer);
// Empties it, but keeps a small buffer.
void writer_reset(MsgpackWriter *writer);
// The output is `2 * attachments.count + 1` pieces, some of them empty.
Text writer_piece(const MsgpackWriter *writer, size_t index);

void write_raw(MsgpackWriter *writer, const void *data, size_t size);
// Retains `owner`, the block that holds `data`.
void write_attached(MsgpackWriter *writer, const void *data, size_t size, const void *owner);
// Appends what `other` holds, sharing its large parts; `other` must be reset before it is reused.
void write_writer(MsgpackWriter *writer, const MsgpackWriter *other);

void write_nil(MsgpackWriter *writer);
void write_bool(MsgpackWriter *writer, bool value);
void write_int(MsgpackWriter *writer, int64_t value);
void write_number(MsgpackWriter *writer, double value);
// As an integer if it is one that a double would round, or any one when `integer` is set.
void write_exact(MsgpackWriter *writer, ExactNumber value, bool integer);
void write_numbers(MsgpackWriter *writer, const double *values, size_t count);
void write_color(MsgpackWriter *writer, uint32_t color);
void write_text(MsgpackWriter *writer, Text text);
void write_string(MsgpackWriter *writer, const char *string);
void write_object(MsgpackWriter *writer, const msgpack_object *object);
void write_array(MsgpackWriter *writer, size_t count);
void write_map(MsgpackWriter *writer, size_t count);
// A `bin` of a whole reference-counted block, without copying it.
void write_block(MsgpackWriter *writer, const void *block, size_t size);
// A typed map of a reference-counted block. A `width` of 0 gives one dimension.
void write_typed(MsgpackWriter *writer, const char *dtype, size_t rows, size_t width,
                 const void *block);
// The same for `data` that lies within `owner`.
void write_typed_slice(MsgpackWriter *writer, const char *dtype, size_t rows, size_t width,
                       const void *data, const void *owner);

// Writes a map's key and returns the writer, for the value.
MsgpackWriter *write_key(MsgpackWriter *writer, const char *key);

// nil, or {code, message}, with `method` as well unless that is NULL.
void write_error(MsgpackWriter *writer, const Error *error, const char *method);
// Each is followed by one value: the error and then the result, or the event's map.
void write_response_head(MsgpackWriter *writer, const Message *request);
void write_notification_head(MsgpackWriter *writer, const char *name);
