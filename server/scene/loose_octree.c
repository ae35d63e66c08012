#include "server/scene/loose_octree.h"

#include "base/prefetch.h"

// The depth is limited so that a node's side never vanishes beside its coordinates.
enum { CROWD = 16, MAX_DEPTH = 44 };

typedef struct OctreeNode {
    struct OctreeNode *parent, **slot, *children[8];
    double center[3], side;
    double pixels; // the most that an entry here or below has reached on screen
    ListNode entries;
    size_t entry_count, child_count;
    int depth;
    bool split;
} OctreeNode;

void octree_init(Octree *octree) {
    *octree = (Octree){0};
    list_init(&octree->everywhere);
}

static int octant_of(const double point[3], const double center[3]) {
    return (point[0] >= center[0]) | (point[1] >= center[1]) << 1 | (point[2] >= center[2]) << 2;
}

// The node in `slot`, made if need be, with a corner at `corner`.
static OctreeNode *node_at(Octree *octree, OctreeNode **slot, OctreeNode *parent,
                           const double corner[3], int octant, double side) {
    if (*slot)
        return *slot;
    OctreeNode *node = mem_alloc(sizeof *node);
    if (!node)
        return NULL;
    *node = (OctreeNode){.parent = parent, .slot = slot, .side = side};
    for (int i = 0; i < 3; i++)
        node->center[i] = corner[i] + (octant >> i & 1 ? side : -side) / 2;
    list_init(&node->entries);
    if (parent) {
        node->depth = parent->depth + 1;
        parent->child_count++;
    }
    octree->node_count++;
    return *slot = node;
}

static double measure(const OctreeEntry *entry, double center[3]) {
    double half[3];
    box_split(&entry->bounds.box, center, half);
    return 2 * MAX(half[0], MAX(half[1], half[2]));
}

static void descend(Octree *octree, OctreeNode *node, OctreeEntry *entry) {
    double center[3], size = measure(entry, center);
    for (OctreeNode *child = node; child;) {
        node = child;
        node->pixels = MAX(node->pixels, entry->bounds.pixels);
        int octant = octant_of(center, node->center);
        child = node->split && size <= node->side / 2
                    ? node_at(octree, &node->children[octant], node, node->center, octant,
                              node->side / 2)
                    : NULL;
    }
    entry->node = node;
    list_append(&node->entries, &entry->link);
    if (++node->entry_count <= CROWD || node->split || node->depth == MAX_DEPTH)
        return;
    node->split = true;
    for (size_t left = node->entry_count; left; left--) {
        node->entry_count--;
        descend(octree, node, CONTAINER(node->entries.next, OctreeEntry, link));
    }
}

void octree_remove(Octree *octree, OctreeEntry *entry) {
    OctreeNode *node = entry->node;
    list_remove(&entry->link);
    entry->node = NULL;
    if (node)
        node->entry_count--;
    while (node && !node->entry_count && !node->child_count) {
        OctreeNode *parent = node->parent;
        *node->slot = NULL;
        mem_release(node);
        octree->node_count--;
        if (parent)
            parent->child_count--;
        node = parent;
    }
}

void octree_place(Octree *octree, OctreeEntry *entry, const Bounds *bounds) {
    octree_remove(octree, entry);
    if (bounds && bounds->box.min[0] > bounds->box.max[0])
        return;
    OctreeNode *root = NULL;
    if (bounds) {
        double center[3], origin[3] = {0};
        entry->bounds = *bounds;
        double span = measure(entry, center);
        span = MAX(span, MAX(fabs(center[0]), MAX(fabs(center[1]), fabs(center[2]))));
        if (is_finite3(center) && span < ldexp(1, OCTREE_LEAST_LEVEL + OCTREE_LEVELS - 1)) {
            int level = span > ldexp(1, OCTREE_LEAST_LEVEL) ? ilogb(span) + 1 : OCTREE_LEAST_LEVEL;
            int octant = octant_of(center, origin);
            root = node_at(octree, &octree->roots[level - OCTREE_LEAST_LEVEL][octant], NULL, origin,
                           octant, ldexp(1, level));
        }
    }
    if (root)
        descend(octree, root, entry);
    else
        list_append(&octree->everywhere, &entry->link);
}

static void search_node(const OctreeNode *node, OctreeSearch *search) {
    Bounds loose = {BOX_EMPTY, node->pixels};
    box_include(&loose.box, node->center, node->side * 1.01); // entries overhang by half a side
    if (!search->meets(search->context, &loose))
        return;
    search->active++;
    // Nodes and entries lie all over memory, so each is sent for as soon as it is known.
    for (int i = 0; i < 8; i++)
        if (node->children[i])
            prefetch((uintptr_t)node->children[i], sizeof *node);
    LIST_EACH(link, &node->entries) {
        prefetch((uintptr_t)link->next, sizeof(OctreeEntry));
        OctreeEntry *entry = CONTAINER(link, OctreeEntry, link);
        if (search->meets(search->context, &entry->bounds))
            search->failed |= !DYN_ARRAY_PUSH(&search->found, entry);
    }
    for (int i = 0; i < 8; i++)
        if (node->children[i]) {
            prefetch((uintptr_t)node->children[i]->entries.next, sizeof(OctreeEntry));
            prefetch((uintptr_t)node->children[i]->entries.previous, sizeof(OctreeEntry));
        }
    for (int i = 0; i < 8; i++)
        if (node->children[i])
            search_node(node->children[i], search);
}

void octree_search(const Octree *octree, OctreeSearch *search) {
    LIST_EACH(link, &octree->everywhere)
        search->failed |= !DYN_ARRAY_PUSH(&search->found, CONTAINER(link, OctreeEntry, link));
    for (int level = 0; level < OCTREE_LEVELS; level++)
        for (int i = 0; i < 8; i++)
            if (octree->roots[level][i])
                search_node(octree->roots[level][i], search);
}
