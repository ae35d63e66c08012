#include "renderer/gl/buffer_cache.h"

#include <string.h>

enum { LEAST_CAPACITY = 1 << 16, LARGEST_PAGE = 1 << 27, MOST_IDLE_ENTRIES = 2048 };
enum { WORD = sizeof(uint32_t), LARGEST_SMALL = 1024, MOST_STAGED_BYTES = 1 << 16 };

typedef struct CacheEntry {
    HashEntry entry;
    ListNode link;
    uint64_t generation, round;
    size_t address, size, room;
} CacheEntry;

void cache_init(BufferCache *cache, const GlDevice *device, int most_pages) {
    size_t page =
        MIN(MIN(device->max_texels, LARGEST_PAGE), device->budget / WORD / (size_t)most_pages);
    *cache = (BufferCache){.page_shift = 63 - __builtin_clzll(page | 1)};
    cache->limit = (size_t)most_pages << cache->page_shift;
    list_init(&cache->lru);
}

void cache_clear(BufferCache *cache, GlDevice *device) {
    table_finish(&cache->entries, true);
    list_init(&cache->lru);
    VECTOR_FINISH(&cache->staged);
    cache->capacity = cache->top = cache->listed = 0;
    for (int i = 0; i < MOST_PAGES; i++)
        buffer_release(device, &cache->pages[i]);
}

void cache_begin(BufferCache *cache) {
    cache->round++;
    cache->live = cache->live_listed = cache->fresh = 0;
}

static void send(const BufferCache *cache, size_t address, const char *data, size_t words) {
    const size_t page_size = (size_t)1 << cache->page_shift;
    for (size_t done = 0, part = 0; done < words; done += part) {
        size_t page = (address + done) / page_size, offset = (address + done) % page_size;
        part = MIN(words - done, page_size - offset);
        buffer_write(&cache->pages[page], offset * WORD, part * WORD, data + done * WORD);
    }
}

static void send_staged(BufferCache *cache) {
    send(cache, cache->staged_address, cache->staged.items, cache->staged.count / WORD);
    cache->staged.count = 0;
}

static bool stage(BufferCache *cache, size_t address, const void *data, size_t words) {
    bool follows = address == cache->staged_address + cache->staged.count / WORD;
    if (!follows || cache->staged.count >= MOST_STAGED_BYTES)
        send_staged(cache);
    if (!cache->staged.count)
        cache->staged_address = address;
    if (!VECTOR_RESERVE(&cache->staged, cache->staged.count + words * WORD))
        return false;
    memcpy(cache->staged.items + cache->staged.count, data, words * WORD);
    cache->staged.count += words * WORD;
    return true;
}

static CacheEntry *find_entry(BufferCache *cache, uint64_t key) {
    CacheEntry *entry = (CacheEntry *)table_find(&cache->entries, key, NULL);
    if (entry)
        return entry;
    entry = mem_zalloc(sizeof *entry);
    if (entry && table_insert(&cache->entries, &entry->entry, key))
        return entry;
    mem_release(entry);
    return NULL;
}

static void note_use(BufferCache *cache, CacheEntry *entry, size_t words) {
    entry->round = cache->round;
    cache->live += words;
    cache->listed -= entry->link.next != NULL;
    list_remove(&entry->link);
    if (words > LARGEST_SMALL)
        return;
    list_append(&cache->lru, &entry->link);
    cache->listed++;
    cache->live_listed++;
}

bool cache_place(BufferCache *cache, uint64_t key, uint64_t generation, const void *data,
                 size_t words, uint32_t *address) {
    CacheEntry *entry = find_entry(cache, key);
    if (!entry)
        return false;
    bool stale = entry->generation != generation || words > entry->size;
    if (words > entry->room) {
        entry->room = entry->room ? words + words / 2 : words; // what has grown may grow again
        entry->address = cache->top;
        cache->top += entry->room;
    }
    if (entry->round != cache->round)
        note_use(cache, entry, words);
    *address = (uint32_t)entry->address;
    if (!stale)
        return true;
    entry->generation = generation;
    entry->size = words;
    if (cache_overfull(cache))
        return true;
    cache->fresh += words;
    cache->sent_bytes += words * WORD;
    if (words && words <= LARGEST_SMALL)
        return stage(cache, entry->address, data, words);
    send(cache, entry->address, data, words);
    return true;
}

void cache_end(BufferCache *cache) {
    send_staged(cache);
    VECTOR_FINISH(&cache->staged);
    // If it must soon start again, it does so now, while most of the frame is new anyway.
    bool crowded =
        cache->top + cache->live / 4 > cache->capacity && cache->top > cache->live * 3 / 2;
    if (crowded && cache->fresh > cache->live / 2)
        cache->capacity = 0;
    // Nothing tells it of removed objects, so the small entries longest unused are forgotten. The
    // cache's size bounds how many large ones there are.
    LIST_EACH(link, &cache->lru) {
        if (cache->listed <= cache->live_listed + MOST_IDLE_ENTRIES)
            break;
        CacheEntry *entry = CONTAINER(link, CacheEntry, link);
        list_remove(link);
        cache->listed--;
        table_remove(&cache->entries, &entry->entry);
        mem_release(entry);
    }
}

// Room to grow is worth having, but not a second page, nor more than half of what is left.
static size_t choose_capacity(const BufferCache *cache, const GlDevice *device) {
    size_t page_size = (size_t)1 << cache->page_shift,
           left = (device->budget - device->used) / WORD;
    size_t spare = MIN(MAX(cache->live, LEAST_CAPACITY), (left - MIN(left, cache->live)) / 2);
    return MIN(cache->live + spare, cache->live <= page_size ? page_size : cache->limit);
}

bool cache_make_room(BufferCache *cache, GlDevice *device) {
    if (!cache_overfull(cache))
        return true;
    cache_clear(cache, device);
    if (cache->live > cache->limit)
        return device_fail(device, "its rows or textures need more GPU memory than they may have");
    cache->capacity = choose_capacity(cache, device);
    const size_t page_size = (size_t)1 << cache->page_shift;
    for (size_t start = 0; start < cache->capacity; start += page_size) {
        size_t size = MIN(cache->capacity - start, page_size) * WORD;
        if (!buffer_resize(device, &cache->pages[start / page_size], GL_R32UI, size))
            return false;
    }
    return true;
}
