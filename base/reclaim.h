// Lets a cache give its memory back to the allocator before a request is refused.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `reclaim` runs on the thread whose request would pass the budget. It gets the size, and returns
// whether it released anything; the request is then tried again. Set it before there are threads.
void mem_set_reclaim(bool (*reclaim)(size_t size));
// While on, this thread's requests reclaim nothing. It is for work that can be left undone. Returns
// the setting to restore.
bool mem_optional(bool on);
