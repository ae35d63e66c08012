// Encodes MessagePack into a buffer. A failure is sticky, so callers check once, at the end.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"
#include "protocol/message.h"

// Bytes that follow `offset` bytes of the buffer but stay in a counted block of their own.
typedef struct Attachment {
    size_t offset;
    const void *data, *owner;
    size_t size;
} Attachment;

// Zeroed, it is empty.
typedef struct Writer {
    VECTOR(uint8_t) bytes;
    VECTOR(Attachment) attachments;
    size_t size; // with the attachments
    bool failed;
    bool vital; // it may pass the budget, as its owner bounds it; emptying it keeps this
} Writer;

void writer_finish(Writer *writer);
// Empties it, but keeps a small buffer.
void writer_reset(Writer *writer);
// The output is `2 * attachments.count + 1` pieces, some of them empty.
Text writer_piece(const Writer *writer, size_t index);

void write_raw(Writer *writer, const void *data, size_t size);
// Retains `owner`, the block that holds `data`.
void write_attached(Writer *writer, const void *data, size_t size, const void *owner);
// Appends what `other` holds, sharing its large parts; `other` must be reset before it is reused.
void write_writer(Writer *writer, const Writer *other);

void write_nil(Writer *writer);
void write_bool(Writer *writer, bool value);
void write_int(Writer *writer, int64_t value);
void write_number(Writer *writer, double value);
// As an integer if it is one that a double would round, or any one when `integer` is set.
void write_exact(Writer *writer, Exact value, bool integer);
void write_numbers(Writer *writer, const double *values, size_t count);
void write_color(Writer *writer, uint32_t color);
void write_text(Writer *writer, Text text);
void write_string(Writer *writer, const char *string);
void write_object(Writer *writer, const msgpack_object *object);
void write_array(Writer *writer, size_t count);
void write_map(Writer *writer, size_t count);
// A `bin` of a whole counted block, without copying it.
void write_block(Writer *writer, const void *block, size_t size);
// A typed map of a counted block. A `width` of 0 gives one dimension.
void write_typed(Writer *writer, const char *dtype, size_t rows, size_t width, const void *block);

// Writes a map's key and returns the writer, for the value.
Writer *write_key(Writer *writer, const char *key);

// nil, or {code, message}, with `method` as well unless that is NULL.
void write_error(Writer *writer, const Error *error, const char *method);
// Each is followed by one value: the error and then the result, or the event's map.
void write_response_head(Writer *writer, const Message *request);
void write_notification_head(Writer *writer, const char *name);
