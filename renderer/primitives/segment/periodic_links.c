#include "renderer/primitives/segment/periodic_links.h"

#include <float.h>

enum { MOST_PASSES = 64 };

static bool has_cell(const Item *item) {
    return item->setting->has_cell && item->now.sprites->style.space == SPACE_WORLD;
}

// Takes the nearest multiple of `step` from `edge`. False if that makes it no shorter.
static bool shorten(double edge[3], const double step[3]) {
    const double share = dot3(edge, step) / dot3(step, step);
    if (!isfinite(share) || fabs(share) < 0.5 + 1e-9)
        return false;
    add3(edge, step, -round(share), edge);
    return true;
}

// In three dimensions, a basis is Minkowski-reduced when no edge is shortened by another, or by the
// sum or the difference of the other two.
static void reduce(double edges[3][3]) {
    bool changed = true;
    for (int pass = 0; changed && pass < MOST_PASSES; pass++) {
        changed = false;
        for (int i = 0; i < 3; i++) {
            const double *second = edges[(i + 1) % 3], *third = edges[(i + 2) % 3];
            for (int sign = -1; sign <= 1; sign++) {
                double step[3];
                add3(second, third, sign, step);
                changed |= shorten(edges[i], step);
            }
            changed |= shorten(edges[i], third);
        }
    }
}

static void sort_by_length(double edges[3][3]) {
    for (int i = 0; i < 2; i++)
        for (int j = i + 1; j < 3; j++)
            if (length3(edges[j]) < length3(edges[i])) {
                double longer[3];
                memcpy(longer, edges[i], sizeof longer);
                memcpy(edges[i], edges[j], sizeof longer);
                memcpy(edges[j], longer, sizeof longer);
            }
}

ViewLattice item_lattice(const Item *item) {
    ViewLattice lattice = {0};
    double edges[3][3], normals[3][3] = {{0}};
    if (!has_cell(item))
        return lattice;
    for (int i = 0; i < 3; i++)
        view_vector(item->view, item->setting->cell.vectors[i], edges[i]);
    reduce(edges);
    sort_by_length(edges);
    for (int i = 0; i < 3; i++) { // by Gram and Schmidt
        double normal[3] = {edges[i][0], edges[i][1], edges[i][2]};
        const double length = length3(normal);
        for (int j = 0; j < i; j++)
            add3(normal, normals[j], -dot3(normal, normals[j]), normal);
        const double height = normalize3(normal);
        if (!(height > FLT_MIN && height > length * 1e-9 && length < FLT_MAX))
            continue;
        lattice.skewed |= height < length * (1 - 1e-12);
        for (int axis = 0; axis < 3; axis++) {
            normals[i][axis] = normal[axis];
            lattice.basis[i][axis] = (float)edges[i][axis];
            lattice.planes[i][axis] = (float)(normal[axis] / height);
        }
    }
    return lattice;
}

double periodic_reach(const Item *item) {
    double longest = 0;
    for (int i = 0; has_cell(item) && i < 3; i++)
        longest += length3(item->setting->cell.vectors[i]) / 2;
    return fmin(longest, item->now.sprites->links.max_length * fabs(item->now.scale)) / 2;
}
