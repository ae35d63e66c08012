// Memory that another process maps too, and a socket beside it for one-byte receipts. The other
// process may write to the memory at any moment, but cannot take it away. Only Linux can promise
// that, so other systems refuse.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct SharedMemory {
    uint8_t *bytes;
    size_t size;
    intptr_t receipts;
} SharedMemory;

// Makes it, and hands both parts to the peer of the Unix socket `socket`, along with a short
// `message`. False, with nothing sent, if the system refuses.
bool shared_offer(SharedMemory *memory, size_t size, intptr_t socket, const void *message,
                  size_t length);
void shared_finish(SharedMemory *memory);
// Neither waits. A receipt that the peer has no room for is lost.
void shared_give_receipt(const SharedMemory *memory);
bool shared_take_receipt(const SharedMemory *memory);
// Sends a few bytes on a Unix socket, which takes all or none. It never waits.
bool shared_send_now(intptr_t socket, const void *message, size_t length);
