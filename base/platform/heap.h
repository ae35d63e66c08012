// How malloc treats its pages. These may do nothing on a system that offers no say.
#pragma once

#include <stddef.h>

// Freed pages are kept for reuse, but blocks of `large` bytes or more go straight back.
void heap_keep_pages(size_t large);
// Asks for large pages for a block from malloc, which makes it far cheaper to touch first.
void heap_prefer_large_pages(void *block);
// Gives the kept pages back to the system.
void heap_trim(void);
