// Buffer textures, and a cache of pieces in one that lasts from frame to frame.
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "base/vector.h"

#include <glad/gl.h>

// It stays bound to its texture unit.
typedef struct Texels {
    GLuint buffer, unit;
    size_t size; // of a texel: one 32-bit word or four
    size_t limit;
} Texels;

void texels_init(Texels *texels, GLuint unit, size_t size);
// Replaces the storage. `data` may be NULL. False if `count` is past the driver's limit.
bool texels_store(const Texels *texels, size_t count, const void *data);

// Addresses and sizes count texels. Space is handed out from the bottom up, and only comes back
// when the heap is full and starts again.
typedef struct Heap {
    Texels texels;
    size_t capacity, top;
    Table pieces;
    Link by_use;
    uint64_t round;
    size_t live, live_pieces; // what this round has placed
    VECTOR(char) staged;      // neighbouring pieces, to be sent together
    size_t staged_address;
    size_t sent_bytes;
} Heap;

typedef struct Place {
    uint32_t address;
    bool stale; // the caller must write it
} Place;

void heap_init(Heap *heap, GLuint unit, size_t texel_size);
// Forgets all that it holds, and frees its memory.
void heap_clear(Heap *heap);

// A round places every piece that a frame needs. If the heap is then overfull, the addresses are of
// no use: make room, and do the round again.
void heap_begin(Heap *heap);
// `key` and `content` are hashes. False when memory runs out.
bool heap_place(Heap *heap, uint64_t key, uint64_t content, size_t size, Place *place);
// Where to put texels, until the next call. NULL when memory runs out.
void *heap_stage(Heap *heap, size_t address, size_t size);
void heap_write(Heap *heap, size_t address, size_t size, const void *data);
void heap_end(Heap *heap);
// Does nothing unless it is overfull. False if the round's pieces are past the driver's limit.
bool heap_make_room(Heap *heap);

static inline bool heap_overfull(const Heap *heap) {
    return heap->top > heap->capacity;
}
