// Finds where a message ends and holds it to the limits, allocating nothing. This comes first
// because msgpack-c reserves memory for whatever a header announces.
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "protocol/limits.h"

#include <stddef.h>
#include <stdint.h>

// Zeroed, it stands before a message.
typedef struct Scan {
    uint64_t size;    // bytes scanned
    uint64_t values;  // elements announced by arrays and maps
    uint64_t waiting; // of those, the ones not yet begun
    uint64_t payload; // bytes of the present value still to come
    uint32_t left[LIMIT_DEPTH];
    int depth;
} Scan;

typedef enum ScanResult { SCAN_MORE, SCAN_DONE, SCAN_REFUSED } ScanResult;

// Scans the bytes that follow those already scanned, up to the message's end. `scan->size` grows by
// the bytes taken; a header cut short is not taken and must be offered again.
ScanResult scan_feed(Scan *scan, const uint8_t *data, size_t size, size_t max_message,
                     Error *error);

// A value of a message that has been scanned, without any that it holds.
typedef struct Token {
    size_t size;
    uint64_t values; // that it holds; a map's keys count too
    bool is_map;
    Text bytes; // of a text or a `bin`
} Token;

Token token_at(const uint8_t *at);

// The least size that the message can have.
static inline uint64_t scan_least_size(const Scan *scan) {
    return scan->size + scan->payload + scan->waiting;
}
