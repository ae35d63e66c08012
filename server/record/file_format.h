// The .scast file, as docs/recording-format.md describes it. Numbers are little-endian.
#pragma once

#include <libdeflate.h>
#include <stddef.h>
#include <stdint.h>

#define RECORDING_MAGIC "\x89SCAST\r\n"
#define BLOCK_MAGIC "\x89SCB"
enum { RECORDING_VERSION = 2 };

typedef struct FileHeader {
    char magic[8];
    uint32_t version, width, height;
    uint32_t check; // of the bytes before it
} FileHeader;

typedef enum RecordKind {
    RECORD_CALL,
    RECORD_REFIT, // a `camera` call that the server made to keep the scene in view
    // A keyframe has these, in format 2.
    RECORD_STATE_BEGIN, // no message; `steps` is a digest of the assets
    RECORD_ASSET,
    RECORD_STATE,
    RECORD_STATE_END, // no message
} RecordKind;

// Format 1. One MessagePack-RPC message of `size` bytes follows it.
typedef struct PlainRecord {
    uint32_t size, kind;
    double moment, time;
    uint32_t message_check;
    uint32_t check; // of the bytes before it
} PlainRecord;

// The rest is format 2.
typedef enum BlockKind {
    BLOCK_RECORDS,
    BLOCK_KEYFRAME, // its records begin a keyframe, and nothing is predicted from earlier blocks
    BLOCK_INDEX,    // its table has IndexEntries
    BLOCK_END,      // it is empty, and its `offset` is the index's place in the file
} BlockKind;

// Zstandard frames follow it: the table, the text, and the byte planes of each array.
typedef struct BlockHeader {
    char magic[4];
    uint32_t kind;
    uint64_t offset; // of its first record: see record_length()
    uint32_t count;  // of the table's entries
    uint32_t table_size, table_check;
    uint32_t text_size; // before compression
    uint64_t size;      // of all the frames
    uint32_t frames_check;
    uint32_t check; // of the bytes before it
} BlockHeader;

// In the block's text it has its ArrayHeaders, and then its message without their bytes.
typedef struct StoredRecord {
    uint32_t size; // of the message
    uint16_t kind, unused;
    double moment;  // seconds since the first record
    double time;    // on the scene clock, before the call
    uint64_t steps; // the count of steps after it, if it ends one, or else 0
    uint64_t arrays;
} StoredRecord;

typedef enum ArrayType { WORDS_32, WORDS_64, MULTIPLES_F4, MULTIPLES_F8 } ArrayType;

enum { ARRAY_WORDS = 1 << 16, SLOT_COUNT = 1024, SLOTS_BYTES = 256 << 20 };
enum { NO_PREDICTION = 255 };

// Up to ARRAY_WORDS numbers of a message.
typedef struct ArrayHeader {
    uint32_t gap; // the message's other bytes since the last array
    uint32_t count;
    uint8_t type;
    uint8_t trend;        // in quarters, how much of the last change is expected again
    uint16_t slot;        // or SLOT_COUNT for none
    uint32_t slot_offset; // in bytes
    double precision;     // of multiples
} ArrayHeader;

typedef enum IndexKind { INDEX_MARK, INDEX_KEYFRAME, INDEX_END } IndexKind;

typedef struct IndexEntry {
    uint64_t kind, offset;
    double moment;
    uint64_t value; // a mark's count of steps, or a keyframe's place in the file
} IndexEntry;

_Static_assert(sizeof(FileHeader) == 24 && sizeof(PlainRecord) == 32 && sizeof(BlockHeader) == 48 &&
                   sizeof(StoredRecord) == 40 && sizeof(ArrayHeader) == 24 &&
                   sizeof(IndexEntry) == 32,
               "the format has no padding");

// A record's offset is where it would lie in format 1, which has no keyframes.
static inline uint64_t record_length(const StoredRecord *record) {
    return record->kind <= RECORD_REFIT ? sizeof(PlainRecord) + (uint64_t)record->size : 0;
}

static inline uint32_t checksum(const void *data, size_t size) {
    return libdeflate_crc32(0, data, size);
}

#define HEADER_CHECKSUM(header) checksum(header, sizeof *(header) - sizeof(uint32_t))
