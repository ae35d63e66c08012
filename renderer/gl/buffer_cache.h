// A cache of byte ranges in GPU memory, which lasts from frame to frame: a bump allocator over one
// or more buffer textures, with a hash table of its entries.
#pragma once

#include "base/hash_table.h"
#include "renderer/gl/device.h"

// More than a shader stage has texture units for, on most drivers.
enum { MOST_PAGES = 64 };

// A driver limits the texels of a buffer texture, so a large cache is cut into pages. Each shift is
// the base-2 logarithm of a number of 32-bit words.
typedef struct PageLayout {
    int page_count;
    int page_shift, texel_shift;
    int address_shift; // the alignment of entries, and the unit of a source's address
} PageLayout;

// Addresses and sizes count 32-bit words. Space is handed out from the bottom up, and only comes
// back when the cache is full and starts again, with a new layout.
typedef struct BufferCache {
    GlBuffer pages[MOST_PAGES];
    PageLayout layout;
    int max_pages;
    size_t capacity, top;
    HashTable entries;
    ListNode lru; // of the small entries
    size_t lru_count;
    uint64_t round;
    size_t live, fresh; // the words that this round has placed, and had to send
    size_t live_entries, live_lru_count;
    DYN_ARRAY(char) staged; // small neighbours, to be sent together
    size_t staged_address;
    size_t sent_bytes;
} BufferCache;

// With `max_pages` 1, its texels and its alignment are always one word.
void cache_init(BufferCache *cache, int max_pages);
// Forgets all that it holds, and frees its memory.
void cache_clear(BufferCache *cache, GlDevice *device);

// A round places every entry that a frame needs. If the cache is then overfull, the addresses are
// of no use: make room, and do the round again.
void cache_begin(BufferCache *cache);
// Finds the place of the entry that `key` names, and sends `data` there unless that generation of
// it is there already. False when memory runs out.
bool cache_place(BufferCache *cache, uint64_t key, uint64_t generation, const void *data,
                 size_t words, size_t *address);
void cache_end(BufferCache *cache);
// Does nothing unless it is overfull. False if the round's entries are past the budget or limits.
bool cache_make_room(BufferCache *cache, GlDevice *device);

static inline bool cache_overfull(const BufferCache *cache) {
    return cache->top > cache->capacity;
}

// If not, an address is simply a texel of the first page.
static inline bool cache_paged(const BufferCache *cache) {
    return cache->layout.page_count > 1;
}
