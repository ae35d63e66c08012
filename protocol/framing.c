#include "protocol/framing.h"

#include "base/dynamic_array.h"

typedef enum Kind { NEVER, OTHER, NUMBER, BYTES, ARRAY, MAP } Kind;

typedef struct Format {
    Kind kind;
    uint8_t length_size; // bytes of the header that hold a length
    uint8_t fixed;       // payload bytes besides that length; of a short array or map, its length
} Format;

// The formats from 0xc0 to 0xdf.
static const Format FORMATS[32] = {
    {OTHER, 0, 0},  {NEVER, 0, 0},  {OTHER, 0, 0},  {OTHER, 0, 0},  {BYTES, 1, 0},  {BYTES, 2, 0},
    {BYTES, 4, 0},  {BYTES, 1, 1},  {BYTES, 2, 1},  {BYTES, 4, 1},  {NUMBER, 0, 4}, {NUMBER, 0, 8},
    {NUMBER, 0, 1}, {NUMBER, 0, 2}, {NUMBER, 0, 4}, {NUMBER, 0, 8}, {NUMBER, 0, 1}, {NUMBER, 0, 2},
    {NUMBER, 0, 4}, {NUMBER, 0, 8}, {BYTES, 0, 2},  {BYTES, 0, 3},  {BYTES, 0, 5},  {BYTES, 0, 9},
    {BYTES, 0, 17}, {BYTES, 1, 0},  {BYTES, 2, 0},  {BYTES, 4, 0},  {ARRAY, 2, 0},  {ARRAY, 4, 0},
    {MAP, 2, 0},    {MAP, 4, 0},
};

static Format format_of(uint8_t byte) {
    if (byte < 0x80 || byte >= 0xe0)
        return (Format){NUMBER, 0, 0};
    if (byte < 0xa0)
        return (Format){byte < 0x90 ? MAP : ARRAY, 0, byte & 0x0f};
    return byte < 0xc0 ? (Format){BYTES, 0, byte & 0x1f} : FORMATS[byte - 0xc0];
}

static bool not_rpc(Error *error, uint8_t byte) {
    return FAIL(error, ERROR_BAD_MESSAGE,
                "not a MessagePack-RPC message (at byte 0x%02x): expected [0, msgid, method, "
                "[args]] or [2, method, [args]]",
                byte);
}

static bool enter(Scan *scan, uint64_t count, Error *error) {
    if (scan->depth == LIMIT_DEPTH)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "the message is nested more than %d levels deep",
                    LIMIT_DEPTH);
    scan->values += count;
    scan->waiting += count;
    if (scan->values > LIMIT_VALUES)
        return FAIL(error, ERROR_LIMIT_EXCEEDED,
                    "the message has more than %d values; send large columns as typed maps",
                    LIMIT_VALUES);
    scan->left[scan->depth++] = (uint32_t)count;
    return true;
}

static uint64_t length_of(const uint8_t *header, Format format) {
    uint64_t length = 0;
    for (int i = 1; i <= format.length_size; i++)
        length = length << 8 | header[i];
    return length + format.fixed;
}

Token token_at(const uint8_t *at) {
    const Format format = format_of(*at);
    const size_t length = (size_t)length_of(at, format), header = 1 + (size_t)format.length_size;
    if (format.kind == ARRAY || format.kind == MAP)
        return (Token){header, format.kind == MAP ? 2 * length : length, format.kind == MAP, {0}};
    return (Token){.size = header + length,
                   .bytes = {(const char *)at + header, format.kind == BYTES ? length : 0}};
}

static bool take_header(Scan *scan, const uint8_t *header, Format format, Error *error) {
    uint64_t length = length_of(header, format);
    bool first = scan->size == 0;
    bool second = scan->depth == 1 && scan->waiting == scan->values;
    if (second && format.kind != NUMBER)
        return not_rpc(error, *header);
    if (!first) {
        scan->left[scan->depth - 1]--;
        scan->waiting--;
    }
    scan->size += 1 + (uint64_t)format.length_size;
    if (format.kind != ARRAY && format.kind != MAP)
        scan->payload = length;
    else if (!enter(scan, format.kind == MAP ? 2 * length : length, error))
        return false;
    if (first && length != 3 && length != 4)
        return not_rpc(error, *header);
    while (scan->depth && !scan->left[scan->depth - 1])
        scan->depth--;
    return true;
}

static bool within_size(const Scan *scan, size_t max_message, Error *error) {
    return scan_least_size(scan) <= max_message ||
           FAIL(error, ERROR_LIMIT_EXCEEDED,
                "the message has at least %llu bytes, but the limit is %zu (--max-message)",
                (unsigned long long)scan_least_size(scan), max_message);
}

// Takes the usual message in one quick pass: it has all come, and has too few values to pass a
// limit and too few arrays and maps to be nested too deep. False, with nothing taken, for any
// other.
static bool take_small(Scan *scan, const uint8_t *data, size_t size) {
    enum { FEW_VALUES = 256 };
    if (size < 2 || (data[0] != 0x93 && data[0] != 0x94) || data[1] >= 0x80)
        return false;
    uint64_t values = data[0] & 0x0f, at = 2;
    int containers = 1;
    for (uint64_t taken = 1; taken < values; taken++) {
        if (at >= size)
            return false;
        if ((data[at] & 0xe0) == 0xa0) { // a short string, as most values are
            at += 1 + (data[at] & 0x1fU);
            continue;
        }
        Format format = format_of(data[at]);
        if (format.kind == NEVER || size - at <= format.length_size)
            return false;
        uint64_t length = length_of(data + at, format);
        at += 1 + format.length_size;
        if (format.kind != ARRAY && format.kind != MAP) {
            at += length;
            continue;
        }
        values += format.kind == MAP ? 2 * length : length;
        if (++containers > LIMIT_DEPTH || values > FEW_VALUES)
            return false;
    }
    if (at > size)
        return false;
    scan->size = at;
    scan->values = values;
    return true;
}

ScanResult scan_feed(Scan *scan, const uint8_t *data, size_t size, size_t max_message,
                     Error *error) {
    if (!scan->size && take_small(scan, data, MIN(size, max_message)))
        return SCAN_DONE;
    for (size_t at = 0;;) {
        size_t skipped = (size_t)MIN(scan->payload, size - at);
        at += skipped;
        scan->size += skipped;
        scan->payload -= skipped;
        if (scan->size && !scan->payload && !scan->waiting)
            return SCAN_DONE;
        if (at == size)
            return SCAN_MORE;
        Format format = format_of(data[at]);
        if (format.kind == NEVER || (!scan->size && format.kind != ARRAY)) {
            not_rpc(error, data[at]);
            return SCAN_REFUSED;
        }
        if (size - at <= format.length_size)
            return SCAN_MORE;
        if (!take_header(scan, data + at, format, error) || !within_size(scan, max_message, error))
            return SCAN_REFUSED;
        at += 1 + (size_t)format.length_size;
    }
}
