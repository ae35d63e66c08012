// A file named *_formula.h is written in what C and GLSL share, so both back ends compile it. This
// is its vocabulary in C, and shaders/formula.glsl is the same in GLSL.
//
// Floats, Ints and Mask are SIMD vectors here, with the functions of base/simd.h, and single
// numbers in a shader. A float, int or bool is the same for every lane, so a formula may branch on
// it.
#pragma once

#include "base/dynamic_array.h"
#include "base/simd.h"

#include <math.h>

#define FORMULA SIMD_INLINE
#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name // NOLINT(bugprone-macro-parentheses)
// MAKE(Type)(a, b) is a struct of those members, as GLSL's Type(a, b).
#define MAKE(type) (type) BRACED
#define BRACED(...)                                                                                \
    { __VA_ARGS__ }

typedef Ints Mask;
#define BOTH(a, b) ((a) & (b))
#define EITHER(a, b) ((a) | (b))
#define NOT(a) (~(a))
#define ZEROS floats_of(0.0F)
#define ONES floats_of(1.0F)
#define mask_of(truth) ints_of(-(truth))
#define below_infinity(value) ((value) < INFINITY)
#define floats_bits(value) ((Ints)(value))
#define floats_of_bits(bits) ((Floats)(bits))
#define float_bits(value) (floats_bits(floats_of(value))[0])

// Of positive numbers, to 1e-5. It is exact at powers of two, so it has no steps.
SIMD_INLINE Floats floats_log2(Floats value) {
    Floats exponent = to_floats(((Ints)value >> 23) - 127);
    Floats m = (Floats)(((Ints)value & 0x7fffff) | 0x3f800000) - 1;
    Floats bulge =
        0.4426227F + m * (-0.276301F + m * (0.1836419F + m * (-0.0972148F + m * 0.0259557F)));
    return exponent + (m + m * (1 - m) * bulge);
}

// For one row at a time. A shader has a float, an int and three emulated doubles for these.
typedef double Real;
typedef int64_t Integer;
typedef double Precise;
#define int_of(value) ((int)(value))
#define real_of(value) ((double)(value))
#define precise_of(value) (value)
#define precise_floor floor
#define precise_positive(a) MAX(a, 0)
#define precise_below(a, b) ((a) < (b))
#define precise_sum(a, b) ((a) + (b))
#define precise_difference(a, b) ((a) - (b))
#define precise_product(a, b) ((a) * (b))

typedef float vec3[3]; // as in cglm
#define VEC3 BRACED    // only for a member, in MAKE

STRUCT(Float3) {
    Floats x, y, z;
};
#define float3_of MAKE(Float3)
