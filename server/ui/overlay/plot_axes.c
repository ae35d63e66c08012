#include "server/ui/overlay/plot_axes.h"

#include "server/scene/camera_fit.h"
#include "server/ui/overlay/axis_ticks.h"

// In points.
#define TICK 5.0
#define GAP 4.0
#define LABEL_TEXT 16.0
#define SHORTEST_EDGE 24.0
#define WIDEST_NUMBER 62.0

// The part of an axis that is in the picture.
typedef struct AxisEdge {
    bool shows;
    double ends[2][3]; // in pixels, and homogeneous: x and y are to be divided by the third
    double range[2];   // the coordinate at those ends
    double outward[2]; // the side that its labels are on, as a unit vector
} AxisEdge;

static AxisEdge frame_edge(const Frame *frame, int axis) {
    const Margins *margins = &frame->margins;
    const double left = margins->left, bottom = frame->height - margins->bottom;
    AxisEdge edge = {
        .shows = true,
        .ends = {{left, bottom, 1},
                 {axis ? left : frame->width - margins->right, axis ? margins->top : bottom, 1}},
        .outward = {-axis, !axis}};
    View view;
    frame_view(frame, &view);
    for (int end = 0; end < 2; end++) {
        double world[3];
        view_to_world(&view, edge.ends[end][0], edge.ends[end][1], 0, world);
        edge.range[end] = world[axis];
    }
    return edge;
}

// Cuts it to the picture. False if nothing is left.
static bool clip_edge(AxisEdge *edge, int width, int height) {
    const double sides[4][3] = {{1, 0, 0}, {0, 1, 0}, {-1, 0, width}, {0, -1, height}};
    for (int side = 0; side < 4; side++) {
        const double inside[2] = {dot3(sides[side], edge->ends[0]),
                                  dot3(sides[side], edge->ends[1])};
        if (!(inside[0] > 0 || inside[1] > 0))
            return false;
        const int out = inside[1] < 0;
        if (inside[out] >= 0)
            continue;
        const double share = inside[out] / (inside[out] - inside[!out]);
        for (int i = 0; i < 3; i++)
            edge->ends[out][i] += share * (edge->ends[!out][i] - edge->ends[out][i]);
        edge->range[out] += share * (edge->range[!out] - edge->range[out]);
    }
    return edge->ends[0][2] > 0 && edge->ends[1][2] > 0;
}

// One of the four edges along an axis. It shows only if it is on the box's silhouette, where labels
// lie clear of what is in the box.
static AxisEdge box_edge(const View *view, const Cell *box, int axis, int which) {
    double corner[3], along[3], inward[2][3], start[3], normal[3];
    scale3(box->origin, 1, corner);
    for (int i = 0; i < 2; i++) {
        const double *vector = box->vectors[(axis + 1 + i) % 3];
        add3(corner, vector, which >> i & 1, corner);
        view_vector(view, vector, inward[i]);
        normalize3(inward[i]);
        scale3(inward[i], which >> i & 1 ? -1 : 1, inward[i]);
    }
    view_from_world(view, corner, start);
    view_vector(view, box->vectors[axis], along);
    // Of the plane that holds the edge and the eye.
    cross3(along, view->orthographic ? (double[]){0, 0, 1} : start, normal);
    normalize3(normal);
    const double sides[2] = {dot3(normal, inward[0]), dot3(normal, inward[1])};
    const double outward = (sides[0] + sides[1] > 0 ? -1 : 1) / hypot(normal[0], normal[1]);
    AxisEdge edge = {.range = {corner[axis], corner[axis] + box->vectors[axis][axis]},
                     .outward = {normal[0] * outward, normal[1] * outward}};
    for (int end = 0; end < 2; end++) {
        double *point = edge.ends[end];
        add3(start, along, end, point);
        point[2] = view->orthographic ? 1 : point[2];
        for (int i = 0; i < 2; i++)
            point[i] = point[i] * view->focal + view->center[i] * point[2];
    }
    edge.shows = sides[0] * sides[1] > -1e-9 && isfinite(outward) && edge.range[0] != edge.range[1];
    return edge;
}

// Of those that show, the one that is lowest and farthest to the left.
static AxisEdge best_box_edge(const Canvas *canvas, const Cell *box, int axis) {
    AxisEdge chosen = {0};
    double best = -INFINITY;
    for (int which = 0; which < 4; which++) {
        AxisEdge edge = box_edge(&canvas->view, box, axis, which);
        const double low_and_left = edge.outward[1] - 0.6 * edge.outward[0];
        if (edge.shows && low_and_left > best &&
            clip_edge(&edge, canvas->frame->width, canvas->frame->height)) {
            chosen = edge;
            best = low_and_left;
        }
    }
    return chosen;
}

