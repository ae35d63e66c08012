// Vectors of as many lanes as the instructions in use hold. The compiler's vector extension maps
// them to AVX2, SSE2 or NEON, and every lane computes the same on all three.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#ifdef __AVX2__
enum { LANES = 8 };
#define LANE_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7})
#define X86(name) _mm256_##name
#else
enum { LANES = 4 };
#define LANE_NUMBERS ((Ints){0, 1, 2, 3})
#define X86(name) _mm_##name
#endif

typedef float Floats __attribute__((vector_size(4 * LANES)));
typedef int32_t Ints __attribute__((vector_size(4 * LANES))); // also masks and colours
typedef uint32_t Bits __attribute__((vector_size(4 * LANES)));
typedef uint16_t Shorts __attribute__((vector_size(4 * LANES)));

#define LANES_INLINE static inline __attribute__((always_inline))

LANES_INLINE Ints ints_of(int32_t value) {
    return value + (Ints){0};
}

LANES_INLINE Floats floats_of(float value) {
    return value - (Floats){0};
}

LANES_INLINE Ints ints_load(const void *memory) {
    Ints value;
    memcpy(&value, memory, sizeof value);
    return value;
}

LANES_INLINE void ints_store(void *memory, Ints value) {
    memcpy(memory, &value, sizeof value);
}

LANES_INLINE Floats to_floats(Ints value) {
    return __builtin_convertvector(value, Floats);
}

// Rounds towards 0. Every lane must be in range.
LANES_INLINE Ints to_ints(Floats value) {
    return __builtin_convertvector(value, Ints);
}

LANES_INLINE Ints choose(Ints mask, Ints yes, Ints no) {
#ifdef __AVX2__
    return (Ints)_mm256_blendv_ps((Floats)no, (Floats)yes, (Floats)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

// A bit for each lane of a mask.
LANES_INLINE unsigned mask_bits(Ints mask) {
#ifdef __SSE2__
    return (unsigned)X86(movemask_ps)((Floats)mask);
#else
    mask &= ints_of(1) << LANE_NUMBERS;
    return (unsigned)(mask[0] | mask[1] | mask[2] | mask[3]);
#endif
}

// These two give `b` where `a` is NaN.
LANES_INLINE Floats floats_min(Floats a, Floats b) {
#ifdef __SSE2__
    return X86(min_ps)(a, b);
#else
    return (Floats)choose(a < b, (Ints)a, (Ints)b);
#endif
}

LANES_INLINE Floats floats_max(Floats a, Floats b) {
#ifdef __SSE2__
    return X86(max_ps)(a, b);
#else
    return (Floats)choose(a > b, (Ints)a, (Ints)b);
#endif
}

LANES_INLINE Floats floats_abs(Floats value) {
    return (Floats)((Ints)value & 0x7fffffff);
}

LANES_INLINE Floats floats_sqrt(Floats value) {
#ifdef __SSE2__
    return X86(sqrt_ps)(value);
#else
    for (int i = 0; i < LANES; i++)
        value[i] = __builtin_sqrtf(value[i]);
    return value;
#endif
}

// Loads the items at `index` and those just after them.
LANES_INLINE void load_pairs(const uint32_t *items, Ints index, Ints *first, Ints *second) {
#ifdef __AVX2__
    // Plain loads beat the gather instruction, which microcode updates have slowed.
    __m128 pairs[4];
    for (size_t i = 0; i < 4; i++)
        pairs[i] =
            _mm_loadh_pi((__m128)_mm_loadl_epi64((const void *)&items[(uint32_t)index[2 * i]]),
                         (const void *)&items[(uint32_t)index[2 * i + 1]]);
    Floats low = _mm256_set_m128(pairs[2], pairs[0]), high = _mm256_set_m128(pairs[3], pairs[1]);
    *first = (Ints)_mm256_shuffle_ps(low, high, 0x88);
    *second = (Ints)_mm256_shuffle_ps(low, high, 0xdd);
#else
    const int32_t *at = (const int32_t *)items;
    *first = (Ints){at[index[0]], at[index[1]], at[index[2]], at[index[3]]};
    *second = (Ints){at[index[0] + 1], at[index[1] + 1], at[index[2] + 1], at[index[3] + 1]};
#endif
}

// Colours with 16 bits to a channel, so that products fit.
typedef struct Colors {
    Shorts red_blue, green_alpha;
} Colors;

LANES_INLINE Colors colors_split(Ints colors) {
    return (Colors){(Shorts)colors & 0xff, (Shorts)colors >> 8};
}

LANES_INLINE Ints colors_join(Colors colors) {
    return (Ints)(colors.red_blue | colors.green_alpha << 8);
}

// The same byte in every channel.
LANES_INLINE Colors colors_gray(Ints byte) {
    Shorts both = (Shorts)(byte | byte << 16);
    return (Colors){both, both};
}

LANES_INLINE Ints colors_alpha(Colors colors) {
    return (Ints)((Bits)colors.green_alpha >> 16);
}

// The vector form of color_product().
LANES_INLINE Colors colors_product(Colors a, Colors b) {
    Shorts even = a.red_blue * b.red_blue + 128, odd = a.green_alpha * b.green_alpha + 128;
    return (Colors){(even + (even >> 8)) >> 8, (odd + (odd >> 8)) >> 8};
}

// `weight` of `b`, out of 256.
LANES_INLINE Colors colors_mix(Colors a, Colors b, Ints weight) {
    Shorts w = colors_gray(weight).red_blue, rest = 256 - w;
    return (Colors){(a.red_blue * rest + b.red_blue * w + 128) >> 8,
                    (a.green_alpha * rest + b.green_alpha * w + 128) >> 8};
}

// Stops at 255.
LANES_INLINE Ints colors_add(Ints a, Ints b) {
    typedef uint8_t Bytes __attribute__((vector_size(4 * LANES)));
#ifdef __SSE2__
    typedef long long Longs __attribute__((vector_size(4 * LANES)));
    Bytes sum = (Bytes)X86(adds_epu8)((Longs)a, (Longs)b);
#else
    Bytes sum = (Bytes)a + (Bytes)b;
    sum |= (Bytes)(sum < (Bytes)a);
#endif
    return (Ints)sum;
}

// Lays premultiplied colours over others.
LANES_INLINE Ints colors_over(Ints top, Ints below) {
    Colors through = colors_gray((Ints)((Bits)~top >> 24));
    return colors_add(top, colors_join(colors_product(colors_split(below), through)));
}
