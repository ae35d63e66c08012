// Collects a stream's bytes into whole messages. Memory is taken for bytes that have come, never
// for bytes that are only announced.
#pragma once

#include "base/text.h"
#include "protocol/framing.h"
#include "server/net/handlers.h"

// Zeroed, it is empty.
typedef struct ReceiveBuffer {
    uint8_t *block;
    size_t capacity, start, end; // the present message begins at `start`
    Scan scan;
    size_t discarded;  // bytes of the present message that were scanned but not kept
    size_t credit;     // the largest message that has really come
    size_t last_start; // the size of the last large message up to the end of its first array
    size_t last_size;  // and its whole size
    void *early_stats; // of the present message
    Error refusal;     // it stands for good
    bool cut, busy;
    bool lost; // the system is out of memory, and the stream cannot go on
} ReceiveBuffer;

static inline size_t receive_buffer_pending(const ReceiveBuffer *buffer) {
    return buffer->end - buffer->start;
}

// Where the next bytes go. It is empty only if the system itself is out of memory.
Text receive_buffer_room(ReceiveBuffer *buffer);
void receive_buffer_add(ReceiveBuffer *buffer, size_t size);
ScanResult receive_buffer_next(ReceiveBuffer *buffer, size_t max_message, Incoming *incoming,
                               Error *error);
// Shows a large message, as far as receive_buffer_next() has seen it, to the handler.
void receive_buffer_report_progress(ReceiveBuffer *buffer, const ConnectionHandlers *handlers);
// Moves past the message that receive_buffer_next() gave.
void receive_buffer_consume(ReceiveBuffer *buffer);
void receive_buffer_finish(ReceiveBuffer *buffer);