void plot_axes_describe(PlotAxes *axes, Scene *scene, const Frame *frame) {
    axes->shown = true;
    for (int axis = 0; axis < 3; axis++)
        axes->labels[axis] = text_show(view_axis_label(&scene->settings.view_settings, axis));
    if (!margins_exist(frame->margins) && !frame->setting.has_cell)
        axes->extent = scene_extent(scene).box;
}

// Where it is in points, at a fraction of its range.
static void edge_point(const AxisEdge *edge, double fraction, double pixel_ratio, double point[2]) {
    double mixed[3];
    scale3(edge->ends[0], 1 - fraction, mixed);
    add3(mixed, edge->ends[1], fraction, mixed);
    for (int i = 0; i < 2; i++)
        point[i] = mixed[i] / mixed[2] / pixel_ratio;
}

// Returns its length in points.
static double edge_ticks(const AxisEdge *edge, double pixel_ratio, Axis *axis) {
    double from[2], to[2];
    edge_point(edge, 0, pixel_ratio, from);
    edge_point(edge, 1, pixel_ratio, to);
    const double length = hypot(to[0] - from[0], to[1] - from[1]);
    const double depths = edge->ends[0][2] / edge->ends[1][2]; // ticks crowd at the far end
    axis_init(axis, edge->range, length * fmin(depths, 1 / depths),
              (double[]){edge->outward[1], edge->outward[0]}, TEXT);
    return length;
}

double plot_tick_step(const Frame *frame, int axis) {
    const AxisEdge edge = frame_edge(frame, axis);
    Axis ticks;
    edge_ticks(&edge, frame->margins.pixel_ratio, &ticks);
    return ticks.step;
}

// Smaller, if it would be longer than `room`.
static double label_size(const char *label, double room) {
    return LABEL_TEXT * CLAMP(room / canvas_text_width(LABEL_TEXT, label), 0.5, 1);
}

static double draw_frame(const PlotAxes *axes, Canvas *canvas) {
    const Margins *margins = &canvas->frame->margins;
    const double ratio = canvas->pixel_ratio, rule = canvas_rule_width(canvas);
    const double left = margins->left / ratio, right = canvas->width - margins->right / ratio;
    const double top = margins->top / ratio, bottom = canvas->height - margins->bottom / ratio;
    const uint32_t ink = canvas->theme.foreground;
    for (int far = 0; far < 2; far++) {
        canvas_fill(canvas, left - rule, far ? bottom : top - rule, right - left + 2 * rule, rule,
                    0, ink);
        canvas_fill(canvas, far ? right : left - rule, top, rule, bottom - top, 0, ink);
    }
    Axis along[2];
    for (int axis = 0; axis < 2; axis++) {
        const AxisEdge edge = frame_edge(canvas->frame, axis);
        edge_ticks(&edge, ratio, &along[axis]);
        for (int i = 0; i < along[axis].ticks.count; i++) {
            const Tick *tick = &along[axis].ticks.items[i];
            const double width = canvas_text_width(TEXT, tick->label.text);
            double at[2];
            edge_point(&edge, tick->fraction, ratio, at);
            // A tick at an end continues the frame.
            const double start = tick->fraction < 1e-6       ? -!axis * rule
                                 : tick->fraction > 1 - 1e-6 ? -axis * rule
                                                             : -rule / 2;
            if (axis)
                canvas_fill(canvas, left - rule - TICK, at[1] + start, TICK, rule, 0, ink);
            else
                canvas_fill(canvas, at[0] + start, bottom + rule, rule, TICK, 0, ink);
            canvas_text(canvas, axis ? left - TICK - GAP - 1 - width : at[0] - width / 2,
                        axis ? at[1] - TEXT / 2 : bottom + TICK + GAP + 1, TEXT, ink,
                        tick->label.text);
        }
    }
    const char *x_label = axes->labels[0].text, *y_label = axes->labels[1].text;
    const double offset_width = canvas_text_width(TEXT, along[0].offset.text);
    const double line = bottom + TICK + TEXT + 3 * GAP,
                 room = right - left - offset_width - 4 * GAP;
    canvas_text(canvas, right - offset_width, line + 1, TEXT, ink, along[0].offset.text);
    double size = label_size(x_label, room), length = canvas_text_width(size, x_label);
    canvas_text(canvas, fmin((left + right - length) / 2, left + room - length), line, size, ink,
                x_label);
    size = label_size(y_label, bottom - top);
    // The label keeps close to the numbers, as it does below.
    const double numbers = ticks_width(&along[1].ticks, TEXT);
    canvas_text_upward(canvas, left - TICK - 3 * GAP - fmin(numbers, WIDEST_NUMBER) - size,
                       (top + bottom + canvas_text_width(size, y_label)) / 2, size, ink, y_label);
    const char *offset = along[1].offset.text;
    return *offset ? (left + canvas_text(canvas, left, top - TEXT - GAP, TEXT, ink, offset)) * ratio
                   : 0;
}

// The texts that have been drawn round a box.
typedef struct Placed {
    struct Place {
        double center[2], half[2];
    } places[3 * (MAX_TICKS + 1)];
    int count;
} Placed;

