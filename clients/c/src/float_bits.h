/* Conversions of floating-point numbers, done on their bits. A job may trap any floating-point
 * exception, so the library does no arithmetic or comparison on such numbers. */
#ifndef SCAST_FLOAT_BITS_H
#define SCAST_FLOAT_BITS_H

#include <stdbool.h>
#include <stdint.h>

double scast_double_from_bits(uint64_t bits);
/* The float that has these bits. */
double scast_widen(uint32_t bits);
/* False unless it is a whole number of a magnitude under 2^63. */
bool scast_whole(double number, int64_t *integer);

/* Times are in nanoseconds. This one never comes, and may still be added to the present. */
#define SCAST_FOREVER (INT64_MAX / 2)
#define SCAST_SECOND INT64_C(1000000000)

/* At most SCAST_FOREVER. 0 only for zero and NaN, and -1 for any negative number. */
int64_t scast_nanoseconds(double seconds);

#endif
