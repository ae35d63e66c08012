// A cache of entries of memory on the GPU, which lasts from frame to frame.
#pragma once

#include "base/hash_table.h"
#include "renderer/gl/device.h"

// A driver limits the size of a buffer texture, so a large cache is several.
enum { MOST_PAGES = 8 };

// Addresses and sizes count 32-bit words. Space is handed out from the bottom up, and only comes
// back when the cache is full and starts again.
typedef struct BufferCache {
    GlBuffer pages[MOST_PAGES];
    int page_shift;
    size_t limit, capacity, top;
    HashTable entries;
    ListNode lru; // of the small entries
    size_t listed;
    uint64_t round;
    size_t live, live_listed, fresh; // what this round has placed, and had to send
    VECTOR(char) staged;             // small neighbours, to be sent together
    size_t staged_address;
    size_t sent_bytes;
} BufferCache;

void cache_init(BufferCache *cache, const GlDevice *device, int most_pages);
// Forgets all that it holds, and frees its memory.
void cache_clear(BufferCache *cache, GlDevice *device);

// A round places every entry that a frame needs. If the cache is then overfull, the addresses are
// of no use: make room, and do the round again.
void cache_begin(BufferCache *cache);
// Finds the place of the entry that `key` names, and sends `data` there unless that generation of
// it is there already. False when memory runs out.
bool cache_place(BufferCache *cache, uint64_t key, uint64_t generation, const void *data,
                 size_t words, uint32_t *address);
void cache_end(BufferCache *cache);
// Does nothing unless it is overfull. False if the round's entries are past the budget or limits.
bool cache_make_room(BufferCache *cache, GlDevice *device);

static inline bool cache_overfull(const BufferCache *cache) {
    return cache->top > cache->capacity;
}

static inline bool cache_paged(const BufferCache *cache) {
    return cache->pages[1].name;
}
