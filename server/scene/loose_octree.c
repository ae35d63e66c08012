#include "server/scene/loose_octree.h"

#include "base/dynamic_array.h"
#include "base/prefetch.h"

// The depth is limited so that an area's side never vanishes beside its coordinates.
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

void octree_init(Octree *grid) {
    *grid = (Octree){0};
    list_init(&grid->everywhere);
}

static int octant_of(const double point[3], const double center[3]) {
    return (point[0] >= center[0]) | (point[1] >= center[1]) << 1 | (point[2] >= center[2]) << 2;
}

// The area in `slot`, made if need be, with a corner at `corner`.
static OctreeNode *area_at(Octree *grid, OctreeNode **slot, OctreeNode *parent,
                           const double corner[3], int octant, double side) {
    if (*slot)
        return *slot;
    OctreeNode *area = mem_alloc(sizeof *area);
    if (!area)
        return NULL;
    *area = (OctreeNode){.parent = parent, .slot = slot, .side = side};
    for (int i = 0; i < 3; i++)
        area->center[i] = corner[i] + (octant >> i & 1 ? side : -side) / 2;
    list_init(&area->entries);
    if (parent) {
        area->depth = parent->depth + 1;
        parent->child_count++;
    }
    grid->area_count++;
    return *slot = area;
}

static double measure(const OctreeEntry *entry, double center[3]) {
    double half[3];
    box_split(&entry->bounds.box, center, half);
    return 2 * MAX(half[0], MAX(half[1], half[2]));
}

static void descend(Octree *grid, OctreeNode *area, OctreeEntry *entry) {
    double center[3], size = measure(entry, center);
    for (OctreeNode *child = area; child;) {
        area = child;
        area->pixels = MAX(area->pixels, entry->bounds.pixels);
        int octant = octant_of(center, area->center);
        child =
            area->split && size <= area->side / 2
                ? area_at(grid, &area->children[octant], area, area->center, octant, area->side / 2)
                : NULL;
    }
    entry->area = area;
    list_append(&area->entries, &entry->link);
    if (++area->entry_count <= CROWD || area->split || area->depth == MAX_DEPTH)
        return;
    area->split = true;
    for (size_t left = area->entry_count; left; left--) {
        area->entry_count--;
        descend(grid, area, CONTAINER(area->entries.next, OctreeEntry, link));
    }
}

void octree_remove(Octree *grid, OctreeEntry *entry) {
    OctreeNode *area = entry->area;
    list_remove(&entry->link);
    entry->area = NULL;
    if (area)
        area->entry_count--;
    while (area && !area->entry_count && !area->child_count) {
        OctreeNode *parent = area->parent;
        *area->slot = NULL;
        mem_release(area);
        grid->area_count--;
        if (parent)
            parent->child_count--;
        area = parent;
    }
}

void octree_place(Octree *grid, OctreeEntry *entry, const Bounds *bounds) {
    octree_remove(grid, entry);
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
            root = area_at(grid, &grid->roots[level - OCTREE_LEAST_LEVEL][octant], NULL, origin,
                           octant, ldexp(1, level));
        }
    }
    if (root)
        descend(grid, root, entry);
    else
        list_append(&grid->everywhere, &entry->link);
}

static size_t visit_area(const OctreeNode *area, const OctreeVisitor *visitor) {
    Bounds loose = {BOX_EMPTY, area->pixels};
    box_include(&loose.box, area->center, area->side * 1.01); // entries overhang by half a side
    if (!visitor->meets(visitor->context, &loose))
        return 0;
    for (int i = 0; area->child_count && i < 8; i++)
        if (area->children[i])
            prefetch((uintptr_t)area->children[i], sizeof *area);
    LIST_EACH(link, &area->entries) {
        OctreeEntry *entry = CONTAINER(link, OctreeEntry, link);
        prefetch((uintptr_t)CONTAINER(link->next, OctreeEntry, link), sizeof *entry);
        if (visitor->meets(visitor->context, &entry->bounds))
            visitor->visit(visitor->context, entry);
    }
    size_t active = 1;
    for (int i = 0; i < 8; i++)
        active += area->children[i] ? visit_area(area->children[i], visitor) : 0;
    return active;
}

size_t octree_visit(const Octree *grid, const OctreeVisitor *visitor) {
    size_t active = 0;
    LIST_EACH(link, &grid->everywhere)
        visitor->visit(visitor->context, CONTAINER(link, OctreeEntry, link));
    for (int level = 0; level < OCTREE_LEVELS; level++)
        for (int i = 0; i < 8; i++)
            active += grid->roots[level][i] ? visit_area(grid->roots[level][i], visitor) : 0;
    return active;
}
