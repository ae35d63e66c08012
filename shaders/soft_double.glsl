// Numbers with a double's range and precision, three at a time. GLSL 3.30 has no doubles, and a
// compiler may regroup sums of floats. Here all that must be exact is done in integers.

// (whole + part) * 2^exponent, where whole has up to WHOLE_BITS bits and part lies within (-1, 1).
struct Wide {
    ivec3 whole;
    vec3 part;
    ivec3 exponent;
};

const int WHOLE_BITS = 29, PART_BITS = 53 - WHOLE_BITS, ZERO_EXPONENT = -4096;
const uint DOUBLE_SIGN = 0x80000000u, DOUBLE_INFINITY = 0x7ff00000u;

// 0 below a float's range, and infinite above it.
vec3 power_of_two(ivec3 exponent) {
    return intBitsToFloat(clamp(exponent + 127, 0, 255) << 23);
}

ivec3 exponent_of(vec3 value) {
    return (floatBitsToInt(value) >> 23 & 255) - 127;
}

// A double is its two words, the low one first.
uvec2 double_of_float(uint bits) {
    uint exponent = bits >> 23 & 255u;
    uint rebased = exponent == 255u ? 2047u : exponent + 896u;
    uvec2 magnitude = uvec2(bits << 29, rebased << 20 | (bits & 0x7fffffu) >> 3);
    return (exponent == 0u ? uvec2(0) : magnitude) | uvec2(0, bits & DOUBLE_SIGN);
}

bool double_is_nan(uvec2 value) {
    return ((value.y & ~DOUBLE_SIGN) | uint(value.x != 0u)) > DOUBLE_INFINITY;
}

bool double_is_finite(uvec2 value) {
    return (value.y & DOUBLE_INFINITY) != DOUBLE_INFINITY;
}

// Its exponent is raised by `shift`. An infinity or a NaN gives an infinity.
float float_of_double(uvec2 value, int shift) {
    int biased = int(value.y >> 20 & 2047u);
    int exponent = biased == 2047 ? 255 : biased == 0 ? 0 : clamp(biased - 896 + shift, 0, 255);
    uint fraction = (value.y & 0xfffffu) << 3 | value.x >> 29;
    uint rounded = (uint(exponent) << 23 | fraction) + (value.x >> 28 & 1u);
    uint magnitude = exponent == 0 ? 0u : min(rounded, 0x7f800000u);
    return uintBitsToFloat(magnitude | (value.y & DOUBLE_SIGN));
}

// An infinity or a NaN becomes a number just past a double's range.
Wide wide(uvec2 x, uvec2 y, uvec2 z) {
    uvec3 low = uvec3(x.x, y.x, z.x), high = uvec3(x.y, y.y, z.y);
    ivec3 biased = ivec3(high >> 20 & 2047u);
    ivec3 nonzero = min(biased, 1);
    ivec3 signs = (ivec3(high) >> 31 | 1) * nonzero;
    uvec3 leading = (high & 0xfffffu) | 0x100000u;
    uvec3 whole = (leading << (32 - PART_BITS)) | (low >> PART_BITS);
    ivec3 trailing = ivec3(low) & ((1 << PART_BITS) - 1);
    vec3 part = vec3(trailing) / float(1 << PART_BITS);
    ivec3 exponent = biased - 1022 - WHOLE_BITS;
    return Wide(ivec3(whole) * signs, part * vec3(signs), exponent + ZERO_EXPONENT * (1 - nonzero));
}

Wide wide(uvec2 all) {
    return wide(all, all, all);
}

Wide wide_negated(Wide a) {
    return Wide(-a.whole, -a.part, a.exponent);
}

// The same number, or nearly, with a greater exponent.
Wide wide_aligned(Wide a, ivec3 exponent) {
    ivec3 shift = exponent - a.exponent;
    ivec3 near_shift = min(shift, 31);
    ivec3 whole = (abs(a.whole) >> near_shift) * sign(a.whole);
    ivec3 dropped = a.whole - (whole << near_shift);
    return Wide(whole, (vec3(dropped) + a.part) * power_of_two(-shift), exponent);
}

// Shifts it until `whole` has WHOLE_BITS bits again.
Wide wide_normalized(Wide a) {
    vec3 rough = vec3(a.whole) + a.part;
    ivec3 missing = WHOLE_BITS - 1 - exponent_of(rough);
    ivec3 shift = clamp(missing, 0, WHOLE_BITS);
    a = wide_aligned(a, a.exponent + max(-missing, 0));
    vec3 part = a.part * power_of_two(shift);
    ivec3 carried = ivec3(part);
    ivec3 exponent = a.exponent - shift + ZERO_EXPONENT * ivec3(equal(rough, vec3(0)));
    return Wide((a.whole << shift) + carried, part - vec3(carried), exponent);
}

