// The vocabulary of a *_formula.h in GLSL, where a number is just one. See formula.h.

#define Floats float
#define Mask bool
#define FORMULA
#define STRUCT(name) struct name
#define BOTH(a, b) ((a) && (b))
#define EITHER(a, b) ((a) || (b))
#define NOT(a) (!(a))

#define floats_of(value) float(value)
#define floats_abs abs
#define floats_min min
#define floats_max max
#define floats_sqrt sqrt
#define floats_choose(mask, yes, no) ((mask) ? (yes) : (no))
