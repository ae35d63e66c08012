// A cache of pieces of memory on the GPU, which lasts from frame to frame.
#pragma once

#include "base/hash_table.h"
#include "renderer/gl/device.h"

// A driver limits the size of a buffer texture, so a large heap is several.
enum { MOST_PAGES = 8 };

// Addresses and sizes count 32-bit words. Space is handed out from the bottom up, and only comes
// back when the heap is full and starts again.
typedef struct BufferCache {
    GpuBuffer pages[MOST_PAGES];
    int page_shift;
    size_t limit, capacity, top;
    HashTable pieces;
    ListNode by_use; // of the small pieces
    size_t listed;
    uint64_t round;
    size_t live, live_listed, fresh; // what this round has placed, and had to send
    VECTOR(char) staged;             // small neighbours, to be sent together
    size_t staged_address;
    size_t sent_bytes;
} BufferCache;

void cache_init(BufferCache *heap, const Gpu *gpu, int most_pages);
// Forgets all that it holds, and frees its memory.
void cache_clear(BufferCache *heap, Gpu *gpu);

// A round places every piece that a frame needs. If the heap is then overfull, the addresses are of
// no use: make room, and do the round again.
void cache_begin(BufferCache *heap);
// Finds the place of the piece that `key` names, and sends `data` there unless that generation of
// it is there already. False when memory runs out.
bool cache_place(BufferCache *heap, uint64_t key, uint64_t generation, const void *data,
                 size_t words, uint32_t *address);
void cache_end(BufferCache *heap);
// Does nothing unless it is overfull. False if the round's pieces are past the budget or limits.
bool cache_make_room(BufferCache *heap, Gpu *gpu);

static inline bool cache_overfull(const BufferCache *heap) {
    return heap->top > heap->capacity;
}

static inline bool cache_paged(const BufferCache *heap) {
    return heap->pages[1].name;
}
