#include "base/arena.h"

#include "base/allocator.h"

#include <string.h>

typedef struct ArenaHold {
    struct ArenaHold *next;
    const void *block;
} ArenaHold;

enum { PAGE_SIZE = 4096, ALIGNMENT = 16 };

void *arena_alloc(Arena *arena, size_t size) {
    size = (size / ALIGNMENT + 1) * ALIGNMENT;
    if (size > arena->left) {
        size_t room = size > PAGE_SIZE ? size : PAGE_SIZE;
        ArenaHold *page = mem_alloc(sizeof(ArenaHold) + room);
        if (!page)
            return NULL;
        *page = (ArenaHold){arena->holds, page};
        *arena = (Arena){page, (char *)(page + 1), room};
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memset(memory, 0, size);
}

void *arena_hold(Arena *arena, const void *block) {
    ArenaHold *hold = block ? arena_alloc(arena, sizeof *hold) : NULL;
    if (!hold) {
        mem_release(block);
        return NULL;
    }
    *hold = (ArenaHold){arena->holds, block};
    arena->holds = hold;
    return (void *)block;
}

// A hold is released before the page that it lies in, which is older.
void arena_finish(Arena *arena) {
    for (ArenaHold *hold = arena->holds, *next; hold; hold = next) {
        next = hold->next;
        mem_release(hold->block);
    }
    *arena = (Arena){0};
}