// It is not normalised, so `whole` grows. It has room for three normalised terms.
Wide wide_sum(Wide a, Wide b) {
    ivec3 exponent = max(a.exponent, b.exponent);
    Wide left = wide_aligned(a, exponent), right = wide_aligned(b, exponent);
    return Wide(left.whole + right.whole, left.part + right.part, exponent);
}

Wide wide_difference(Wide a, Wide b) {
    return wide_sum(a, wide_negated(b));
}

// Each `whole` is cut in two, so that the four products fit. `b` must be normalised.
Wide wide_product(Wide a, Wide b) {
    const int CUT = 15, MASK = (1 << CUT) - 1;
    ivec3 a_high = a.whole >> CUT, a_low = a.whole & MASK;
    ivec3 b_high = b.whole >> CUT, b_low = b.whole & MASK;
    ivec3 left = a_high * b_low, right = a_low * b_high;
    ivec3 whole = a_high * b_high + (left >> CUT) + (right >> CUT);
    ivec3 crossed = (left & MASK) + (right & MASK);
    vec3 below = vec3(crossed << CUT) + vec3(a_low * b_low);
    vec3 of_parts = vec3(a.whole) * b.part + vec3(b.whole) * a.part;
    vec3 part = (below + of_parts) / float(1 << (2 * CUT));
    return wide_normalized(Wide(whole, part, a.exponent + b.exponent + 2 * CUT));
}

// Its exponent is raised by `shift`.
vec3 wide_floats(Wide a, int shift) {
    vec3 rough = vec3(a.whole) + a.part;
    ivec3 exponent = a.exponent + shift + exponent_of(rough);
    vec3 fraction = intBitsToFloat((floatBitsToInt(rough) & ~0x7f800000) | 0x3f800000);
    return mix(fraction * power_of_two(exponent), vec3(0), equal(rough, vec3(0)));
}

// The number, or 0 where it is negative.
Wide wide_positive(Wide a) {
    ivec3 kept = ivec3(greaterThan(vec3(a.whole) + a.part, vec3(0)));
    return Wide(a.whole * kept, a.part * vec3(kept), a.exponent + ZERO_EXPONENT * (1 - kept));
}

// What it has above the whole number below it. Only the bits that it holds count.
vec3 wide_fraction(Wide a) {
    ivec3 kept = clamp(-a.exponent, 0, 31);
    ivec3 units = (abs(a.whole) >> kept) * sign(a.whole);
    ivec3 low = a.whole - (units << kept);
    return fract((vec3(low) + a.part) * power_of_two(min(a.exponent, WHOLE_BITS)));
}

// A product that is exact where `a` is a power of two. Both must be normalised.
Wide wide_scaled(Wide a, Wide b) {
    const int ONE = 1 << (WHOLE_BITS - 1);
    Wide product = wide_product(a, b);
    for (int i = 0; i < 3; i++)
        if (abs(a.whole[i]) == ONE && a.part[i] == 0.0) {
            product.whole[i] = b.whole[i] * sign(a.whole[i]);
            product.part[i] = b.part[i] * float(sign(a.whole[i]));
            product.exponent[i] = b.exponent[i] + a.exponent[i] + WHOLE_BITS - 1;
        }
    return product;
}

// The sum of its three numbers, in each place. They must be normalised.
Wide wide_total(Wide a) {
    Wide second = Wide(a.whole.yzx, a.part.yzx, a.exponent.yzx);
    Wide third = Wide(a.whole.zxy, a.part.zxy, a.exponent.zxy);
    return wide_normalized(wide_sum(wide_sum(a, second), third));
}

// Of their first numbers.
bool wide_below(Wide a, Wide b) {
    Wide difference = wide_difference(a, b);
    return float(difference.whole.x) + difference.part.x < 0.0;
}

// For a number that is not negative. From 2^WHOLE_BITS on, its fraction is that of `part`.
Wide wide_floor(Wide a) {
    a = wide_normalized(a);
    ivec3 borrowed = ivec3(floor(a.part));
    ivec3 dropped = clamp(-a.exponent, 0, 31);
    ivec3 whole = (a.whole + borrowed) >> dropped << dropped;
    vec3 scale = power_of_two(clamp(a.exponent, 0, PART_BITS));
    vec3 part = min(floor((a.part - vec3(borrowed)) * scale), scale - 1.0) / scale;
    return wide_normalized(Wide(whole, part, a.exponent));
}

// A float's guess, and one step of Newton's method. `a` must be normalised, and above 0.
Wide wide_reciprocal(Wide a) {
    uvec3 inverse = floatBitsToUint(1.0 / vec3(a.whole));
    Wide guess = wide(double_of_float(inverse.x), double_of_float(inverse.y),
                      double_of_float(inverse.z));
    guess.exponent -= a.exponent;
    Wide two = wide(double_of_float(floatBitsToUint(2.0)));
    return wide_product(wide_difference(two, wide_product(a, guess)), guess);
}
