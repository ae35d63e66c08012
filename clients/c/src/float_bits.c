#include "float_bits.h"

enum { FRACTION_BITS = 52, BIAS = 1023, NOT_FINITE = 0x7ff };

typedef union {
    uint64_t bits;
    double real;
} pun;

/* A finite number is significand * 2^exponent. Others have an exponent above any of those. */
typedef struct {
    bool negative, nan;
    int exponent;
    uint64_t significand;
} parts;

static parts parts_of(double number) {
    uint64_t bits = (pun){.real = number}.bits, one = UINT64_C(1) << FRACTION_BITS;
    uint64_t fraction = bits & (one - 1);
    int field = (int)(bits >> FRACTION_BITS & NOT_FINITE);
    return (parts){.negative = bits >> 63,
                   .nan = field == NOT_FINITE && fraction,
                   .exponent = (field ? field : 1) - BIAS - FRACTION_BITS,
                   .significand = field ? fraction | one : fraction};
}

double scast_double_from_bits(uint64_t bits) {
    return (pun){.bits = bits}.real;
}

double scast_widen(uint32_t bits) {
    uint64_t sign = (uint64_t)(bits >> 31) << 63, fraction = bits & 0x7fffff;
    int field = (int)(bits >> 23 & 0xff);
    if (!field && !fraction)
        return scast_double_from_bits(sign);
    if (!field) /* a denormal float is a normal double */
        for (field = 1; !(fraction & 0x800000); field--)
            fraction <<= 1;
    uint64_t exponent = field == 0xff ? NOT_FINITE : (uint64_t)(field - 127 + BIAS);
    return scast_double_from_bits(sign | exponent << FRACTION_BITS | (fraction & 0x7fffff) << 29);
}

bool scast_whole(double number, int64_t *integer) {
    parts of = parts_of(number);
    uint64_t size = of.significand;
    for (; size && of.exponent < 0 && !(size & 1); of.exponent++)
        size >>= 1;
    if (size && (of.exponent < 0 || of.exponent > 62 - FRACTION_BITS))
        return false;
    size <<= size ? of.exponent : 0;
    *integer = of.negative ? -(int64_t)size : (int64_t)size;
    return true;
}

int64_t scast_nanoseconds(double seconds) {
    enum { DROPPED = 22, LEAST_ENDLESS = 30 - FRACTION_BITS }; /* 2^30 s are 34 years */
    parts of = parts_of(seconds);
    if (of.nan || !of.significand)
        return 0;
    if (of.negative)
        return -1;
    if (of.exponent >= LEAST_ENDLESS)
        return SCAST_FOREVER;
    int shift = -of.exponent - DROPPED;
    uint64_t scaled = (of.significand >> DROPPED) * SCAST_SECOND;
    return shift < 64 && scaled >> shift ? (int64_t)(scaled >> shift) : 1;
}
