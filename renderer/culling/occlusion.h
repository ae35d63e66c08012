// Finds the rows of opaque items that can show, by hierarchical z-buffer culling (Greene, Kass and
// Miller, 1993). Each tile walks the indexes from near to far, skips the nodes that its depths so
// far hide, and draws the rows of the other leaves into those depths with their kinds' own kernels.
#pragma once

#include "renderer/culling/indexed_item.h"

typedef struct Occluder {
    const IndexedItem *indexed;
    NodeProjection projection;
    double distance; // of its middle
} Occluder;

typedef struct OcclusionSweep {
    const Plan *plan;
    const Occluder *occluders; // the nearest first
    size_t count;
    bool tolerant;  // the picture is drawn by a GPU, which may round otherwise
    size_t most;    // it is given up once it is on course to read more rows
    RowList *found; // for each task, a list for each occluder, in which a row may recur
    atomic_size_t next_tile, tiles_done, rows_read;
    atomic_bool failed;
} OcclusionSweep;

// Takes an OcclusionSweep, and works on the tiles that no other task has taken.
typedef void OcclusionTask(void *sweep, size_t task);
OcclusionTask KERNEL_VERSIONS(find_unoccluded);
