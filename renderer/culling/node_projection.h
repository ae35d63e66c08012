// Where the primitives of an index node's rows can lie in a picture.
#pragma once

#include "renderer/model/row_index.h"
#include "renderer/primitives/kind.h"

// For one item. Lengths are in view units, unless they are said to be in the index's.
typedef struct NodeProjection {
    double matrix[3][3], offset[3]; // from the index's coordinates to view space
    double ahead[3], spread[3];     // the centre and half sides of Reach.ahead, in the index's unit
    double radius, depth;           // how far primitives reach across the view, and along it
    double pixels, margin;          // and beyond that; the first in depth too
    double rounding;                // how far any row may be misplaced
    double least;                   // pixels that they reach in all, however small they are
    double focal, center[2];
    bool perspective, stretched;
    int plane_count;
    double planes[MOST_PLANES][4]; // that clip, in the index's coordinates
} NodeProjection;

// Pixels, ends included.
typedef struct PixelRect {
    int left, top, right, bottom;
} PixelRect;

typedef struct NodeBounds {
    Overlap overlap; // with the window; the rest means nothing if there is none
    PixelRect rect;  // inside the window
    double nearest;
    double rounding, bulge; // how far rows may be misplaced; the depth of `pixels`
} NodeBounds;

// `reach` and the span's planes hold for all the item's rows. `margin` is how many samples
// from a primitive the centre of one that it draws can be.
void node_projection_init(NodeProjection *projection, const RowIndex *index, const Span *span,
                          Reach reach, double margin);

static inline bool node_is_clipped(const NodeProjection *projection, const double center[3],
                                   const double half[3]) {
    for (int i = 0; i < projection->plane_count; i++) {
        const double *plane = projection->planes[i];
        if (dot3(plane, center) - box_extent(half, plane) > plane[3])
            return true;
    }
    return false;
}

// How far a box reaches from its middle along x or y, less `slope` times z.
static inline double sheared_extent(const NodeProjection *projection, const double half[3],
                                    int axis, double slope) {
    double direction[3];
    add3(projection->matrix[axis], projection->matrix[2], -slope, direction);
    return box_extent(half, direction);
}

// The same, or a little more, for a ball of radius 1.
static inline double sheared_radius(double slope) {
    return 1 + MIN(fabs(slope), slope * slope / 2);
}

// In pixels, how far primitives draw from their boxes, if `radius` comes to so many.
static inline double pixel_reach(const NodeProjection *projection, double radius) {
    return MAX(projection->least, radius + projection->pixels + projection->margin);
}

// A NaN culls nothing.
static inline __attribute__((always_inline)) NodeBounds
node_bounds(const NodeProjection *projection, const IndexNode *node, PixelRect window) {
    double center[3], half[3], middle[3];
    for (int i = 0; i < 3; i++) {
        center[i] = ((double)node->min[i] + node->max[i]) / 2;
        half[i] = node->max[i] - center[i];
        half[i] += (half[i] + fabs(center[i])) * 2 * INDEX_ROUNDING + INDEX_UNDERFLOW;
    }
    if (node_is_clipped(projection, center, half))
        return (NodeBounds){.overlap = OVERLAP_NONE};
    add3(center, projection->ahead, 1, center);
    add3(half, projection->spread, 1, half);
    for (int i = 0; i < 3; i++)
        middle[i] = dot3(projection->matrix[i], center) + projection->offset[i];
    const double thickness = box_extent(half, projection->matrix[2]);
    // Rows are placed in floats.
    const double rounding =
        projection->rounding +
        1e-6 * (fabs(middle[0]) + fabs(middle[1]) + fabs(middle[2]) +
                box_extent(half, projection->matrix[0]) + thickness +
                (projection->stretched ? box_extent(half, projection->matrix[1]) : 0));
    const double radius = projection->radius + rounding;
    const double depth = thickness + projection->depth + rounding;
    const double front = middle[2] - depth, back = middle[2] + depth;
    const bool perspective = projection->perspective;
    const double bulge = projection->pixels / projection->focal * (perspective ? back : 1);
    if (perspective && back < 0)
        return (NodeBounds){.overlap = OVERLAP_NONE};

    const int lows[] = {window.left, window.top}, highs[] = {window.right, window.bottom};
    const double per_front = perspective ? 1 / front : 1,
                 per_middle = perspective ? 1 / middle[2] : 1;
    int firsts[2], lasts[2];
    bool whole = true;
    for (int axis = 0; axis < 2; axis++) {
        // From here on, the centre of pixel n is at n.
        const double origin = projection->center[axis] - 0.5;
        double low = -INFINITY, high = INFINITY;
        if (!perspective || front > 0) {
            const double slope = middle[axis] * per_middle;
            const double shear = perspective ? slope : 0, zoom = per_front * projection->focal;
            const double extent =
                (sheared_extent(projection, half, axis, shear) + rounding) * zoom +
                pixel_reach(projection, radius * sheared_radius(shear) * zoom);
            low = slope * projection->focal + origin - extent;
            high = slope * projection->focal + origin + extent;
        }
        // So near the eye's plane, only the window's own sides tell what is beside it.
        for (int side = -1; perspective && front < depth && side <= 1; side += 2) {
            const double edge =
                (side < 0 ? lows[axis] : highs[axis]) + side * pixel_reach(projection, 0);
            const double slope = (edge - origin) / projection->focal;
            if (side * (middle[axis] - slope * middle[2]) >
                sheared_extent(projection, half, axis, slope) + radius * sheared_radius(slope))
                return (NodeBounds){.overlap = OVERLAP_NONE};
        }
        if (low > highs[axis] || high < lows[axis])
            return (NodeBounds){.overlap = OVERLAP_NONE};
        whole &= low > lows[axis] && high < highs[axis];
        firsts[axis] = low > lows[axis] ? (int)low + 1 : lows[axis];
        lasts[axis] = high < highs[axis] ? (int)high : highs[axis];
    }
    return (NodeBounds){whole && !projection->plane_count ? OVERLAP_WHOLE : OVERLAP_PART,
                        {firsts[0], firsts[1], lasts[0], lasts[1]},
                        front - bulge,
                        rounding,
                        bulge};
}
