// The callbacks by which connections reach the code above them. All run on the event loop's thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Connection Connection;

// It stays valid until the handler returns or, if the connection is held, until it is resumed.
typedef struct Incoming {
    const uint8_t *data;
    size_t size, values;
    size_t following; // bytes that have come after it, valid only until the handler returns
    const void
        *block; // the reference-counted block of a large message, which may be retained; else NULL
    bool cut;   // there was no memory to keep it, and `data` is only its start
    const void *early_stats; // what the `progress` handler has made of it, or NULL
} Incoming;

typedef struct ConnectionHandlers {
    void *context;
    // Returns what the others get as `session`, or NULL to refuse.
    void *(*open)(void *context, Connection *connection);
    void (*message)(void *session, const Incoming *incoming);
    // Never while the connection is held.
    void (*close)(void *session);
    // While the connection is held, its peer has gone or the loop is stopping. Work on an answer
    // should be given up, and the connection resumed as usual.
    void (*abandon)(void *session);
    // Sees the start of a large message again and again as it grows, and at last the whole. It may
    // keep a reference-counted block in `early_stats`.
    void (*progress)(void **early_stats, const uint8_t *message, size_t size);
} ConnectionHandlers;
