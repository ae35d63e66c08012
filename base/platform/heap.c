#include "base/platform/heap.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
// Each frame frees what the next one needs again, often on another thread. One heap that keeps its
// pages spares them being faulted in every time. No thread allocates for each tile or sprite, so
// they seldom meet at its lock.
void heap_keep_pages(size_t large) {
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, (int)large);
    mallopt(M_TRIM_THRESHOLD, 512 << 20);
}

// All of its pages, or its mapping would be split, and could no longer grow in place.
void heap_prefer_large_pages(void *block) {
    size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
}

void heap_trim(void) {
    malloc_trim(0);
}
#else
void heap_keep_pages(size_t large) {
    (void)large;
}

void heap_prefer_large_pages(void *block) {
    (void)block;
}

void heap_trim(void) {}
#endif
