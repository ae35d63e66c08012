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
#define float_bits(value) (floats_bits(floats_of(value))[0])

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
