#include "server/ui/overlay/charts.h"

#include "base/color.h"
#include "server/ui/overlay/axis_ticks.h"
#include "server/ui/overlay/curve.h"

#include <float.h>

// In points.
#define LABEL_TEXT 13.0
#define OFFSET_TEXT 11.0
#define TALLEST_ROW 104.0
#define SHORTEST_ROW 68.0
#define HEADING 24.0 // above each plot
#define FOOT 37.0    // below the last
#define LEFT_MARGIN 52.0
#define RIGHT_MARGIN 20.0
#define INSET 5.0 // between a plot's frame and its values' range
#define TICK 3.5
#define DOT_RADIUS 3.5
#define SNAP 4.0
#define LEGEND_ROOM 160.0 // for the shortest colour bar

#define DARK_CURVE 0xffb4701fU
#define LIGHT_CURVE 0xfff0b868U
#define MARK 0xff1a7ff5U

static bool same_sample(Sample a, Sample b) {
    return a.step == b.step && (a.value == b.value || (isnan(a.value) && isnan(b.value)));
}

// A recording's later values are known. They are of another curve if it has been replaced since.
static const Series *whole_series(const Series *own, const Series *recorded) {
    return recorded && (!own || same_sample(own->items[0], recorded->items[0])) ? recorded : own;
}

// A series that is not given at every step keeps its last value.
static double value_at(const Series *series, double step) {
    const size_t place = series ? series_search(series, step) : 0;
    if (!series || (place < series->count && series->items[place].step != step))
        return NAN;
    return series->items[MIN(place, series->count - 1)].value;
}

static void lay_out(Charts *charts, int wanted, bool below_legend, const ChartOptions *options) {
    const Viewport *viewport = options->viewport;
    const Margins margins = options->margins;
    const bool framed = charts->in_margin = margins_exist(margins);
    const double ratio = charts->pixel_ratio =
        framed ? margins.pixel_ratio : viewport_pixel_ratio(viewport);
    // Beside a plot, the lowest chart ends where that does.
    const double top = framed ? margins.top / ratio - HEADING : MARGIN;
    const double bottom = viewport->height / ratio - (framed ? margins.bottom / ratio - FOOT
                                                             : viewport->controls_height + MARGIN);
    const double whole = bottom - top - FOOT;
    const double room = !below_legend ? whole : framed ? whole * 0.6 : whole - LEGEND_ROOM;
    charts->count = (int)CLAMP(room / SHORTEST_ROW, 1, MIN(wanted, MAX_CHARTS));
    charts->hidden = wanted - charts->count;
    charts->width =
        framed ? margins.right / ratio - CHARTS_GAP : charts_width(viewport->width / ratio);
    charts->row_height =
        fmax(framed ? fmin(room / charts->count, charts->width * 0.7)
                    : floor(fmin(fmin(whole * 0.62, room) / charts->count, TALLEST_ROW)),
             SHORTEST_ROW);
    charts->height = charts->row_height * charts->count + FOOT;
    charts->x = round(viewport->width / ratio - charts->width - (framed ? 0 : MARGIN));
    charts->y = bottom - charts->height;
}

void charts_init(Charts *charts, const ViewSettings *view_settings, const ChartOptions *options) {
    const StringTable *names = view_settings->plot;
    *charts = (Charts){.step = options->step};
    if (!names || !names->count)
        return;
    lay_out(charts, (int)names->count, view_settings->legend, options);
    double first = options->timeline_steps > 0 ? 0 : INFINITY;
    double last = fmax(options->timeline_steps - 1, options->step);
    for (int i = 0; i < charts->count; i++) {
        const Text name = texts_at(names, (size_t)i);
        const Series *own = series_find(options->series, name);
        const Series *series = whole_series(own, series_find(options->recorded, name));
        charts->items[i] =
            (Chart){text_show(name), mem_retain(series), value_at(own, charts->step)};
        first = series ? fmin(first, series->items[0].step) : first;
        last = series ? fmax(last, series->items[series->count - 1].step) : last;
    }
    charts->steps[0] = fmin(first, fmax(options->step, 0));
    charts->steps[1] = fmax(last, charts->steps[0] + 1);
}

void charts_finish(Charts *charts) {
    for (int i = 0; i < charts->count; i++)
        mem_release(charts->items[i].series);
}

