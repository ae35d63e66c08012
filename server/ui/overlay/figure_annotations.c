#include "server/ui/overlay/figure_annotations.h"

#include "base/color.h"
#include "server/ui/overlay/axes_and_grid.h"
#include "server/ui/overlay/axis_ticks.h"

// In points.
#define TITLE_TEXT 22.0
#define ARM 36.0
#define ARM_WIDTH 2.2
#define HEAD 10.0
#define HEAD_WIDTH 8.0
#define TRIPOD_RADIUS (ARM + FIGURE_TEXT + 2)
#define LONGEST_BAR 200.0
#define BAR_THICKNESS 4.0
#define SCALE_BAR_HEIGHT (FIGURE_TEXT + BAR_THICKNESS + 3 + 2 * PAD)

static SafeText shown_or_empty(const Text *text) {
    return text_show(text ? *text : text_of(""));
}

static void add_legend(Legends *legends, Scene *scene, const Viewport *viewport, Text id,
                       const char *area, DrawnCategories drawn[LIMIT_LEGENDS]) {
    Node *node = scene_find(scene, id);
    if (!node || look_hides(viewport->look, id) || legends->count == LIMIT_LEGENDS)
        return;
    const bool personal = viewport->overlay >= OVERLAY_LEVEL_TOOLTIP;
    legends_add(legends, look_object(viewport->look, node_object(node)), area,
                personal ? look_changes(viewport->look, &id).where : NULL, &drawn[legends->count]);
}

void figure_describe(Figure *figure, Scene *scene, const Viewport *viewport, const Frame *frame,
                     DrawnCategories drawn[LIMIT_LEGENDS]) {
    const ViewSettings *view_settings = &scene->settings.view_settings;
    *figure = (Figure){.title = shown_or_empty(view_settings->title),
                       .step_label = shown_or_empty(scene->settings.step_label),
                       .unit = shown_or_empty(view_settings->scale_bar),
                       .axes = view_settings->axes,
                       .tripod = view_settings->tripod};
    char area[sizeof figure->unit + 4] = "(Δx Δy)";
    if (!frame->camera.stretch)
        snprintf(area, sizeof area, "%s²", *figure->unit.text ? figure->unit.text : "unit");
    const StringTable *explained = view_settings->legend;
    for (size_t i = 0; explained && i < explained->count; i++)
        add_legend(&figure->legends, scene, viewport, texts_at(explained, i), area, drawn);
    for (size_t i = 0; viewport->look && i < viewport->look->entries.count; i++) {
        const ObjectLook *changes = &viewport->look->entries.items[i]->changes;
        if (changes->color_by && (!explained || texts_find(explained, *changes->id) == NO_TEXT))
            add_legend(&figure->legends, scene, viewport, *changes->id, area, drawn);
    }
}

// The axes' colours are made for a dark background.
static uint32_t axis_color(const Canvas *canvas, int axis) {
    bool on_dark = color_is_light(canvas->theme.foreground);
    return color_product(AXIS_COLORS[axis], on_dark ? COLOR_WHITE : 0xffc8c8c8);
}

static int axis_count(const Frame *frame) {
    return frame->camera.has_rect ? 2 : 3;
}

// Says how long an axis is, at its tip.
static void draw_axis_length(Canvas *canvas, int axis) {
    const Frame plot = frame_plot(canvas->frame);
    const View *view = &canvas->view;
    double length = guides_axis_length(canvas->frame, axis), tip[3] = {0};
    tip[axis] = length;
    view_from_world(view, tip, tip);
    double zoom = view->focal / (view->orthographic ? 1 : tip[2]);
    double x = tip[0] * zoom, y = tip[1] * zoom;
    bool end_on = fabs(view->axes[2][axis]) > 0.99; // its label would cover the others' roots
    if (end_on || !(zoom > 0 && 2 * fabs(x) < plot.width && 2 * fabs(y) < plot.height))
        return;
    char text[sizeof(NumberLabel) + 8];
    PRINT(text, "%c = %s", 'x' + axis, number_label(length).text);
    canvas_badge(canvas, (x + view->center[0]) / canvas->pixel_ratio + 2,
                 (y + view->center[1]) / canvas->pixel_ratio - TEXT - PAD - 2, TEXT,
                 axis_color(canvas, axis), text);
}

static void draw_tripod_axis(Canvas *canvas, const double root[2], int axis) {
    const double direction[] = {canvas->view.axes[0][axis], canvas->view.axes[1][axis]};
    uint32_t foreground = axis_color(canvas, axis);
    double seen = hypot(direction[0], direction[1]);
    // Seen from its end it is a dot, whose name goes below and to the left.
    double outward[2] = {-0.7, 0.7}, tip[2], neck[2];
    for (int i = 0; i < 2; i++) {
        tip[i] = root[i] + direction[i] * ARM;
        neck[i] = root[i] + direction[i] * (ARM - HEAD);
        outward[i] = seen > 0.1 ? direction[i] / seen : outward[i];
    }
    canvas_taper(canvas, root, neck, ARM_WIDTH, ARM_WIDTH, foreground);
    canvas_taper(canvas, neck, tip, HEAD_WIDTH, 0, foreground);
    if (seen * HEAD < HEAD_WIDTH / 2)
        canvas_fill(canvas, neck[0] - HEAD_WIDTH / 2, neck[1] - HEAD_WIDTH / 2, HEAD_WIDTH,
                    HEAD_WIDTH, HEAD_WIDTH / 2, foreground);
    char name[] = {(char)('x' + axis), '\0'};
    double away = FIGURE_TEXT * (seen > 0.3 ? 0.55 : 0.8);
    canvas_text(canvas, tip[0] + outward[0] * away - canvas_text_width(FIGURE_TEXT, name) / 2,
                tip[1] + outward[1] * away - FIGURE_TEXT * 0.58, FIGURE_TEXT, foreground, name);
}

