/* Long values of the Fortran module's scast_arg, which are no part of the C interface.
 *
 * Fortran copies an scast_arg freely and never says when the last copy has gone, and gfortran would
 * leak an allocatable component. So a value stays here until it has been read, and then for as long
 * as it is among the last 64 MiB that were. Any thread may use these. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

/* Keeps a copy, and returns its ticket. Without memory, the ticket is of nothing. */
int64_t scast_private_hold(const int64_t *words, size_t count);
/* Copies them all out. False if they are no longer kept. */
bool scast_private_read(int64_t ticket, int64_t *words);

#pragma GCC visibility pop
