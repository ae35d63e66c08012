#include "base/lanes.h"

#include <stdatomic.h>
#include <stdlib.h>

static int find_widest(void) {
#ifdef __x86_64__
    const char *limit = getenv("SPRITECAST_PORTABLE");
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512vl");
    if (avx2 && (!limit || !strcmp(limit, "avx2")))
        return avx512 && !limit ? 16 : 8;
#endif
    return 4;
}

int lanes_widest(void) {
    static atomic_int known;
    int widest = atomic_load_explicit(&known, memory_order_relaxed);
    if (!widest)
        known = widest = find_widest();
    return widest;
}
