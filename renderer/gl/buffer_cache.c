#include "renderer/gl/buffer_cache.h"

#include "renderer/gl/shader_records.h"

#include <string.h>

enum { LEAST_CAPACITY = 1 << 16, MOST_IDLE_ENTRIES = 2048 };
enum { WORD = sizeof(uint32_t), LARGEST_SMALL = 1024, MOST_STAGED_BYTES = 1 << 16 };
// Pages start at 512 MiB, which a driver finds room for more easily than one vast buffer. A shader
// adds an offset in a page to an index in an entry, and the sum must fit 32 bits.
enum { USUAL_PAGE_SHIFT = 27, MAX_PAGE_SHIFT = 31, ADDRESS_BITS = 32 - STORAGE_BITS };

static const GLenum TEXEL_FORMATS[] = {GL_R32UI, GL_RG32UI, GL_RGBA32UI}; // by `texel_shift`

typedef struct CacheEntry {
    HashEntry hashed;
    ListNode link;
    uint64_t generation, round;
    size_t address, size, room;
} CacheEntry;

void cache_init(BufferCache *cache, int max_pages) {
    *cache = (BufferCache){.max_pages = max_pages};
    list_init(&cache->lru);
}

void cache_clear(BufferCache *cache, GlDevice *device) {
    table_finish(&cache->entries, true);
    list_init(&cache->lru);
    DYN_ARRAY_FINISH(&cache->staged);
    cache->capacity = cache->top = cache->lru_count = 0;
    cache->layout = (PageLayout){0};
    for (int i = 0; i < MOST_PAGES; i++)
        buffer_release(device, &cache->pages[i]);
}

void cache_begin(BufferCache *cache) {
    cache->round++;
    cache->live = cache->live_entries = cache->live_lru_count = cache->fresh = 0;
}

static size_t aligned(const BufferCache *cache, size_t words) {
    const size_t mask = ((size_t)1 << cache->layout.address_shift) - 1;
    return (words + mask) & ~mask;
}

static void send(const BufferCache *cache, size_t address, const char *data, size_t words) {
    const size_t page_size = (size_t)1 << cache->layout.page_shift;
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
    const size_t size = words * WORD, padded = aligned(cache, words) * WORD;
    if (!DYN_ARRAY_RESERVE(&cache->staged, cache->staged.count + padded))
        return false;
    memcpy(cache->staged.items + cache->staged.count, data, size);
    memset(cache->staged.items + cache->staged.count + size, 0, padded - size);
    cache->staged.count += padded;
    return true;
}

static CacheEntry *find_entry(BufferCache *cache, uint64_t key) {
    CacheEntry *entry = (CacheEntry *)table_find(&cache->entries, key, NULL);
    if (entry)
        return entry;
    entry = mem_zalloc(sizeof *entry);
    if (entry && table_insert(&cache->entries, &entry->hashed, key))
        return entry;
    mem_release(entry);
    return NULL;
}

static void note_use(BufferCache *cache, CacheEntry *entry, size_t words) {
    entry->round = cache->round;
    cache->live += aligned(cache, words);
    cache->live_entries++;
    cache->lru_count -= entry->link.next != NULL;
    list_remove(&entry->link);
    if (words > LARGEST_SMALL)
        return;
    list_append(&cache->lru, &entry->link);
    cache->lru_count++;
    cache->live_lru_count++;
}

