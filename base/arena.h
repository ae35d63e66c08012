// An arena allocator: many small allocations with one lifetime. Zeroed, it is empty.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Arena {
    struct ArenaHold *holds;
    char *next;
    size_t left;
} Arena;

// Zeroed, or NULL when memory runs out.
void *arena_alloc(Arena *arena, size_t size);
// Takes over a reference to a reference-counted block and returns the block. NULL if `block` is
// NULL or memory runs out, and then the block is released.
void *arena_hold(Arena *arena, const void *block);
void arena_finish(Arena *arena);
