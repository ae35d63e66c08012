// Vectors of as many lanes as the instructions in use hold. The compiler's vector extension maps
// them to AVX-512, AVX2, SSE2 or NEON, and every lane computes the same on all of them.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined __SSE3__ // it takes longer to compile than most of the files that include this
#include <immintrin.h>
#elif defined __SSE2__
#include <emmintrin.h>
#elif defined __wasm_simd128__
#include <wasm_simd128.h>
#endif

// A source whose name starts with kernel_ is compiled once for each set of instructions, and names
// what it exports with KERNEL(). Others declare all the versions, and use KERNEL_CHOSEN().
#if defined KERNELS_FOR_avx512
#define KERNEL(name) name##_avx512
#elif defined KERNELS_FOR_avx2
#define KERNEL(name) name##_avx2
#else
#define KERNEL(name) name##_portable
#endif
#define KERNEL_VERSIONS(name) name##_portable, name##_avx2, name##_avx512
#ifdef KERNELS_LEFT_OUT // of a client's mirror, which draws nothing
#define KERNEL_CHOSEN(name) NULL
#elif defined __x86_64__ && !defined KERNELS_PORTABLE_ONLY
#define KERNEL_CHOSEN(name)                                                                        \
    (simd_widest() == 16 ? name##_avx512 : simd_widest() == 8 ? name##_avx2 : name##_portable)
#else
#define KERNEL_CHOSEN(name) name##_portable
#endif

// The most lanes that this processor's kernels have.
int simd_widest(void);

enum { MAX_SIMD_WIDTH = 16 };

#if defined __AVX512F__
enum { SIMD_WIDTH = 16 };
#define LANE_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define X86(name) _mm512_##name
#elif defined __AVX2__
enum { SIMD_WIDTH = 8 };
#define LANE_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7})
#define X86(name) _mm256_##name
#else
enum { SIMD_WIDTH = 4 };
#define LANE_NUMBERS ((Ints){0, 1, 2, 3})
#define X86(name) _mm_##name
#endif

typedef float Floats __attribute__((vector_size(4 * SIMD_WIDTH)));
typedef int32_t Ints __attribute__((vector_size(4 * SIMD_WIDTH))); // also masks and colours
typedef uint32_t Bits __attribute__((vector_size(4 * SIMD_WIDTH)));
typedef uint16_t Shorts __attribute__((vector_size(4 * SIMD_WIDTH)));
typedef long long Longs __attribute__((vector_size(4 * SIMD_WIDTH))); // what intrinsics take

#define SIMD_INLINE static inline __attribute__((always_inline))

SIMD_INLINE Ints ints_of(int32_t value) {
    return value + (Ints){0};
}

SIMD_INLINE Floats floats_of(float value) {
    return value - (Floats){0};
}

SIMD_INLINE Ints ints_load(const void *memory) {
    Ints value;
    memcpy(&value, memory, sizeof value);
    return value;
}

SIMD_INLINE void ints_store(void *memory, Ints value) {
    memcpy(memory, &value, sizeof value);
}

SIMD_INLINE Floats floats_load(const void *memory) {
    return (Floats)ints_load(memory);
}

SIMD_INLINE void floats_store(void *memory, Floats value) {
    ints_store(memory, (Ints)value);
}

SIMD_INLINE Floats to_floats(Ints value) {
    return __builtin_convertvector(value, Floats);
}

// Rounds towards 0. Every lane must be in range.
SIMD_INLINE Ints to_ints(Floats value) {
    return __builtin_convertvector(value, Ints);
}

SIMD_INLINE Ints choose(Ints mask, Ints yes, Ints no) {
#if defined __AVX2__ && !defined __AVX512F__
    return (Ints)_mm256_blendv_ps((Floats)no, (Floats)yes, (Floats)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

SIMD_INLINE Floats floats_choose(Ints mask, Floats yes, Floats no) {
    return (Floats)choose(mask, (Ints)yes, (Ints)no);
}

// Changes only the lanes of a mask, though it may write the others back.
SIMD_INLINE void ints_store_where(void *memory, Ints mask, Ints value) {
#ifdef __AVX512F__
    _mm512_mask_storeu_epi32(memory, _mm512_movepi32_mask((Longs)mask), (Longs)value);
#else
    ints_store(memory, choose(mask, value, ints_load(memory)));
#endif
}

// The mask whose lanes are the low bits.
SIMD_INLINE Ints mask_of_bits(unsigned bits) {
#ifdef __AVX512F__
    return (Ints)_mm512_movm_epi32((__mmask16)bits);
#else
    Ints own = ints_of(1) << LANE_NUMBERS;
    return (ints_of((int32_t)bits) & own) == own;
#endif
}

// A bit for each lane of a mask.
SIMD_INLINE unsigned mask_bits(Ints mask) {
#if defined __AVX512F__
    return _mm512_movepi32_mask((Longs)mask);
#elif defined __SSE2__
    return (unsigned)X86(movemask_ps)((Floats)mask);
#elif defined __wasm_simd128__
    return wasm_i32x4_bitmask(mask);
#else
    mask &= ints_of(1) << LANE_NUMBERS;
    return (unsigned)(mask[0] | mask[1] | mask[2] | mask[3]);
#endif
}

// These two give `b` where `a` is NaN.
SIMD_INLINE Floats floats_min(Floats a, Floats b) {
#ifdef __SSE2__
    return X86(min_ps)(a, b);
#elif defined __wasm_simd128__
    return (Floats)wasm_f32x4_pmin((Ints)b, (Ints)a);
#else
    return (Floats)choose(a < b, (Ints)a, (Ints)b);
#endif
}

SIMD_INLINE Floats floats_max(Floats a, Floats b) {
#ifdef __SSE2__
    return X86(max_ps)(a, b);
#elif defined __wasm_simd128__
    return (Floats)wasm_f32x4_pmax((Ints)b, (Ints)a);
#else
    return (Floats)choose(a > b, (Ints)a, (Ints)b);
#endif
}

SIMD_INLINE Ints ints_min(Ints a, Ints b) {
#ifdef __AVX2__
    return (Ints)X86(min_epi32)((Longs)a, (Longs)b);
#elif defined __wasm_simd128__
    return wasm_i32x4_min(a, b);
#else
    return choose(a < b, a, b);
#endif
}

SIMD_INLINE Ints ints_max(Ints a, Ints b) {
#ifdef __AVX2__
    return (Ints)X86(max_epi32)((Longs)a, (Longs)b);
#elif defined __wasm_simd128__
    return wasm_i32x4_max(a, b);
#else
    return choose(a > b, a, b);
#endif
}

SIMD_INLINE Floats floats_abs(Floats value) {
    return (Floats)((Ints)value & 0x7fffffff);
}

SIMD_INLINE Floats floats_sqrt(Floats value) {
#ifdef __SSE2__
    return X86(sqrt_ps)(value);
#else
    for (int i = 0; i < SIMD_WIDTH; i++)
        value[i] = __builtin_sqrtf(value[i]);
    return value;
#endif
}

// Loads the items at `index` and those just after them.
SIMD_INLINE void load_pairs(const uint32_t *items, Ints index, Ints *first, Ints *second) {
#ifdef __AVX2__
    // Plain loads beat the gather instruction, which microcode updates have slowed. The indices go
    // through memory, as taking them from a register is slower still.
    uint32_t at[SIMD_WIDTH];
    ints_store(at, index);
    __asm__("" : "+m"(at));
    __m128 pairs[SIMD_WIDTH / 2];
    for (size_t i = 0; i < SIMD_WIDTH / 2; i++)
        pairs[i] = _mm_loadh_pi((__m128)_mm_loadl_epi64((const void *)&items[at[2 * i]]),
                                (const void *)&items[at[2 * i + 1]]);
#ifdef __AVX512F__
    Floats low = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(pairs[2], pairs[0])),
                                    _mm256_set_m128(pairs[6], pairs[4]), 1);
    Floats high = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(pairs[3], pairs[1])),
                                     _mm256_set_m128(pairs[7], pairs[5]), 1);