bool cache_place(BufferCache *cache, uint64_t key, uint64_t generation, const void *data,
                 size_t words, size_t *address) {
    CacheEntry *entry = find_entry(cache, key);
    // Two views may need two generations at once, as when each has its own LOD sample.
    while (entry && entry->round == cache->round && entry->generation != generation)
        entry = find_entry(cache, ++key);
    if (!entry)
        return false;
    bool stale = entry->generation != generation || words > entry->size;
    if (words > entry->room) {
        // What has grown may grow again.
        entry->room = aligned(cache, entry->room ? words + words / 2 : words);
        entry->address = cache->top;
        cache->top += entry->room;
    }
    if (entry->round != cache->round)
        note_use(cache, entry, words);
    *address = entry->address;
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
    DYN_ARRAY_FINISH(&cache->staged);
    // If it must soon start again, it does so now, while most of the frame is new anyway.
    bool crowded =
        cache->top + cache->live / 4 > cache->capacity && cache->top > cache->live * 3 / 2;
    if (crowded && cache->fresh > cache->live / 2)
        cache->capacity = 0;
    // Nothing tells it of removed objects, so the small entries longest unused are forgotten. The
    // cache's size bounds how many large ones there are.
    LIST_EACH(link, &cache->lru) {
        if (cache->lru_count <= cache->live_lru_count + MOST_IDLE_ENTRIES)
            break;
        CacheEntry *entry = CONTAINER(link, CacheEntry, link);
        list_remove(link);
        cache->lru_count--;
        table_remove(&cache->entries, &entry->hashed);
        mem_release(entry);
    }
}

static int floor_log2(size_t value) {
    return 63 - __builtin_clzll(value | 1);
}

static size_t layout_limit(const PageLayout *layout, int max_pages) {
    return (size_t)max_pages << layout->page_shift;
}

// The smallest pages that hold the round's entries, and `*needed` gets the words that those take.
// Wide texels are slower to fetch, so they come only once the texture units run out. False if the
// driver allows no such layout.
static bool choose_layout(const BufferCache *cache, const GlDevice *device, PageLayout *layout,
                          size_t *needed) {
    const int texel_bits = floor_log2(device->max_texels);
    const int widest = cache->max_pages > 1 ? (int)COUNT_OF(TEXEL_FORMATS) - 1 : 0;
    const int last = MIN(texel_bits + widest, cache->max_pages > 1 ? MAX_PAGE_SHIFT : ADDRESS_BITS);
    for (int shift = MIN(texel_bits, USUAL_PAGE_SHIFT); shift <= last; shift++) {
        *layout = (PageLayout){.page_shift = shift, .texel_shift = MAX(shift - texel_bits, 0)};
        const size_t limit = layout_limit(layout, cache->max_pages);
        const int address_bits = floor_log2(limit - 1) + 1;
        if (cache->live > (size_t)1 << shift)
            layout->address_shift = MAX(address_bits - ADDRESS_BITS, layout->texel_shift);
        *needed =
            cache->live + (cache->live_entries << layout->address_shift) - cache->live_entries;
        if (*needed <= limit)
            return true;
    }
    return false;
}

// Room to grow is worth having, but not a second page, nor more than half of what is left.
static size_t choose_capacity(const BufferCache *cache, const GlDevice *device, size_t needed) {
    const size_t page_size = (size_t)1 << cache->layout.page_shift;
    const size_t left = (device->budget - device->used) / WORD;
    const size_t spare = MIN(MAX(needed, LEAST_CAPACITY), (left - MIN(left, needed)) / 2);
    const size_t limit = layout_limit(&cache->layout, needed <= page_size ? 1 : cache->max_pages);
    return MIN(aligned(cache, needed + spare), limit);
}

bool cache_make_room(BufferCache *cache, GlDevice *device) {
    if (!cache_overfull(cache))
        return true;
    cache_clear(cache, device);
    PageLayout *layout = &cache->layout;
    size_t needed = 0;
    if (!choose_layout(cache, device, layout, &needed))
        return device_fail(device, "it has more rows or textures than the GL driver can bind");
    cache->capacity = choose_capacity(cache, device, needed);
    const size_t page_size = (size_t)1 << layout->page_shift;
    for (size_t start = 0; start < cache->capacity; start += page_size)
        if (!buffer_resize(device, &cache->pages[layout->page_count++],
                           TEXEL_FORMATS[layout->texel_shift],
                           MIN(cache->capacity - start, page_size) * WORD))
            return false;
    return true;
}