// False if there are no values. Equal ones get a range about them.
static bool find_range(const Series *series, double range[2]) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; series && i < series->count; i++) {
        const double value = series->items[i].value;
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    const double size = fmax(fabs(low), fabs(high));
    const double spread = high - low > fmax(size * 1e-13, 1e-300) ? 0
                          : size > 1e-290                         ? size / 20
                                                                  : 1;
    range[0] = low > high ? 0 : fmax(low - spread, -DBL_MAX);
    range[1] = low > high ? 1 : fmin(high + spread, DBL_MAX);
    return low <= high;
}

static Axis values_axis(const CurveArea *area) {
    Axis axis;
    axis_init(&axis, area->values, area->height * 0.7, (double[]){0, 1}, LABEL_TEXT);
    if (axis.ticks.count < 2) // one gives no scale, so they may come as close as their digits allow
        axis_init(&axis, area->values, area->height, (double[]){0, 1}, LABEL_TEXT * 0.7);
    return axis;
}

static CurveArea area_of(const Charts *charts, int index) {
    CurveArea area = {.x = charts->x + LEFT_MARGIN,
                      .y = charts->y + index * charts->row_height + HEADING + INSET,
                      .width = charts->width - LEFT_MARGIN - RIGHT_MARGIN,
                      .height = charts->row_height - HEADING - 2 * INSET,
                      .steps = {charts->steps[0], charts->steps[1]}};
    area.has_values = find_range(charts->items[index].series, area.values);
    if (*values_axis(&area).offset.text) { // it gets a line of its own
        area.y += OFFSET_TEXT;
        area.height -= OFFSET_TEXT;
    }
    // One tick gives no scale, so the range widens to those on either side.
    for (int tries = 0; tries < 3; tries++) {
        const Axis axis = values_axis(&area);
        const double low = floor(area.values[0] / axis.step) * axis.step;
        const double high = ceil(area.values[1] / axis.step) * axis.step;
        if (axis.ticks.count >= 2 || !isfinite(high - low))
            break;
        area.values[0] = low;
        area.values[1] = high;
    }
    return area;
}

double charts_step_at(const Charts *charts, double x, double y) {
    const int index = (int)CLAMP((y - charts->y) / charts->row_height, 0, charts->count - 1);
    const Series *series = charts->items[index].series;
    const CurveArea area = area_of(charts, index);
    const double fraction = CLAMP((x - area.x) / area.width, 0, 1);
    double step = round(area.steps[0] + fraction * (area.steps[1] - area.steps[0]));
    double nearest = SNAP;
    for (size_t i = 0; series && i < series->count; i++) {
        const Sample sample = series->items[i];
        const double far = hypot(curve_x(&area, sample.step) - x, curve_y(&area, sample.value) - y);
        if (far < nearest) {
            nearest = far;
            step = sample.step;
        }
    }
    return step;
}

// Steps are whole, so a short run gets fewer ticks than there is room for.
static void step_axis_init(Axis *axis, const CurveArea *area) {
    double length = area->width;
    do
        axis_init(axis, area->steps, length *= 0.8, (double[]){1, 0}, LABEL_TEXT);
    while (axis->step < 1 && length > 1);
}

static void draw_frame(Canvas *canvas, const CurveArea *area, const Axis *steps, bool labelled) {
    const double rule = canvas_rule_width(canvas), top = area->y - INSET;
    const double foot = area->y + area->height + INSET;
    const uint32_t color = canvas->theme.quiet;
    canvas_fill(canvas, area->x - rule, top, rule, foot - top, 0, color);
    canvas_fill(canvas, area->x - rule, foot, area->width + 2 * rule, rule, 0, color);
    for (int i = 0; i < steps->ticks.count; i++) {
        const Tick *tick = &steps->ticks.items[i];
        const double x = area->x - rule + (area->width + rule) * tick->fraction;
        canvas_fill(canvas, x, foot + rule, rule, TICK, 0, color);
        if (labelled)
            canvas_text(canvas, x - canvas_text_width(LABEL_TEXT, tick->label.text) / 2,
                        foot + TICK + 2, LABEL_TEXT, canvas->theme.foreground, tick->label.text);
    }
}

