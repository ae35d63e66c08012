#include "renderer/model/row_index_cache.h"

#include "base/platform/thread.h"
#include "renderer/model/row_tweens.h"

enum { LEAST_ROWS = 1 << 20, MOST_WAITS = 5000 };
#define WAIT_SECONDS 0.001

static RowIndex *stored;                   // under the global lock
static atomic_size_t existing, reclaimers; // the first counts those outside the cache too
static size_t forced_rows;

size_t row_index_least_rows(void) {
    return forced_rows ? forced_rows : LEAST_ROWS;
}

void row_index_force(size_t least_rows) {
    forced_rows = least_rows;
}

bool row_index_forced(void) {
    return forced_rows;
}

static RowIndex **link_to(uint64_t serial) {
    RowIndex **link = &stored;
    while (*link && (*link)->serial != serial)
        link = &(*link)->next;
    return link;
}

const RowIndex *row_index_find(const Sprites *sprites) {
    if (sprites->count < row_index_least_rows() || sprites_move(sprites) || reclaimers)
        return NULL;
    lock_acquire(lock_global());
    const RowIndex *index = mem_retain(*link_to(sprites->serial));
    lock_release(lock_global());
    return index;
}

const RowIndex *row_index_use(const Sprites *sprites) {
    RowIndex *index = (RowIndex *)row_index_find(sprites);
    if (index)
        index->uses++;
    return index;
}

size_t row_index_coverage(const Sprites *sprites) {
    const RowIndex *index = row_index_find(sprites);
    size_t rows = 0;
    for (size_t block = 0; index && block < blocks_for(sprites->count); block++)
        rows += row_index_holds(index, sprites, block) ? index->blocks[block].rows : 0;
    mem_release(index);
    return rows;
}

static void row_index_finish(void *block) {
    const RowIndex *index = block;
    mem_release(index->nodes);
    mem_release(index->rows);
    mem_release(index->cells);
    existing--;
}

RowIndex *row_index_create(uint64_t serial, size_t block_count) {
    RowIndex *index =
        mem_object(sizeof *index + block_count * sizeof(IndexedBlock), row_index_finish);
    if (index) {
        existing++;
        index->serial = serial;
        index->block_count = block_count;
    }
    return index;
}

// `index` may be NULL.
static void replace(uint64_t serial, RowIndex *index) {
    lock_acquire(lock_global());
    RowIndex **link = link_to(serial), *old = *link, *rest = old ? old->next : NULL;
    if (index)
        index->next = rest;
    *link = index ? index : rest;
    lock_release(lock_global());
    mem_release(old);
}

void row_index_store(RowIndex *index) {
    replace(index->serial, index);
}

void row_index_drop(uint64_t serial) {
    replace(serial, NULL);
}

static bool drop_first(void) {
    lock_acquire(lock_global());
    const RowIndex *old = stored;
    stored = old ? old->next : NULL;
    lock_release(lock_global());
    mem_release(old);
    return old;
}

bool row_index_reclaim(void) {
    if (!existing)
        return false;
    Lock lock;
    Condition never;
    lock_init(&lock);
    condition_init(&never);
    lock_acquire(&lock);
    reclaimers++;
    for (int waits = 0; existing && waits < MOST_WAITS;)
        if (!drop_first())
            waits += !condition_wait_for(&never, &lock, WAIT_SECONDS);
    reclaimers--;
    lock_release(&lock);
    condition_finish(&never);
    lock_finish(&lock);
    return true;
}

bool row_index_reclaiming(void) {
    return reclaimers;
}