#else
    Floats low = _mm256_set_m128(pairs[2], pairs[0]), high = _mm256_set_m128(pairs[3], pairs[1]);
#endif
    *first = (Ints)X86(shuffle_ps)(low, high, 0x88);
    *second = (Ints)X86(shuffle_ps)(low, high, 0xdd);
#else
    const int32_t *at = (const int32_t *)items;
    *first = (Ints){at[index[0]], at[index[1]], at[index[2]], at[index[3]]};
    *second = (Ints){at[index[0] + 1], at[index[1] + 1], at[index[2] + 1], at[index[3] + 1]};
#endif
}

// Copies the words of a vector that have their bit set, closed up, and may write over a whole
// vector. `to` may overlap `from`, but not lie after it.
SIMD_INLINE void simd_compress(void *to, const void *from, unsigned bits) {
#if defined __AVX512F__
    ints_store(to, (Ints)_mm512_maskz_compress_epi32((__mmask16)bits, (Longs)ints_load(from)));
#elif defined __AVX2__
    uint64_t places = _pext_u64(0x0706050403020100, _pdep_u64(bits, 0x0101010101010101) * 0xff);
    Longs order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)places));
    ints_store(to, (Ints)_mm256_permutevar8x32_epi32((Longs)ints_load(from), order));
