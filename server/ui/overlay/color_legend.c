#include "server/ui/overlay/color_legend.h"

#include "base/color.h"
#include "base/dynamic_array.h"
#include "renderer/model/color_scale.h"
#include "server/ui/overlay/axis_ticks.h"

#include <math.h>
#include <stdio.h>

// In points.
#define BAR_WIDTH 14.0
#define BAR_HEIGHT 180.0
#define SHORTEST_BAR 110.0
#define TICK 4.0
#define ROW 21.0
#define LABEL_X (BAR_WIDTH + TICK + 4)

// Of "flow.csv: speed", only the quantity.
static Text quantity_of(Text id) {
    for (size_t i = id.size; i > 2; i--)
        if (!memcmp(id.data + i - 3, ": ", 2))
            return (Text){id.data + i - 1, id.size - i + 1};
    return id;
}

static void describe_categories(Legend *legend, const ColorScale *coloring) {
    legend->categories = coloring->categories->count;
    for (size_t i = 0; i < MIN(legend->categories, MAX_SWATCHES); i++)
        legend->swatches[i] = (Swatch){coloring->colors[i % coloring->color_count],
                                       text_show(texts_at(coloring->categories, i))};
}

static void describe_units(Legend *legend, const Sprites *sprites, const char *unit) {
    if (sprites_have_values(sprites))
        snprintf(legend->units, sizeof legend->units, "weighted mean");
    else
        snprintf(legend->units, sizeof legend->units, "%s / %s²",
                 sprites_has(sprites, COLUMN_WEIGHT) || sprites->style.weight != 1 ? "weight"
                                                                                   : "count",
                 *unit ? unit : "unit");
}

void legend_describe(Legend *legend, const Sprites *sprites, const char *unit) {
    bool density = sprites->style.blend == BLEND_DENSITY;
    if (!density && !sprites_have_values(sprites))
        return;
    ColorScale coloring = sprites_color_scale(sprites);
    legend->title = text_show(coloring.name ? *coloring.name : quantity_of(*sprites->id));
    legend->log = coloring.log;
    memcpy(legend->range, coloring.range, sizeof legend->range);
    for (int i = 0; i < LEGEND_COLORS; i++)
        legend->colors[i] =
            colormap_color(coloring.colors, coloring.color_count, (double)i / (LEGEND_COLORS - 1));
    legend->follows_field = density && !sprites->style.has_range;
    legend->serial = sprites->serial;
    if (density)
        describe_units(legend, sprites, unit);
    else if (coloring.categories)
        describe_categories(legend, &coloring);
}

static double heading_height(const Legend *legend) {
    return ROW + (*legend->units ? LINE : 0);
}

// Draws the panel and the heading for a body of this size. Returns the left edge of both.
static double draw_heading(const Legend *legend, Canvas *canvas, double width, double height) {
    width = fmax(width, canvas_text_width(FIGURE_TEXT, legend->title.text));
    width = fmax(width, canvas_text_width(TEXT, legend->units));
    double x = canvas->width - MARGIN - PAD - width;
    canvas_fill(canvas, x - PAD, MARGIN, width + 2 * PAD, heading_height(legend) + height + 2 * PAD,
                5, canvas->theme.panel);
    canvas_text(canvas, x, MARGIN + PAD, FIGURE_TEXT, canvas->theme.foreground, legend->title.text);
    canvas_text(canvas, x, MARGIN + PAD + ROW - 2, TEXT, canvas->theme.quiet, legend->units);
    return x;
}

// About a point, in whole pixels, so that all the rules are alike.
static double rule_width(const Canvas *canvas) {
    return fmax(round(canvas->pixel_ratio), 1) / canvas->pixel_ratio;
}

