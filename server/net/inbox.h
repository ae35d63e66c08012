// Collects a stream's bytes into whole messages. Memory is taken for bytes that have come, never
// for bytes that are only announced.
#pragma once

#include "protocol/scan.h"
#include "server/net/net.h"

// Zeroed, it is empty.
typedef struct Inbox {
    uint8_t *block;
    size_t capacity, start, end; // the present message begins at `start`
    Scan scan;
    size_t discarded; // bytes of the present message that were scanned but not kept
    size_t credit;    // the largest message that has really come
    void *preview;    // of the present message
    Error refusal;    // it stands for good
    bool cut, busy;
    bool lost; // the system is out of memory, and the stream cannot go on
} Inbox;

static inline size_t inbox_pending(const Inbox *inbox) {
    return inbox->end - inbox->start;
}

// Where the next bytes go. It is empty only if the system itself is out of memory.
Text inbox_room(Inbox *inbox);
void inbox_add(Inbox *inbox, size_t size);
ScanResult inbox_next(Inbox *inbox, size_t max_message, Incoming *incoming, Error *error);
// Shows a large message, as far as inbox_next() has seen it, to the handler.
void inbox_preview(Inbox *inbox, const NetHandlers *handlers);
// Moves past the message that inbox_next() gave.
void inbox_consume(Inbox *inbox);
void inbox_finish(Inbox *inbox);
