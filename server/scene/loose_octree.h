// A loose octree (Thatcher Ulrich, "Loose Octrees", Game Programming Gems, 2000). A node is a cube
// whose side is a power of two; it holds what has its centre inside and is no larger than it, so no
// cell size needs tuning. A node splits only when it is crowded, and is freed when it is empty.
// The protocol calls the nodes that a view meets "active nodes".
#pragma once

#include "base/dynamic_array.h"
#include "base/linked_list.h"
#include "renderer/model/bounds.h"

enum { OCTREE_LEAST_LEVEL = -100, OCTREE_LEVELS = 256 };

typedef struct OctreeEntry {
    ListNode link;
    struct OctreeNode *node;
    Bounds bounds;
} OctreeEntry;

typedef struct Octree {
    // The nodes that touch the origin, by level and octant. All others descend from these.
    struct OctreeNode *roots[OCTREE_LEVELS][8];
    ListNode everywhere; // what has no place: every search finds it
    size_t node_count;
} Octree;

// A region, and what lies in it. The results start zeroed.
typedef struct OctreeSearch {
    bool (*meets)(void *context, const Bounds *bounds);
    void *context;
    DYN_ARRAY(OctreeEntry *) found;
    size_t active; // nodes that met it
    bool failed;   // memory ran out
} OctreeSearch;

void octree_init(Octree *octree);
// Neither can fail: without memory an entry just stays in a coarser place. NULL bounds are
// everywhere, and empty ones nowhere.
void octree_place(Octree *octree, OctreeEntry *entry, const Bounds *bounds);
void octree_remove(Octree *octree, OctreeEntry *entry);
void octree_search(const Octree *octree, OctreeSearch *search);
