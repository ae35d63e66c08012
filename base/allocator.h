// The one allocator. Every block counts against a budget and carries a reference count, so
// immutable data can be shared between threads. All functions may be called from any thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef void (*MemFinish)(void *block);

// These return NULL when the budget or the system refuses. A new block has one reference.
void *mem_alloc(size_t size);
void *mem_zalloc(size_t size);
// The same, but past the budget if need be: for small things whose number is limited.
void *mem_zalloc_over_budget(size_t size);
// A zeroed block whose `finish` runs when the last reference goes.
void *mem_object(size_t size, MemFinish finish);
void *mem_copy(const void *data, size_t size);
// Only for a block with one reference. On failure the old block stays valid.
void *mem_resize(void *block, size_t size);

// Both accept NULL.
void *mem_retain(const void *block);
void mem_release(const void *block);
bool mem_shared(const void *block);
size_t mem_size(const void *block);

// Accounts for memory that a library allocates by itself.
bool mem_charge(size_t size);
void mem_refund(size_t size);

// While on, this thread may pass the budget. It is for what must work on a full server and is
// bounded by other means: error replies, `remove` and `clear`. Returns the setting to restore.
bool mem_allow_over_budget(bool on);

void mem_set_limit(size_t bytes);
size_t mem_limit(void);
size_t mem_used(void);
// Three quarters of the budget is in use, so what can be held back should be.
bool mem_under_pressure(void);
// Returns the memory that is kept for reuse to the system.
void mem_trim(void);
// The same, if the peak use since the last call is well under an earlier one. So a busy server does
// not stay at its highest mark, and a steady one pays for no fresh pages. For one thread.
void mem_trim_after_peak(void);

// For tests: the request after `count` more fails, once. Returns whether a failure set earlier
// was still to come. A negative count sets none.
bool mem_fail_after(long count);
