#include "renderer/gl/buffer_cache.h"

#include <string.h>

enum { LEAST_CAPACITY = 1 << 16, LARGEST_PAGE = 1 << 27, MOST_IDLE_PIECES = 2048 };
enum { WORD = sizeof(uint32_t), LARGEST_SMALL = 1024, MOST_STAGED_BYTES = 1 << 16 };

typedef struct Piece {
    HashEntry entry;
    ListNode link;
    uint64_t generation, round;
    size_t address, size, room;
} Piece;

void cache_init(BufferCache *heap, const Gpu *gpu, int most_pages) {
    size_t page = MIN(MIN(gpu->most_texels, LARGEST_PAGE), gpu->budget / WORD / (size_t)most_pages);
    *heap = (BufferCache){.page_shift = 63 - __builtin_clzll(page | 1)};
    heap->limit = (size_t)most_pages << heap->page_shift;
    list_init(&heap->by_use);
}

void cache_clear(BufferCache *heap, Gpu *gpu) {
    table_finish(&heap->pieces, true);
    list_init(&heap->by_use);
    VECTOR_FINISH(&heap->staged);
    heap->capacity = heap->top = heap->listed = 0;
    for (int i = 0; i < MOST_PAGES; i++)
        buffer_release(gpu, &heap->pages[i]);
}

void cache_begin(BufferCache *heap) {
    heap->round++;
    heap->live = heap->live_listed = heap->fresh = 0;
}

static void send(const BufferCache *heap, size_t address, const char *data, size_t words) {
    const size_t page_size = (size_t)1 << heap->page_shift;
    for (size_t done = 0, part = 0; done < words; done += part) {
        size_t page = (address + done) / page_size, offset = (address + done) % page_size;
        part = MIN(words - done, page_size - offset);
        buffer_write(&heap->pages[page], offset * WORD, part * WORD, data + done * WORD);
    }
}

static void send_staged(BufferCache *heap) {
    send(heap, heap->staged_address, heap->staged.items, heap->staged.count / WORD);
    heap->staged.count = 0;
}

static bool stage(BufferCache *heap, size_t address, const void *data, size_t words) {
    bool follows = address == heap->staged_address + heap->staged.count / WORD;
    if (!follows || heap->staged.count >= MOST_STAGED_BYTES)
        send_staged(heap);
    if (!heap->staged.count)
        heap->staged_address = address;
    if (!VECTOR_RESERVE(&heap->staged, heap->staged.count + words * WORD))
        return false;
    memcpy(heap->staged.items + heap->staged.count, data, words * WORD);
    heap->staged.count += words * WORD;
    return true;
}

static Piece *find_piece(BufferCache *heap, uint64_t key) {
    Piece *piece = (Piece *)table_find(&heap->pieces, key, NULL);
    if (piece)
        return piece;
    piece = mem_zalloc(sizeof *piece);
    if (piece && table_insert(&heap->pieces, &piece->entry, key))
        return piece;
    mem_release(piece);
    return NULL;
}

static void note_use(BufferCache *heap, Piece *piece, size_t words) {
    piece->round = heap->round;
    heap->live += words;
    heap->listed -= piece->link.next != NULL;
    list_remove(&piece->link);
    if (words > LARGEST_SMALL)
        return;
    list_append(&heap->by_use, &piece->link);
    heap->listed++;
    heap->live_listed++;
}

bool cache_place(BufferCache *heap, uint64_t key, uint64_t generation, const void *data,
                 size_t words, uint32_t *address) {
    Piece *piece = find_piece(heap, key);
    if (!piece)
        return false;
    bool stale = piece->generation != generation || words > piece->size;
    if (words > piece->room) {
        piece->room = piece->room ? words + words / 2 : words; // what has grown may grow again
        piece->address = heap->top;
        heap->top += piece->room;
    }
    if (piece->round != heap->round)
        note_use(heap, piece, words);
    *address = (uint32_t)piece->address;
    if (!stale)
        return true;
    piece->generation = generation;
    piece->size = words;
    if (cache_overfull(heap))
        return true;
    heap->fresh += words;
    heap->sent_bytes += words * WORD;
    if (words && words <= LARGEST_SMALL)
        return stage(heap, piece->address, data, words);
    send(heap, piece->address, data, words);
    return true;
}

void cache_end(BufferCache *heap) {
    send_staged(heap);
    VECTOR_FINISH(&heap->staged);
    // If it must soon start again, it does so now, while most of the frame is new anyway.
    bool crowded = heap->top + heap->live / 4 > heap->capacity && heap->top > heap->live * 3 / 2;
    if (crowded && heap->fresh > heap->live / 2)
        heap->capacity = 0;
    // Nothing tells it of removed objects, so the small pieces longest unused are forgotten. The
    // heap's size bounds how many large ones there are.
    LIST_EACH(link, &heap->by_use) {
        if (heap->listed <= heap->live_listed + MOST_IDLE_PIECES)
            break;
        Piece *piece = CONTAINER(link, Piece, link);
        list_remove(link);
        heap->listed--;
        table_remove(&heap->pieces, &piece->entry);
        mem_release(piece);
    }
}

// Room to grow is worth having, but not a second page, nor more than half of what is left.
static size_t choose_capacity(const BufferCache *heap, const Gpu *gpu) {
    size_t page_size = (size_t)1 << heap->page_shift, left = (gpu->budget - gpu->used) / WORD;
    size_t spare = MIN(MAX(heap->live, LEAST_CAPACITY), (left - MIN(left, heap->live)) / 2);
    return MIN(heap->live + spare, heap->live <= page_size ? page_size : heap->limit);
}

bool cache_make_room(BufferCache *heap, Gpu *gpu) {
    if (!cache_overfull(heap))
        return true;
    cache_clear(heap, gpu);
    if (heap->live > heap->limit)
        return gpu_fail(gpu, "its rows or textures need more GPU memory than they may have");
    heap->capacity = choose_capacity(heap, gpu);
    const size_t page_size = (size_t)1 << heap->page_shift;
    for (size_t start = 0; start < heap->capacity; start += page_size) {
        size_t size = MIN(heap->capacity - start, page_size) * WORD;
        if (!buffer_resize(gpu, &heap->pages[start / page_size], GL_R32UI, size))
            return false;
    }
    return true;
}