// So that its nearest side or corner is `distance` from the edge.
static struct Place place_beside(const double at[2], const double outward[2], double distance,
                                 double size, const char *text) {
    struct Place place = {.half = {canvas_text_width(size, text) / 2, size / 2}};
    distance += fabs(outward[0]) * place.half[0] + fabs(outward[1]) * place.half[1];
    for (int i = 0; i < 2; i++)
        place.center[i] = at[i] + outward[i] * distance;
    return place;
}

// False, and nothing is drawn, if it would touch another text or leave the picture.
static bool draw_apart(Placed *placed, Canvas *canvas, struct Place place, const char *text) {
    const double left = place.center[0] - place.half[0], top = place.center[1] - place.half[1];
    bool clear = left >= 0 && top >= 0 && place.center[0] + place.half[0] <= canvas->width &&
                 place.center[1] + place.half[1] <= canvas->height;
    for (const struct Place *other = placed->places; other < placed->places + placed->count;
         other++)
        clear &= fabs(other->center[0] - place.center[0]) > other->half[0] + place.half[0] + GAP ||
                 fabs(other->center[1] - place.center[1]) > other->half[1] + place.half[1];
    if (!clear)
        return false;
    placed->places[placed->count++] = place;
    canvas_text(canvas, left, top, 2 * place.half[1], canvas->theme.foreground, text);
    return true;
}

// The label and the offset, beyond the numbers. False if those would mislead without it.
static bool draw_edge_label(Placed *placed, Canvas *canvas, const AxisEdge *edge, const Axis *axis,
                            const char *label) {
    char text[sizeof(SafeText) + sizeof axis->offset + 1];
    PRINT(text, "%s%s%s", label, *label && *axis->offset.text ? "  " : "", axis->offset.text);
    double numbers = ticks_width(&axis->ticks, TEXT), ends[2][2];
    for (int end = 0; end < 2; end++)
        edge_point(edge, end, canvas->pixel_ratio, ends[end]);
    const double *outward = edge->outward;
    struct Place place = place_beside(
        (double[]){(ends[0][0] + ends[1][0]) / 2, (ends[0][1] + ends[1][1]) / 2}, outward,
        TICK + 3 * GAP + fabs(outward[0]) * numbers + fabs(outward[1]) * TEXT, LABEL_TEXT, text);
    for (int i = 0; i < 2; i++)
        place.center[i] = fmin(fmax(place.center[i], place.half[i] + 1),
                               (i ? canvas->height : canvas->width) - place.half[i] - 1);
    return !*text || draw_apart(placed, canvas, place, text) || !*axis->offset.text;
}

static void draw_box_edges(const PlotAxes *axes, Canvas *canvas) {
    const RenderSettings *setting = &canvas->frame->setting;
    const Cell box = setting->has_cell ? setting->cell : cell_of_box(&axes->extent);
    const double rule = canvas_rule_width(canvas);
    Placed placed = {.count = 0};
    AxisEdge edges[3];
    Axis along[3];
    for (int axis = 0; axis < 3; axis++) {
        const AxisEdge *edge = &edges[axis];
        edges[axis] = best_box_edge(canvas, &box, axis);
        if (!edge->shows || edge_ticks(edge, canvas->pixel_ratio, &along[axis]) < SHORTEST_EDGE ||
            !draw_edge_label(&placed, canvas, edge, &along[axis], axes->labels[axis].text))
            along[axis].ticks.count = 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        const AxisEdge *edge = &edges[axis];
        const uint32_t ink = canvas->theme.quiet;
        double at[2], end[2];
        if (edge->shows && !setting->has_cell) { // no box is drawn for it to lie on
            edge_point(edge, 0, canvas->pixel_ratio, at);
            edge_point(edge, 1, canvas->pixel_ratio, end);
            canvas_taper(canvas, at, end, rule, rule, ink);
        }
        for (int i = 0; i < along[axis].ticks.count; i++) {
            const Tick *tick = &along[axis].ticks.items[i];
            edge_point(edge, tick->fraction, canvas->pixel_ratio, at);
            canvas_line(canvas, at[0], at[1], at[0] + edge->outward[0] * TICK,
                        at[1] + edge->outward[1] * TICK, rule, ink);
            draw_apart(&placed, canvas,
                       place_beside(at, edge->outward, TICK + GAP, TEXT, tick->label.text),
                       tick->label.text);
        }
    }
}

double plot_axes_draw(const PlotAxes *axes, const Canvas *picture) {
    const Frame *frame = picture->frame;
    Canvas canvas = *picture;
    if (axes->shown && margins_exist(frame->margins)) {
        canvas_init(&canvas, picture->image, frame, frame->margins.pixel_ratio);
        return draw_frame(axes, &canvas);
    }
    if (axes->shown && (frame->setting.has_cell || !box_empty(&axes->extent)))
        draw_box_edges(axes, &canvas);
    return 0;
}
