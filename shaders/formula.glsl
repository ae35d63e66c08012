// The vocabulary of a *_formula.h in GLSL, where a SIMD vector is one number. See base/formula.h.

#define FORMULA
#define STRUCT(name) struct name
#define MAKE(type) type

#define Mask bool
#define BOTH(a, b) ((a) && (b))
#define EITHER(a, b) ((a) || (b))
#define NOT(a) (!(a))
#define mask_of bool
#define below_infinity is_finite
#define choose(mask, yes, no) ((mask) ? (yes) : (no))

#define Floats float
#define ZEROS 0.0
#define ONES 1.0
#define floats_of float
#define to_floats float
#define floats_abs abs
#define floats_min min
#define floats_max max
#define floats_sqrt sqrt
#define floats_choose(mask, yes, no) choose(mask, yes, no)
#define floats_log2 log2
#define floats_bits floatBitsToInt
#define floats_of_bits intBitsToFloat

#define Ints int
#define ints_of int
#define to_ints int
#define ints_min min
#define ints_max max

#define Float3 vec3
#define float3_of vec3
#define VEC3 vec3

#define Real float
#define Integer int
#define int_of int
#define Precise Wide
#define real_of float
#define precise_of(value) wide(double_of_float(floatBitsToUint(value)))
#define precise_floor wide_floor
#define precise_positive(a) wide_positive(a)
#define precise_below wide_below
#define precise_sum wide_sum
#define precise_difference(a, b) wide_normalized(wide_difference(a, b))
#define precise_product wide_product

#define MIN min
#define MAX max
#define CLAMP clamp
#define float_bits floatBitsToInt
#define fabsf abs
#define sqrtf sqrt
