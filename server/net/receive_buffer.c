#include "server/net/receive_buffer.h"

// A quiet connection has the least buffer, which even a full server grants; a busy one grows to the
// usual size. Beyond that, a buffer holds one message and goes with it.
enum { LEAST = 4096, USUAL = 1 << 16, HEAD = 512, LEAST_PREVIEWED = 1 << 18 };

static void close_up(ReceiveBuffer *inbox) {
    if (inbox->start)
        memmove(inbox->block, inbox->block + inbox->start, receive_buffer_pending(inbox));
    inbox->end -= inbox->start;
    inbox->start = 0;
}

// Moves what is pending to a new block.
static bool rehouse(ReceiveBuffer *inbox, size_t capacity, bool overdraft) {
    bool before = mem_overdraft(overdraft);
    uint8_t *block = mem_alloc(capacity);
    mem_overdraft(before);
    if (!block)
        return false;
    if (inbox->block)
        memcpy(block, inbox->block + inbox->start, receive_buffer_pending(inbox));
    mem_release(inbox->block);
    inbox->block = block;
    inbox->capacity = capacity;
    inbox->end -= inbox->start;
    inbox->start = 0;
    return true;
}

static bool grow(ReceiveBuffer *inbox, size_t capacity) {
    uint8_t *block = mem_resize(inbox->block, capacity);
    // A long `remove` must get through to a full server. This leave is bounded for all together.
    if (!block && mem_used() + capacity < mem_limit() + mem_limit() / 2 &&
        message_is_remove(inbox->block, inbox->end)) {
        bool before = mem_overdraft(true);
        block = mem_resize(inbox->block, capacity);
        mem_overdraft(before);
    }
    if (block) {
        inbox->block = block;
        inbox->capacity = capacity;
    }
    return block;
}

// Keeps the message's head, to answer it by, and the bytes that are not yet scanned.
static void discard_body(ReceiveBuffer *inbox) {
    size_t scanned = (size_t)inbox->scan.size - inbox->discarded;
    inbox->cut = true;
    if (scanned <= HEAD)
        return;
    memmove(inbox->block + HEAD, inbox->block + scanned, inbox->end - scanned);
    inbox->end -= scanned - HEAD;
    inbox->discarded += scanned - HEAD;
    if (inbox->capacity > USUAL)
        rehouse(inbox, USUAL, true);
}

Text receive_buffer_room(ReceiveBuffer *inbox) {
    if (inbox->lost || (!inbox->block && !rehouse(inbox, LEAST, true)))
        return (Text){0};
    close_up(inbox);
    size_t wanted = (size_t)scan_least_size(&inbox->scan) + LEAST;
    bool trusted = wanted > USUAL && wanted <= inbox->credit + inbox->credit / 8 + LEAST;
    if (inbox->cut) {
        discard_body(inbox);
    } else if (trusted && inbox->capacity <= USUAL && rehouse(inbox, wanted, false)) {
        // A steady stream of large messages reuses whole blocks.
    } else if (inbox->end == inbox->capacity) {
        size_t capacity = MIN(2 * inbox->end, MAX(wanted, inbox->end + inbox->end / 4));
        if (!grow(inbox, capacity))
            discard_body(inbox);
    } else if (inbox->busy && inbox->capacity < USUAL) {
        rehouse(inbox, USUAL, false);
    }
    return (Text){(const char *)inbox->block + inbox->end, inbox->capacity - inbox->end};
}

void receive_buffer_add(ReceiveBuffer *inbox, size_t size) {
    inbox->end += size;
    inbox->busy = inbox->end == inbox->capacity;
}

static size_t kept_size(const ReceiveBuffer *inbox) {
    return (size_t)inbox->scan.size - inbox->discarded;
}

ScanResult receive_buffer_next(ReceiveBuffer *inbox, size_t max_message, Incoming *incoming,
                               Error *error) {
    if (!receive_buffer_pending(inbox))
        return SCAN_MORE;
    const uint8_t *data = inbox->block + inbox->start;
    size_t scanned = kept_size(inbox);
    ScanResult result = inbox->refusal.code ? SCAN_REFUSED
                                            : scan_feed(&inbox->scan, data + scanned,
                                                        receive_buffer_pending(inbox) - scanned,
                                                        max_message, &inbox->refusal);
    if (result == SCAN_REFUSED)
        *error = inbox->refusal;
    // Only a block that is mostly this message may be kept for it.
    bool own = inbox->capacity > USUAL && kept_size(inbox) > inbox->capacity / 2;
    *incoming = (Incoming){
        .data = data,
        .size = kept_size(inbox),
        .values = (size_t)inbox->scan.values,
        .following = result == SCAN_DONE ? receive_buffer_pending(inbox) - kept_size(inbox) : 0,
        .block = own ? inbox->block : NULL,
        .cut = inbox->cut,
    };
    return result;
}

void receive_buffer_preview(ReceiveBuffer *inbox, const NetHandlers *handlers) {
    if (handlers->preview && inbox->scan.size > LEAST_PREVIEWED && !inbox->cut &&
        !inbox->refusal.code)
        handlers->preview(&inbox->preview, inbox->block + inbox->start, kept_size(inbox));
}

void receive_buffer_consume(ReceiveBuffer *inbox) {
    mem_release(inbox->preview);
    inbox->preview = NULL;
    inbox->credit = MAX(inbox->credit, kept_size(inbox));
    inbox->start += kept_size(inbox);
    inbox->scan = (Scan){0};
    inbox->discarded = 0;
    inbox->cut = false;
    bool shared = mem_shared(inbox->block);
    if (shared || (inbox->capacity > USUAL && receive_buffer_pending(inbox) <= USUAL - LEAST))
        if (!rehouse(inbox, MAX(MIN(inbox->capacity, USUAL), receive_buffer_pending(inbox)),
                     true) &&
            shared)
            inbox->lost = true;
}

void receive_buffer_finish(ReceiveBuffer *inbox) {
    mem_release(inbox->preview);
    mem_release(inbox->block);
    *inbox = (ReceiveBuffer){0};
}
