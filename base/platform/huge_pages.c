#include "base/platform/huge_pages.h"

#ifdef __linux__
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// All of the mapping gets the advice, or it would be split, and could no longer grow in place.
void pages_prefer_huge(void *block, size_t size) {
    size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - before, before + size, MADV_HUGEPAGE);
}
#else
void pages_prefer_huge(void *block, size_t size) {
    (void)block, (void)size;
}
#endif
