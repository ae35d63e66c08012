// A table of elements that name rows: links, with two corners each, or triangles, with three.
#pragma once

#include "renderer/model/column_chunk.h"

typedef enum ElementArray {
    ELEMENT_CORNERS,
    ELEMENT_VALUES,
    ELEMENT_SIZES,
    ELEMENT_ARRAY_COUNT,
} ElementArray;

// Each array is NULL or has a row for each element, so chunk i of all of them holds the same
// elements. None ever changes. `corners` has CHUNK_INDEX chunks, whose stats are always valid.
typedef union Elements {
    struct {
        const Rows *corners, *values, *sizes;
    };
    const Rows *arrays[ELEMENT_ARRAY_COUNT];
} Elements;

// Ends included.
typedef struct NamedRows {
    size_t first, last;
} NamedRows;

static inline size_t elements_count(const Elements *elements) {
    return elements->corners ? elements->corners->count : 0;
}

// The row numbers of this element, and of those after it in its chunk.
static inline const uint32_t *elements_corners(const Elements *elements, size_t element) {
    const Chunk *chunk = elements->corners->chunks[element / BLOCK_ROWS];
    return (const uint32_t *)chunk->data + element % BLOCK_ROWS * chunk->width;
}

// It holds every row that is named in this element's chunk.
static inline NamedRows elements_rows(const Elements *elements, size_t element) {
    const ChunkStats *stats = &elements->corners->chunks[element / BLOCK_ROWS]->stats;
    return (NamedRows){(size_t)stats->min[0], (size_t)stats->max[0]};
}
