// One message at a time, on its way to a sink.
#pragma once

#include "protocol/msgpack_writer.h"

#include <float.h>
#include <math.h>

// Takes one whole message, a notification. The writer is reused once `take` returns, but the sink
// may retain the owners of its attachments, which are the scene's own chunks. False stops the
// encoder.
typedef struct CallSink {
    bool (*take)(void *context, const MsgpackWriter *message);
    void *context;
} CallSink;

// Leaves the writer empty.
static inline bool call_send(MsgpackWriter *writer, CallSink sink) {
    bool sent = !writer->failed && sink.take(sink.context, writer);
    writer_finish(writer);
    return sent;
}

// A map whose size is known only at its end.
typedef struct OpenMap {
    MsgpackWriter *writer;
    const Key *keys;
    size_t size_at;
} OpenMap;

// It has at most 255 entries, with the names of `keys`.
static inline OpenMap map_open(MsgpackWriter *writer, const Key *keys) {
    static const uint8_t EMPTY_MAP_16[] = {0xde, 0, 0};
    write_raw(writer, EMPTY_MAP_16, sizeof EMPTY_MAP_16);
    return (OpenMap){writer, keys, writer->bytes.count - 1};
}

// Both write a key and return the writer, for the value.
static inline MsgpackWriter *map_add_named(OpenMap map, Text name) {
    if (!map.writer->failed)
        map.writer->bytes.items[map.size_at]++;
    write_text(map.writer, name);
    return map.writer;
}

static inline MsgpackWriter *map_add(OpenMap map, int key) {
    return map_add_named(map, text_of(map.keys[key].name));
}

static inline OpenMap map_add_map(OpenMap map, int key) {
    return map_open(map_add(map, key), map.keys[key].keys);
}

static inline void map_add_choice(OpenMap map, int key, int choice) {
    write_string(map_add(map, key), map.keys[key].choices[choice]);
}

static inline OpenMap call_open(MsgpackWriter *writer, MethodId method) {
    write_notification_head(writer, METHODS[method].name);
    return map_open(writer, METHODS[method].keys);
}

// Motion can carry a value past the largest double, which no key takes.
static inline void make_finite(double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = fmin(fmax(values[i], -DBL_MAX), DBL_MAX);
}