// Returns the factor and the offset that the labels leave out.
static NumberLabel draw_values_axis(Canvas *canvas, const CurveArea *area) {
    const double rule = canvas_rule_width(canvas);
    const Axis axis = values_axis(area);
    for (int i = 0; i < axis.ticks.count; i++) {
        const Tick *tick = &axis.ticks.items[i];
        const double y = area->y + area->height * (1 - tick->fraction) - rule / 2;
        canvas_fill(canvas, area->x - rule - TICK, y, TICK, rule, 0, canvas->theme.quiet);
        canvas_fill(canvas, area->x, y, area->width, rule, 0, canvas->theme.quiet & 0x30ffffff);
        canvas_text(canvas, area->x - TICK - 4 - canvas_text_width(LABEL_TEXT, tick->label.text),
                    y - LABEL_TEXT / 2 + 0.5, LABEL_TEXT, canvas->theme.foreground,
                    tick->label.text);
    }
    return axis.offset;
}

// The value on show, and the name in the room that it leaves.
static void draw_heading(Canvas *canvas, const Chart *chart, const CurveArea *area, double top) {
    const double middle = top + HEADING - 10, left = area->x - LEFT_MARGIN + PAD;
    double right = area->x + area->width;
    if (!isnan(chart->value))
        right -= PAD + canvas_text_within(canvas, right, middle, 1, area->width, LABEL_TEXT, MARK,
                                          number_label(chart->value).text);
    // A long name starts above the labels.
    const double x = CLAMP(right - canvas_text_width(TEXT, chart->name.text), left, area->x);
    canvas_text_within(canvas, x, middle, 0, right - x + 0.5, TEXT, canvas->theme.foreground,
                       chart->name.text);
}

static void draw_chart(Canvas *canvas, const Chart *chart, const CurveArea *area, double top,
                       double step) {
    NumberLabel offset = {{0}};
    if (area->has_values)
        offset = draw_values_axis(canvas, area);
    draw_heading(canvas, chart, area, top);
    const double rule = canvas_rule_width(canvas), x = curve_x(area, step);
    if (step >= 0)
        canvas_fill(canvas, x - rule / 2, area->y - INSET, rule, area->height + 2 * INSET, 0, MARK);
    if (area->has_values)
        curve_draw(canvas, area, chart->series,
                   color_is_light(canvas->theme.foreground) ? LIGHT_CURVE : DARK_CURVE);
    canvas_text(canvas, area->x, top + HEADING - 2, OFFSET_TEXT, canvas->theme.quiet, offset.text);
    const double y = curve_y(area, chart->value);
    if (fabs(y - area->y - area->height / 2) <= area->height / 2 + 1)
        canvas_fill(canvas, x - DOT_RADIUS, y - DOT_RADIUS, 2 * DOT_RADIUS, 2 * DOT_RADIUS,
                    DOT_RADIUS, MARK);
}

void charts_draw(const Charts *charts, const Canvas *picture) {
    if (charts->count < 1)
        return;
    Canvas own, *canvas = &own;
    canvas_init(canvas, picture->image, picture->frame, charts->pixel_ratio);
    if (!charts->in_margin)
        canvas_fill(canvas, charts->x, charts->y, charts->width, charts->height, 5,
                    canvas->theme.panel);
    Axis steps;
    CurveArea area;
    for (int i = 0; i < charts->count; i++) {
        area = area_of(charts, i);
        if (!i)
            step_axis_init(&steps, &area);
        draw_frame(canvas, &area, &steps, i == charts->count - 1);
        draw_chart(canvas, &charts->items[i], &area, charts->y + i * charts->row_height,
                   charts->step);
    }
    const double y = charts->y + charts->height - LABEL_TEXT - 4;
    char label[sizeof steps.offset + 16];
    snprintf(label, sizeof label, "step%s%s", *steps.offset.text ? "  " : "", steps.offset.text);
    canvas_text(canvas, area.x + (area.width - canvas_text_width(LABEL_TEXT, label)) / 2, y,
                LABEL_TEXT, canvas->theme.foreground, label);
    snprintf(label, sizeof label, "and %d more", charts->hidden);
    if (charts->hidden)
        canvas_text(canvas, charts->x + PAD, y, LABEL_TEXT, canvas->theme.quiet, label);
}
