// The minimum-image convention: the shortest of the vectors that differ by a cell's edges.
#pragma once

#include "renderer/primitives/view_space_formula.h"

// In view space. The basis is Minkowski-reduced, and a vector is 0 where the cell has no edge.
STRUCT(Lattice) {
    Float3 basis[3];
    Float3 planes[3]; // a dot product with one counts the lattice's planes along its basis vector
};

// To the nearest whole number. Beyond 2^22 cells a float cannot place a point within one.
FORMULA Floats whole_cells(Floats cells) {
    Floats near = floats_choose(floats_abs(cells) < 4194304.0F, cells, ZEROS);
    return to_floats(to_ints(near + floats_choose(near < 0.0F, ZEROS - 0.5F, ZEROS + 0.5F)));
}

// The lattice vector that is nearest to `way`. Babai's nearest plane comes within one step of it,
// which only a skewed lattice may need.
FORMULA Float3 nearest_translation(Lattice lattice, bool skewed, Float3 way) {
    Float3 found = float3_of(ZEROS, ZEROS, ZEROS);
    for (int i = 2; i >= 0; i--) {
        Floats cells = whole_cells(float3_dot(float3_between(found, way), lattice.planes[i]));
        found = float3_madd(found, lattice.basis[i], cells);
    }
    Float3 first = found, rest = float3_between(found, way);
    Floats least = float3_dot(rest, rest);
    for (int neighbor = 0; skewed && neighbor < 27; neighbor++) {
        Float3 other = first;
        for (int i = 0, digits = neighbor; i < 3; i++, digits /= 3)
            other = float3_madd(other, lattice.basis[i], to_floats(ints_of(digits % 3 - 1)));
        rest = float3_between(other, way);
        Mask nearer = float3_dot(rest, rest) < least;
        least = floats_choose(nearer, float3_dot(rest, rest), least);
        found = float3_choose(nearer, other, found);
    }
    return found;
}
