// A file named *_formula.h is written in what C and GLSL share, so both back ends compile it. Here
// is its vocabulary in C, where a number is a vector of lanes; base/simd.h has the floats_*().
#pragma once

#include "base/simd.h"

typedef Ints Mask;

#define FORMULA SIMD_INLINE
#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name // NOLINT(bugprone-macro-parentheses)
#define BOTH(a, b) ((a) & (b))
#define EITHER(a, b) ((a) | (b))
#define NOT(a) (~(a))
