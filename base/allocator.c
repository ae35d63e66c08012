#include "base/allocator.h"

#include "base/platform/huge_pages.h"
#include "base/platform/malloc_tuning.h"
#include "base/platform/thread.h"
#include "base/reclaim.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Header {
    alignas(max_align_t) size_t size; // with this header
    MemFinish finish;
    atomic_size_t references;
} Header;

// Faulting in fresh pages costs more than receiving a message into them, so the last few large
// blocks are kept. They are dropped before the budget would be passed.
enum { SPARE_COUNT = 8, SPARE_LEAST = 4 << 20 };

static struct {
    Header *blocks[SPARE_COUNT]; // oldest first
    size_t count;
    atomic_size_t bytes;
} spare; // under the global lock

static atomic_size_t used, peak;
static size_t limit = SIZE_MAX / 2;
static atomic_long failure_countdown = -1;
static _Thread_local bool over_budget, optional;
static bool (*reclaimer)(size_t size);

static Header *header_of(const void *block) {
    return (Header *)block - 1;
}

static Header *spare_remove(size_t i) {
    Header *header = spare.blocks[i];
    for (spare.count--; i < spare.count; i++)
        spare.blocks[i] = spare.blocks[i + 1];
    spare.bytes -= header->size;
    return header;
}

// The best fit, cut down if it is much too large, as a `create`'s message is for the updates.
static Header *spare_take(size_t size) {
    size_t best = 0, best_size = size + size / 2;
    bool found = false;
    lock_acquire(lock_global());
    for (size_t i = 0; i < spare.count; i++)
        if (spare.blocks[i]->size >= size && spare.blocks[i]->size <= best_size) {
            best = i;
            best_size = spare.blocks[i]->size;
            found = true;
        }
    Header *header = found ? spare_remove(best) : NULL;
    lock_release(lock_global());
    Header *shorter = found && best_size > size + size / 8 ? realloc(header, size) : NULL;
    if (shorter)
        shorter->size = size;
    return shorter ? shorter : header;
}

static void spare_keep(Header *header) {
    lock_acquire(lock_global());
    Header *oldest = spare.count == SPARE_COUNT ? spare_remove(0) : NULL;
    spare.blocks[spare.count++] = header;
    spare.bytes += header->size;
    lock_release(lock_global());
    free(oldest);
}

static void drop_spares(void) {
    lock_acquire(lock_global());
    while (spare.count)
        free(spare_remove(0));
    lock_release(lock_global());
}

void mem_trim(void) {
    drop_spares();
    heap_trim();
}

void mem_trim_after_peak(void) {
    static size_t highest;
    size_t recent = atomic_exchange(&peak, used);
    bool receded = recent < highest - highest / 8;
    if (receded)
        mem_trim();
    if (receded || recent > highest)
        highest = recent;
}

bool mem_charge(size_t size) {
    if (!over_budget && (size > limit || (failure_countdown >= 0 && failure_countdown-- == 0)))
        return false;
    size_t total = atomic_fetch_add(&used, size) + size;
    if (total > limit && !over_budget) {
        used -= size;
        if (optional || !reclaimer || !reclaimer(size))
            return false;
        const bool before = mem_optional(true), charged = mem_charge(size);
        mem_optional(before);
        return charged;
    }
    if (total > peak) // a lost race only makes it a little low
        peak = total;
    if (total + spare.bytes > limit)
        drop_spares();
    return true;
}

void mem_refund(size_t size) {
    used -= size;
}

static Header *allocate(Header *old, size_t size) {
    Header *header = realloc(old, size);
    if (!header) {
        drop_spares();
        header = realloc(old, size);
    }
    if (header && size >= SPARE_LEAST)
        pages_prefer_huge(header, size);
    return header;
}

void *mem_alloc(size_t size) {
    if (size > SIZE_MAX / 4)
        return NULL;
    size += sizeof(Header);
    Header *header = size >= SPARE_LEAST ? spare_take(size) : NULL;
    if (header)
        size = header->size;
    if (!mem_charge(size)) {
        free(header);
        return NULL;
    }
    if (!header && !(header = allocate(NULL, size))) {
        mem_refund(size);
        return NULL;
    }
    header->size = size;
    header->finish = NULL;
    atomic_init(&header->references, 1);
    return header + 1;
}

void *mem_zalloc(size_t size) {
    return mem_object(size, NULL);
}

void *mem_zalloc_over_budget(size_t size) {
    bool before = mem_allow_over_budget(true);
    void *block = mem_zalloc(size);
    mem_allow_over_budget(before);
    return block;
}

void *mem_object(size_t size, MemFinish finish) {
    void *block = mem_alloc(size);
    if (!block)
        return NULL;
    header_of(block)->finish = finish;
    return memset(block, 0, size);
}

void *mem_copy(const void *data, size_t size) {
    void *block = mem_alloc(size);
    return block && size ? memcpy(block, data, size) : block;
}

void *mem_resize(void *block, size_t size) {
    if (!block)
        return mem_alloc(size);
    if (size > SIZE_MAX / 4)
        return NULL;
    size += sizeof(Header);
    size_t before = header_of(block)->size;
    if (size <= before)
        return block;
    if (!mem_charge(size - before))
        return NULL;
    Header *header = allocate(header_of(block), size);
    if (!header) {
        mem_refund(size - before);
        return NULL;
    }
    header->size = size;
    return header + 1;
}

void *mem_retain(const void *block) {
    if (block)
        atomic_fetch_add_explicit(&header_of(block)->references, 1, memory_order_relaxed);
    return (void *)block;
}

void mem_release(const void *block) {
    if (!block || atomic_fetch_sub(&header_of(block)->references, 1) > 1)
        return;
    Header *header = header_of(block);
    if (header->finish)
        header->finish((void *)block);
    mem_refund(header->size);
    if (header->size >= SPARE_LEAST)
        spare_keep(header);
    else
        free(header);
}

bool mem_shared(const void *block) {
    return header_of(block)->references > 1;
}

size_t mem_size(const void *block) {
    return header_of(block)->size - sizeof(Header);
}

bool mem_allow_over_budget(bool on) {
    bool before = over_budget;
    over_budget = on;
    return before;
}

void mem_set_reclaim(bool (*reclaim)(size_t size)) {
    reclaimer = reclaim;
}

bool mem_optional(bool on) {
    bool before = optional;
    optional = on;
    return before;
}

void mem_set_limit(size_t bytes) {
    limit = bytes;
    heap_keep_pages(SPARE_LEAST);
}

size_t mem_limit(void) {
    return limit;
}

size_t mem_used(void) {
    return used;
}

bool mem_under_pressure(void) {
    return used > limit / 4 * 3;
}

bool mem_fail_after(long count) {
    return atomic_exchange(&failure_countdown, count) >= 0;
}