#elif defined __wasm_simd128__
    static const Ints LANES[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                   {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                   {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    ints_store(to, wasm_i8x16_swizzle(ints_load(from), LANES[bits] * 0x04040404 + 0x03020100));
#else
    Ints words = ints_load(from);
    for (int lane = 0, kept = 0; lane < SIMD_WIDTH; kept += bits >> lane++ & 1)
        memcpy((int32_t *)to + kept, &(int32_t){words[lane]}, sizeof(int32_t));
#endif
}

// a * b / 65536, rounded down.
SIMD_INLINE Shorts shorts_scale(Shorts a, Shorts b) {
#ifdef __SSE2__
    return (Shorts)X86(mulhi_epu16)((Longs)a, (Longs)b);
#else
    Bits low = ((Bits)a & 0xffff) * ((Bits)b & 0xffff), high = ((Bits)a >> 16) * ((Bits)b >> 16);
    return (Shorts)(low >> 16 | (high & 0xffff0000));
#endif
}

// Stops at 65535.
SIMD_INLINE Shorts shorts_add(Shorts a, Shorts b) {
#ifdef __SSE2__
    return (Shorts)X86(adds_epu16)((Longs)a, (Longs)b);
#else
    return (a + b) | (Shorts)(a + b < a);
#endif
}

SIMD_INLINE Ints unit_to_byte(Floats value) {
    return to_ints(floats_min(floats_max(value, floats_of(0)), floats_of(1)) * 255 + 0.5F);
}

// Colours with 16 bits to a channel, so that products fit.
typedef struct Colors {
    Shorts red_blue, green_alpha;
} Colors;

SIMD_INLINE Colors colors_split(Ints colors) {
    return (Colors){(Shorts)colors & 0xff, (Shorts)colors >> 8};
}

SIMD_INLINE Ints colors_join(Colors colors) {
    return (Ints)(colors.red_blue | colors.green_alpha << 8);
}

// The same byte in every channel.
SIMD_INLINE Colors colors_gray(Ints byte) {
    Shorts both = (Shorts)(byte | byte << 16);
    return (Colors){both, both};
}

SIMD_INLINE Ints colors_alpha(Colors colors) {
    return (Ints)((Bits)colors.green_alpha >> 16);
}

// The vector form of color_product().
SIMD_INLINE Colors colors_product(Colors a, Colors b) {
    Shorts even = a.red_blue * b.red_blue + 128, odd = a.green_alpha * b.green_alpha + 128;
    return (Colors){(even + (even >> 8)) >> 8, (odd + (odd >> 8)) >> 8};
}

// `weight` of `b`, out of 256.
SIMD_INLINE Colors colors_mix(Colors a, Colors b, Ints weight) {
    Shorts w = colors_gray(weight).red_blue, rest = 256 - w;
    return (Colors){(a.red_blue * rest + b.red_blue * w + 128) >> 8,
                    (a.green_alpha * rest + b.green_alpha * w + 128) >> 8};
}

// Stops at 255.
SIMD_INLINE Ints colors_add(Ints a, Ints b) {
    typedef uint8_t Bytes __attribute__((vector_size(4 * SIMD_WIDTH)));
#ifdef __SSE2__
    Bytes sum = (Bytes)X86(adds_epu8)((Longs)a, (Longs)b);
#else
    Bytes sum = (Bytes)a + (Bytes)b;
    sum |= (Bytes)(sum < (Bytes)a);
#endif
    return (Ints)sum;
}

// Lays premultiplied colours over others.
SIMD_INLINE Ints colors_over(Ints top, Ints below) {
    Colors through = colors_gray((Ints)((Bits)~top >> 24));
    return colors_add(top, colors_join(colors_product(colors_split(below), through)));
}
