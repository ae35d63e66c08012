// Appends to a file in the background: one thread encodes, one writes, and a third flushes to the
// disk each second. Where they cannot start, an append does all that before it returns.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Only `size` and `block` mean anything to the writer itself.
typedef struct AsyncEntry {
    uint8_t header[40];
    const void *data;
    size_t size;
    const void *block; // the reference-counted block that holds the data
} AsyncEntry;

// These may be called from any thread.
typedef struct AsyncCallbacks {
    // Gives async_writer_put() the entries' bytes, or with none what ends the file. A failure sets
    // errno.
    bool (*encode)(void *context, const AsyncEntry *entries, size_t count);
    void (*written)(void *context);           // async_writer_done() has grown
    void (*failed)(void *context, int cause); // once, with an errno; nothing more is written
    void *context;
} AsyncCallbacks;

typedef struct AsyncWriter AsyncWriter;

// Takes over the file, unless it returns NULL for lack of memory.
AsyncWriter *async_writer_create(FILE *file, AsyncCallbacks callbacks);
// Writes what is left, and closes the file.
void async_writer_destroy(AsyncWriter *writer);

// For one thread. Takes over the reference to the entry's block.
void async_writer_append(AsyncWriter *writer, AsyncEntry entry);
// For the thread that encodes. It copies the bytes, and waits while many are still to be written.
bool async_writer_put(AsyncWriter *writer, const void *data, size_t size);
// Stops the writing, as a failed write does.
void async_writer_fail(AsyncWriter *writer, int cause);

// Bytes handed over so far, and how many of those no longer wait to be written.
uint64_t async_writer_queued(const AsyncWriter *writer);
uint64_t async_writer_done(const AsyncWriter *writer);
