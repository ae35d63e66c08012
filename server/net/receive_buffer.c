#include "server/net/receive_buffer.h"

#include "base/allocator.h"
#include "base/dynamic_array.h"
#include "protocol/message.h"

// A quiet connection has the least buffer, which even a full server grants; a busy one grows to the
// usual size. Beyond that, a buffer holds one message and goes with it.
enum { LEAST = 4096, USUAL = 1 << 16, HEAD = 512, LEAST_STREAMED = 1 << 18 };

static void compact(ReceiveBuffer *buffer) {
    if (buffer->start)
        memmove(buffer->block, buffer->block + buffer->start, receive_buffer_pending(buffer));
    buffer->end -= buffer->start;
    buffer->start = 0;
}

// Moves what is pending to a new block.
static bool reallocate(ReceiveBuffer *buffer, size_t capacity, bool over_budget) {
    bool before = mem_allow_over_budget(over_budget);
    uint8_t *block = mem_alloc(capacity);
    mem_allow_over_budget(before);
    if (!block)
        return false;
    if (buffer->block)
        memcpy(block, buffer->block + buffer->start, receive_buffer_pending(buffer));
    mem_release(buffer->block);
    buffer->block = block;
    buffer->capacity = capacity;
    buffer->end -= buffer->start;
    buffer->start = 0;
    return true;
}

static bool grow(ReceiveBuffer *buffer, size_t capacity) {
    uint8_t *block = mem_resize(buffer->block, capacity);
    // A long `remove` must get through to a full server. This leave is bounded for all together.
    if (!block && mem_used() + capacity < mem_limit() + mem_limit() / 2 &&
        message_is_remove(buffer->block, buffer->end)) {
        bool before = mem_allow_over_budget(true);
        block = mem_resize(buffer->block, capacity);
        mem_allow_over_budget(before);
    }
    if (block) {
        buffer->block = block;
        buffer->capacity = capacity;
    }
    return block;
}

// Keeps the message's head, to answer it by, and the bytes that are not yet scanned.
static void discard_body(ReceiveBuffer *buffer) {
    size_t scanned = (size_t)buffer->scan.size - buffer->discarded;
    buffer->cut = true;
    if (scanned <= HEAD)
        return;
    memmove(buffer->block + HEAD, buffer->block + scanned, buffer->end - scanned);
    buffer->end -= scanned - HEAD;
    buffer->discarded += scanned - HEAD;
    if (buffer->capacity > USUAL)
        reallocate(buffer, USUAL, true);
}

// Only a message's first array is announced. If that is like the last one's, so is the rest, and a
// block that had to grow could not be one that is used again.
static bool reallocate_for_large(ReceiveBuffer *buffer, size_t wanted) {
    size_t last = buffer->last_start;
    bool alike = wanted >= last - last / 8 && wanted <= last + last / 8 && buffer->last_size > last;
    buffer->last_start = wanted;
    return (alike && reallocate(buffer, wanted + buffer->last_size - last + LEAST, false)) ||
           reallocate(buffer, wanted, false);
}

Text receive_buffer_room(ReceiveBuffer *buffer) {
    if (buffer->lost || (!buffer->block && !reallocate(buffer, LEAST, true)))
        return (Text){0};
    compact(buffer);
    size_t wanted = (size_t)scan_least_size(&buffer->scan) + LEAST;
    bool trusted = wanted > USUAL && wanted <= buffer->credit + buffer->credit / 8 + LEAST;
    if (buffer->cut) {
        discard_body(buffer);
    } else if (trusted && buffer->capacity <= USUAL && reallocate_for_large(buffer, wanted)) {
        // A steady stream of large messages reuses whole blocks.
    } else if (buffer->end == buffer->capacity) {
        size_t capacity = MIN(2 * buffer->end, MAX(wanted, buffer->end + buffer->end / 4));
        if (!grow(buffer, capacity))
            discard_body(buffer);
    } else if (buffer->busy && buffer->capacity < USUAL) {
        reallocate(buffer, USUAL, false);
    }
    return (Text){(const char *)buffer->block + buffer->end, buffer->capacity - buffer->end};
}

void receive_buffer_add(ReceiveBuffer *buffer, size_t size) {
    buffer->end += size;
    buffer->busy = buffer->end == buffer->capacity;
}

static size_t kept_size(const ReceiveBuffer *buffer) {
    return (size_t)buffer->scan.size - buffer->discarded;
}

ScanResult receive_buffer_next(ReceiveBuffer *buffer, size_t max_message, Incoming *incoming,
                               Error *error) {
    if (!receive_buffer_pending(buffer))
        return SCAN_MORE;
    const uint8_t *data = buffer->block + buffer->start;
    size_t scanned = kept_size(buffer);
    ScanResult result = buffer->refusal.code ? SCAN_REFUSED
                                             : scan_feed(&buffer->scan, data + scanned,
                                                         receive_buffer_pending(buffer) - scanned,
                                                         max_message, &buffer->refusal);
    if (result == SCAN_REFUSED)
        *error = buffer->refusal;
    // Only a block that is mostly this message may be kept for it.
    bool own = buffer->capacity > USUAL && kept_size(buffer) > buffer->capacity / 2;
    *incoming = (Incoming){
        .data = data,
        .size = kept_size(buffer),
        .values = (size_t)buffer->scan.values,
        .following = result == SCAN_DONE ? receive_buffer_pending(buffer) - kept_size(buffer) : 0,
        .block = own ? buffer->block : NULL,
        .cut = buffer->cut,
    };
    return result;
}

void receive_buffer_report_progress(ReceiveBuffer *buffer, const ConnectionHandlers *handlers) {
    if (buffer->scan.size > LEAST_STREAMED && !buffer->cut && !buffer->refusal.code)
        handlers->progress(&buffer->early_stats, buffer->block + buffer->start, kept_size(buffer));
}

void receive_buffer_consume(ReceiveBuffer *buffer) {
    mem_release(buffer->early_stats);
    buffer->early_stats = NULL;
    buffer->credit = MAX(buffer->credit, kept_size(buffer));
    buffer->last_size = kept_size(buffer) > USUAL ? kept_size(buffer) : buffer->last_size;
    buffer->start += kept_size(buffer);
    buffer->scan = (Scan){0};
    buffer->discarded = 0;
    buffer->cut = false;
    bool shared = mem_shared(buffer->block);
    if (shared || (buffer->capacity > USUAL && receive_buffer_pending(buffer) <= USUAL - LEAST))
        if (!reallocate(buffer, MAX(MIN(buffer->capacity, USUAL), receive_buffer_pending(buffer)),
                        true) &&
            shared)
            buffer->lost = true;
}

void receive_buffer_finish(ReceiveBuffer *buffer) {
    mem_release(buffer->early_stats);
    mem_release(buffer->block);
    *buffer = (ReceiveBuffer){0};
}
