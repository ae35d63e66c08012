#include "renderer/culling/node_projection.h"

// A thin segment is widened to a pixel, and an arrow's head is wider again.
enum { WIDENING = 4 };
#define EDGE_MARGIN 0.05 // samples

void node_projection_init(NodeProjection *projection, const RowIndex *index, const Span *span,
                          Reach reach, double margin) {
    const Item *item = span->item;
    const View *view = item->view;
    const double scale = item->now.scale / view->unit;
    double world[3], ahead[3], spread[3];
    box_split(&reach.ahead, ahead, spread);
    animated_to_world(&item->now, index->origin, world);
    double magnitude = 0;
    for (int i = 0; i < 3; i++) {
        const double stretch = i == 1 ? view->stretch : 1;
        for (int j = 0; j < 3; j++)
            magnitude += stretch * (fabs(item->turn[i][j] * index->origin[j] * item->now.scale) +
                                    fabs(view->axes[i][j]) *
                                        (fabs(item->now.position[j]) + fabs(view->origin[j])));
    }
    const double offset[] = {span->offset[0], span->offset[1], span->offset[2]};
    const double rounding = 1e-15 * magnitude / view->unit + 1e-6 * length3(offset);
    const double radius = reach.radius * fabs(scale);
    // These draw only within their reach, or else in the pixel that holds their position.
    const Style *style = &item->now.sprites->style;
    const bool centred = style->anchor[0] == 0.5 && style->anchor[1] == 0.5 &&
                         (item->blend == BLEND_OPAQUE || item->blend == BLEND_ALPHA) &&
                         (style->shape == SHAPE_DISC || style->shape == SHAPE_SQUARE ||
                          style->shape == SHAPE_SPHERE);
    *projection = (NodeProjection){
        .radius = radius,
        .depth = radius * (item->tilted ? 2 : 1), // a tilted impostor both leans and bulges
        .pixels = reach.pixels * item->pixel + (is_zero3(spread) ? 0 : WIDENING * item->pixel),
        .margin = centred ? EDGE_MARGIN : margin,
        .rounding = rounding,
        .least = item->supersample - 0.5 + EDGE_MARGIN,
        .focal = view->focal,
        .center = {view->center[0], view->center[1]},
        .perspective = !view->orthographic,
        .stretched = view->stretch != 1};
    view_from_world(view, world, projection->offset);
    scale3(ahead, 1 / index->unit, projection->ahead);
    scale3(spread, 1 / index->unit, projection->spread);
    for (int i = 0; i < 3; i++)
        scale3(item->turn[i], scale * index->unit * (i == 1 ? view->stretch : 1),
               projection->matrix[i]);
    for (unsigned planes = span->planes; planes; planes &= planes - 1) {
        double *plane = projection->planes[projection->plane_count++];
        item_plane(item, __builtin_ctz(planes), plane);
        plane[3] += 1e-14 * (fabs(plane[3]) + length3(plane) * length3(index->origin)) -
                    dot3(plane, index->origin);
        scale3(plane, index->unit, plane);
    }
}