static void draw_ramp(const Legend *legend, Canvas *canvas, double x, double y, double height) {
    double pixel = 1 / canvas->pixel_ratio, first = round(y / pixel);
    int rows = (int)(round((y + height) / pixel) - first);
    for (int i = 0; i < rows; i++) {
        uint32_t color = colormap_color(legend->colors, LEGEND_COLORS, 1 - i / fmax(rows - 1, 1));
        canvas_fill(canvas, x, (first + i) * pixel, BAR_WIDTH, pixel, 0, color);
    }
    uint32_t frame = canvas->theme.quiet; // an end of the ramp may have the background's colour
    double rule = rule_width(canvas);
    canvas_fill(canvas, x - rule, y - rule, BAR_WIDTH + 2 * rule, rule, 0, frame);
    canvas_fill(canvas, x - rule, y + height, BAR_WIDTH + 2 * rule, rule, 0, frame);
    canvas_fill(canvas, x - rule, y, rule, height, 0, frame);
    canvas_fill(canvas, x + BAR_WIDTH, y, rule, height, 0, frame);
}

static double draw_bar(const Legend *legend, Canvas *canvas, double top, double room) {
    const FieldRange *field = fields_range(&canvas->image->fields, legend->serial);
    Ticks ticks = {.count = 0};
    if (field || !legend->follows_field) // a field that is out of view has no range
        ticks_init(&ticks, field ? field->range : legend->range, legend->log);
    double width = 0, height = round(CLAMP(room - FIGURE_TEXT, SHORTEST_BAR, BAR_HEIGHT));
    for (int i = 0; i < ticks.count; i++)
        width = fmax(width, canvas_text_width(FIGURE_TEXT, ticks.items[i].label.text));
    double x = round(draw_heading(legend, canvas, LABEL_X + width, height + FIGURE_TEXT)) + 1;
    double y = top + FIGURE_TEXT / 2, rule = rule_width(canvas);
    draw_ramp(legend, canvas, x, y, height);
    for (int i = 0; i < ticks.count; i++) {
        const Tick *tick = &ticks.items[i];
        double level = y - rule + (height + rule) * (1 - tick->fraction);
        double length = *tick->label.text ? TICK : TICK / 2;
        canvas_fill(canvas, x + BAR_WIDTH, level, rule + length, rule, 0, canvas->theme.quiet);
        canvas_text(canvas, x + LABEL_X, level - FIGURE_TEXT / 2 + 0.5, FIGURE_TEXT,
                    canvas->theme.foreground, tick->label.text);
    }
    return x;
}

static double draw_swatches(const Legend *legend, Canvas *canvas, double top, double room) {
    size_t rows = (size_t)CLAMP(room / ROW, 2, MAX_SWATCHES);
    size_t shown = legend->categories <= rows ? legend->categories : rows - 1;
    char rest[40] = "";
    if (shown < legend->categories)
        snprintf(rest, sizeof rest, "and %zu more", legend->categories - shown);
    double width = canvas_text_width(TEXT, rest);
    for (size_t i = 0; i < shown; i++)
        width =
            fmax(width, LABEL_X + canvas_text_width(FIGURE_TEXT, legend->swatches[i].name.text));
    double height = ROW * (double)MIN(legend->categories, rows);
    double x = round(draw_heading(legend, canvas, width, height)) + 1, y = top + 3;
    for (size_t i = 0; i < shown; i++, y += ROW) {
        const Swatch *swatch = &legend->swatches[i];
        canvas_fill(canvas, x - 1, y, BAR_WIDTH + 2, BAR_WIDTH + 2, 4, canvas->theme.quiet);
        canvas_fill(canvas, x, y + 1, BAR_WIDTH, BAR_WIDTH, 3, swatch->color | COLOR_ALPHA);
        canvas_text(canvas, x + LABEL_X, y, FIGURE_TEXT, canvas->theme.foreground,
                    swatch->name.text);
    }
    canvas_text(canvas, x, y, TEXT, canvas->theme.quiet, rest);
    return x;
}

double legend_draw(const Legend *legend, Canvas *canvas, double bottom) {
    if (!*legend->title.text)
        return 0;
    double top = MARGIN + PAD + heading_height(legend), room = bottom - PAD - top;
    double left = (legend->categories ? draw_swatches : draw_bar)(legend, canvas, top, room);
    return canvas->width - MARGIN - left + 2 * PAD;
}
