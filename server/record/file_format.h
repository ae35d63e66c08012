// The .scast file, as docs/recording.md describes it. Numbers are little-endian.
#pragma once

#include <libdeflate.h>
#include <stddef.h>
#include <stdint.h>

#define RECORDING_MAGIC "\x89SCAST\r\n"
enum { RECORDING_VERSION = 1 };

typedef struct FileHeader {
    char magic[8];
    uint32_t version, width, height;
    uint32_t check; // of the bytes before it
} FileHeader;

typedef enum RecordKind {
    RECORD_CALL,
    RECORD_REFIT, // a `camera` call that the server made to keep the scene in view
} RecordKind;

// One MessagePack-RPC message of `size` bytes follows it.
typedef struct RecordHeader {
    uint32_t size, kind;
    double moment; // seconds since the first record
    double time;   // on the scene clock, before the call
    uint32_t message_check;
    uint32_t check; // of the bytes before it
} RecordHeader;

_Static_assert(sizeof(FileHeader) == 24 && sizeof(RecordHeader) == 32, "the format has no padding");

static inline uint32_t checksum(const void *data, size_t size) {
    return libdeflate_crc32(0, data, size);
}

#define HEADER_CHECKSUM(header) checksum(header, sizeof *(header) - sizeof(uint32_t))
