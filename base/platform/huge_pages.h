// The size of the pages behind a block. It may do nothing on a system that offers no say.
#pragma once

#include <stddef.h>

// For a block of megabytes that has a mapping to itself: streaming through it then misses fewer of
// the processor's page entries, and filling it takes fewer faults.
void pages_prefer_huge(void *block, size_t size);
