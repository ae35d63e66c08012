#include "base/platform/malloc_tuning.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>

// Each frame frees what the next one needs again, often on another thread. One heap that keeps its
// pages spares them being faulted in every time. No thread allocates for each tile or sprite, so
// they seldom meet at its lock.
void heap_keep_pages(size_t large) {
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, (int)large);
    mallopt(M_TRIM_THRESHOLD, 512 << 20);
}

void heap_trim(void) {
    malloc_trim(0);
}
#else
void heap_keep_pages(size_t large) {
    (void)large;
}

void heap_trim(void) {}
#endif
