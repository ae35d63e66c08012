// A sparse grid with levels. An area is a cube whose side is a power of two; it holds what has its
// centre inside and is no larger than it, so no cell size needs tuning. An area splits only when it
// is crowded, and is freed when it is empty.
#pragma once

#include "base/list.h"
#include "renderer/model/bounds.h"

enum { GRID_LEAST_LEVEL = -100, GRID_LEVELS = 256 };

typedef struct GridEntry {
    Link link;
    struct Area *area;
    Bounds bounds;
} GridEntry;

typedef struct Grid {
    // The areas that touch the origin, by level and octant. All others descend from these.
    struct Area *roots[GRID_LEVELS][8];
    Link everywhere; // what has no place: it is offered to every visit
    size_t area_count;
} Grid;

typedef struct GridVisitor {
    bool (*meets)(void *context, const Bounds *bounds);
    void (*visit)(void *context, GridEntry *entry);
    void *context;
} GridVisitor;

void grid_init(Grid *grid);
// Neither can fail: without memory an entry just stays in a coarser place. NULL bounds are
// everywhere, and empty ones nowhere.
void grid_place(Grid *grid, GridEntry *entry, const Bounds *bounds);
void grid_remove(Grid *grid, GridEntry *entry);
// Visits the entries whose bounds meet the region. Returns how many areas met it.
size_t grid_visit(const Grid *grid, const GridVisitor *visitor);
