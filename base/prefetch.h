// Prefetches memory that will soon be read. An address need not be valid.
#pragma once

#include <stddef.h>
#include <stdint.h>

// GCC drops a call to a function that only prefetches, unless it has been inlined.
#define PREFETCH_INLINE static inline __attribute__((always_inline))

PREFETCH_INLINE void prefetch(uintptr_t start, size_t size) {
    enum { CACHE_LINE = 64 };
    for (uintptr_t at = start & ~(uintptr_t)(CACHE_LINE - 1); at < start + size; at += CACHE_LINE)
        __builtin_prefetch((const void *)at); // NOLINT(performance-no-int-to-ptr)
}

// The first bytes of a reference-counted block, and its count, which lies just before them.
PREFETCH_INLINE void prefetch_block(uintptr_t block, size_t size) {
    enum { COUNT_BEFORE = 32 };
    prefetch(block - COUNT_BEFORE, COUNT_BEFORE + size);
}
