// Reads shadow maps that are in main memory. shaders/shadow_lookup.glsl is its GLSL port.
#pragma once

#include "renderer/effects/shadows/shadow_formula.h"
#include "renderer/frame/plan.h"

_Static_assert(SHADOW_WINDOW == 6, "see load_sixes()");

// Loads the six items from each `index` on. It may read two more.
SIMD_INLINE void load_sixes(const float *items, Ints index, Floats loaded[6]) {
#ifdef __AVX2__
    uint32_t at[SIMD_WIDTH]; // as in load_pairs()
    ints_store(at, index);
    __asm__("" : "+m"(at));
    // Two transpositions of 4 x 4, in each 128 bits of these.
    Floats low[4], high[4];
    for (int i = 0; i < 4; i++) {
        __m256 first = _mm256_loadu_ps(items + at[i]), second = _mm256_loadu_ps(items + at[i + 4]);
#ifdef __AVX512F__
        Floats a = _mm512_insertf32x8(_mm512_castps256_ps512(first), second, 1);
        Floats b = _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(items + at[i + 8])),
                                      _mm256_loadu_ps(items + at[i + 12]), 1);
        low[i] = _mm512_shuffle_f32x4(a, b, 0x88);
        high[i] = _mm512_shuffle_f32x4(a, b, 0xdd);
#else
        low[i] = _mm256_permute2f128_ps(first, second, 0x20);
        high[i] = _mm256_permute2f128_ps(first, second, 0x31);
#endif
    }
    for (int i = 0; i < 6; i += 2) {
        const Floats *from = i < 4 ? low : high;
        Floats a = i == 2 ? X86(unpackhi_ps)(from[0], from[1]) : X86(unpacklo_ps)(from[0], from[1]);
        Floats b = i == 2 ? X86(unpackhi_ps)(from[2], from[3]) : X86(unpacklo_ps)(from[2], from[3]);
        loaded[i] = X86(shuffle_ps)(a, b, 0x44);
        loaded[i + 1] = X86(shuffle_ps)(a, b, 0xee);
    }
#else
    for (int i = 0; i < 6; i++)
        for (int lane = 0; lane < SIMD_WIDTH; lane++)
            loaded[i][lane] = items[index[lane] + i];
#endif
}

// For Lighting.visibility, in the lanes that are `wanted`. `maps` are the plan's inputs, drawn.
SIMD_INLINE Floats shadow_visibility(const Plan *plan, const Image *maps, Receiver receiver,
                                     Mask wanted) {
    Floats unknown = floats_choose(wanted, ONES, ZEROS), blocked = ZEROS;
    for (size_t i = 0; i < plan->target && mask_bits(unknown > 0.0F); i++) {
        const ShadowProbe probe = shadow_probe(plan->shadow_maps[i], receiver);
        const Floats share = unknown * probe.weight;
        if (!mask_bits(share > 0.0F))
            continue;
        const Ints first = probe.top * maps[i].width + probe.left;
        Floats depths[SHADOW_WINDOW * SHADOW_WINDOW];
        for (size_t y = 0; y < SHADOW_WINDOW; y++)
            load_sixes(maps[i].depth + y * (size_t)maps[i].width, first,
                       depths + y * SHADOW_WINDOW);
        blocked += floats_choose(share > 0.0F, share * shadow_filter(probe, depths), ZEROS);
        unknown -= share;
    }
    return 1.0F - blocked * (float)plan->frame->setting.shadows;
}
