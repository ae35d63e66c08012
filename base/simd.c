#include "base/simd.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __x86_64__
#include <cpuid.h>

static bool has_all(uint64_t bits, uint64_t wanted) {
    return (bits & wanted) == wanted;
}

// Asks the processor itself, as __builtin_cpu_supports() needs a library that Zig lacks. The
// system must also save the registers.
__attribute__((target("xsave"))) static int find_widest(void) {
    enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xe6 };
    const char *limit = getenv("SPRITECAST_PORTABLE");
    unsigned basic = 0, extended = 0, other;
    __get_cpuid(1, &other, &other, &basic, &other);
    __get_cpuid_count(7, 0, &other, &extended, &other, &other);
    uint64_t saved = basic & bit_OSXSAVE ? (uint64_t)__builtin_ia32_xgetbv(0) : 0;
    bool avx2 = has_all(saved, SAVES_YMM) && has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2);
    bool avx512 =
        has_all(saved, SAVES_ZMM) &&
        has_all(extended, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | (unsigned)bit_AVX512VL);
    if (avx2 && (!limit || !strcmp(limit, "avx2")))
        return avx512 && !limit ? 16 : 8;
    return 4;
}
#else
static int find_widest(void) {
    return 4;
}
#endif

int simd_widest(void) {
    static atomic_int known;
    int widest = atomic_load_explicit(&known, memory_order_relaxed);
    if (!widest)
        known = widest = find_widest();
    return widest;
}
