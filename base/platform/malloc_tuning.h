// How malloc treats its pages. These may do nothing on a system that offers no say.
#pragma once

#include <stddef.h>

// Freed pages are kept for reuse, but blocks of `large` bytes or more go straight back.
void heap_keep_pages(size_t large);
// Gives the kept pages back to the system.
void heap_trim(void);