static void draw_tripod(Canvas *canvas, double floor) {
    double root[2] = {canvas->frame->margins.left / canvas->pixel_ratio + MARGIN / 2 +
                          TRIPOD_RADIUS,
                      floor + MARGIN / 2 - TRIPOD_RADIUS};
    canvas_fill(canvas, root[0] - TRIPOD_RADIUS, root[1] - TRIPOD_RADIUS, 2 * TRIPOD_RADIUS,
                2 * TRIPOD_RADIUS, TRIPOD_RADIUS, canvas->theme.panel);
    const double *depths = canvas->view.axes[2];
    bool drawn[3] = {false};
    for (int i = 0; i < axis_count(canvas->frame); i++) {
        int farthest = -1;
        for (int axis = 0; axis < axis_count(canvas->frame); axis++)
            if (!drawn[axis] && (farthest < 0 || depths[axis] > depths[farthest]))
                farthest = axis;
        draw_tripod_axis(canvas, root, farthest);
        drawn[farthest] = true;
    }
}

static void draw_scale_bar(const Figure *figure, Canvas *canvas, double right, double floor) {
    const View *view = &canvas->view;
    double target[3] = {0, 0, 1}; // the bar holds at its depth
    if (!view->orthographic)
        view_from_world(view, canvas->frame->camera.target, target);
    double point_length = view->unit * target[2] / view->focal * canvas->pixel_ratio;
    double length = round_length(fmin(canvas->width / 4, LONGEST_BAR) * point_length);
    double bar = length / point_length;
    if (!(bar > 0 && bar < canvas->width))
        return;
    char label[sizeof(NumberLabel) + sizeof(SafeText)];
    snprintf(label, sizeof label, "%s %s", number_label(length).text, figure->unit.text);
    double label_width = canvas_text_width(FIGURE_TEXT, label), width = fmax(bar, label_width);
    double middle = right - PAD - width / 2, top = floor - SCALE_BAR_HEIGHT;
    double level = floor - PAD - BAR_THICKNESS / 2;
    canvas_fill(canvas, middle - width / 2 - PAD, top, width + 2 * PAD, SCALE_BAR_HEIGHT, 5,
                canvas->theme.panel);
    canvas_text(canvas, middle - label_width / 2, top + PAD, FIGURE_TEXT, canvas->theme.foreground,
                label);
    // A line, as its ends then keep their fractions of a pixel.
    double left = round((middle - bar / 2) * canvas->pixel_ratio) / canvas->pixel_ratio;
    canvas_line(canvas, left, level, left + bar, level, BAR_THICKNESS, canvas->theme.foreground);
}

// In the right margin, at the largest size that fits. Drawing on no pixels measures it.
static void draw_legend_beside(Figure *figure, const Charts *charts, const Canvas *picture) {
    const Margins *margins = &picture->frame->margins;
    const Image *image = picture->image;
    Canvas canvas = *picture;
    Image nothing = {.fields = image->fields};
    canvas.image = &nothing;
    const double bottom =
        charts->count ? (charts->y - PAD) * charts->pixel_ratio : image->height - margins->bottom;
    for (int tries = 0; tries < 16; tries++) {
        const double ratio = canvas.pixel_ratio = margins->pixel_ratio * pow(0.9, tries);
        const double floor = bottom / ratio;
        canvas.width = image->width / ratio;
        const double spare =
            margins->right / ratio - MARGIN - PAD - legends_draw(&figure->legends, &canvas, floor);
        if (spare >= 0 || tries == 15) {
            canvas.image = picture->image;
            legends_draw(&figure->legends, &canvas, floor);
            return;
        }
    }
}

double figure_draw(Figure *figure, const Charts *charts, Canvas *picture, double bottom) {
    const Margins margins = picture->frame->margins;
    Canvas plot = *picture, *canvas = &plot;
    plot.width -= margins.right / plot.pixel_ratio;
    double floor = plot.height - fmax(bottom, margins.bottom / plot.pixel_ratio) - MARGIN;
    for (int axis = 0; figure->axes && axis < axis_count(canvas->frame); axis++)
        draw_axis_length(canvas, axis);
    if (figure->tripod)
        draw_tripod(canvas, floor);
    charts_draw(charts, picture);
    // Charts over the picture have the scale bar to their left, and the legend above them.
    const bool covers = charts->count && !charts->in_margin;
    if (*figure->unit.text)
        draw_scale_bar(figure, canvas, covers ? charts->x : canvas->width - MARGIN, floor);
    if (covers)
        floor = charts->y - PAD;
    else if (*figure->unit.text)
        floor -= SCALE_BAR_HEIGHT + PAD;
    if (!margins_exist(margins))
        return legends_draw(&figure->legends, canvas, floor);
    draw_legend_beside(figure, charts, picture);
    return figure->legends.count || charts->count ? picture->width - canvas->width : 0;
}

void figure_draw_heading(const Figure *figure, Canvas *canvas, double taken) {
    double width = canvas->width - 2 * MARGIN - taken;
    uint32_t foreground = canvas->theme.foreground;
    double y =
        canvas_paragraph(canvas, MARGIN, width, TITLE_TEXT, foreground, figure->title.text, " ");
    canvas_paragraph(canvas, y, width, FIGURE_TEXT, foreground, figure->step_label.text, " ");
}
