// The cell in which `links.periodic` looks for the nearest image of a link's other end.
//
// Each such link is two elements. One that crosses the cell's boundary is a half at either end. Any
// other is whole in the first, and the second is hidden.
#pragma once

#include "renderer/frame/plan.h"

// The members of a Lattice, which are all 0 where there is no cell.
typedef struct ViewLattice {
    float basis[3][3], planes[3][3];
    bool skewed;
} ViewLattice;

ViewLattice item_lattice(const Item *item);
// How far its halves can reach from their rows, in the world.
double periodic_reach(const Item *item);

static inline bool part_is_periodic(const Sprites *sprites, Part part) {
    return part == PART_LINKS && sprites->links.periodic;
}
