#include "server/ui/overlay/color_legend.h"

#include "base/color.h"
#include "base/dynamic_array.h"
#include "renderer/model/value_texture.h"
#include "server/scene/where_builder.h"
#include "server/ui/overlay/axis_ticks.h"

#include <math.h>
#include <stdlib.h>

// In points.
#define BAR_WIDTH 14.0
#define BAR_HEIGHT 180.0
#define SHORTEST_BAR 110.0
#define TICK 4.0
#define ROW 21.0
#define EXTREME_HEIGHT 9.0
#define COLUMN_GAP 12.0
#define LABEL_X (BAR_WIDTH + TICK + 4)

// Of "flow.csv: speed", only the quantity.
static Text quantity_of(Text id) {
    for (size_t i = id.size; i > 2; i--)
        if (!memcmp(id.data + i - 3, ": ", 2))
            return (Text){id.data + i - 1, id.size - i + 1};
    return id;
}

static int compare_swatches(const void *left, const void *right) {
    const Swatch *a = left, *b = right;
    return !*a->name.text != !*b->name.text ? !*a->name.text - !*b->name.text
                                            : (a->code > b->code) - (a->code < b->code);
}

static void add_swatch(Legend *legend, const ColorScale *coloring, uint32_t code, bool hidden) {
    legend->swatches[legend->categories++] =
        (Swatch){.color = coloring->colors[code % coloring->color_count],
                 .code = code,
                 .name = text_show(texts_at(coloring->categories, code)),
                 .hidden = hidden};
}

// A missing label's swatch comes last.
static void describe_categories(Legend *legend, const ColorScale *coloring, const Where *own_tests,
                                const DrawnCategories *drawn) {
    legend->column = mem_retain(coloring->name);
    legend->texts = mem_retain(coloring->categories);
    for (size_t i = 0; i < MIN(drawn->count, MAX_SWATCHES); i++)
        add_swatch(legend, coloring, drawn->codes[i], false);
    for (uint32_t code = 0;
         own_tests && code < legend->texts->count && legend->categories < MAX_SWATCHES; code++)
        if (where_excludes(own_tests, *legend->column, texts_at(legend->texts, code)))
            add_swatch(legend, coloring, code, true);
    qsort(legend->swatches, legend->categories, sizeof *legend->swatches, compare_swatches);
    if (legend->categories && !*legend->swatches[legend->categories - 1].name.text)
        legend->swatches[legend->categories - 1].name = text_show(text_of("(missing)"));
    legend->categories = MAX(legend->categories, drawn->count);
}

static ColorScale texture_color_scale(Object object) {
    const Style *style = &object.sprites->style;
    ColorScale coloring = {.log = style->norm == NORM_LOG};
    coloring.colors = style_colormap(style, &coloring.color_count);
    texture_value_range(object.texture, style, coloring.range);
    return coloring;
}

ColorScale legend_color_scale(Object object) {
    const Sprites *sprites = object.sprites;
    if (object_shows_values(object))
        return texture_color_scale(object);
    if (sprites_have_element_values(sprites) && !sprites_show_row_values(sprites) &&
        sprites->style.blend != BLEND_DENSITY)
        return sprites_number_scale(sprites);
    if (sprites->style.blend == BLEND_DENSITY || sprites_have_values(sprites))
        return sprites_color_scale(sprites);
    return (ColorScale){0};
}

void legends_add(Legends *legends, Object object, const char *area, const Where *own_tests,
                 DrawnCategories *drawn) {
    const Sprites *sprites = object.sprites;
    const bool density = sprites->style.blend == BLEND_DENSITY;
    const ColorScale coloring = legend_color_scale(object);
    if (!coloring.colors)
        return;
    Legend *legend = &legends->items[legends->count++];
    legend->title = text_show(coloring.name ? *coloring.name : quantity_of(*sprites->id));
    legend->log = coloring.log;
    legend->dates =
        coloring.name && sprites_data_column(sprites, sprites_value_column(sprites))->times;
    memcpy(legend->range, coloring.range, sizeof legend->range);
    for (int i = 0; i < LEGEND_COLORS; i++)
        legend->colors[i] =
            colormap_color(coloring.colors, coloring.color_count, (double)i / (LEGEND_COLORS - 1));
    if (sprites->style.colors) {
        memcpy(legend->extremes, sprites->style.colors->extremes, sizeof legend->extremes);
        legend->given_extremes = sprites->style.colors->given_extremes;
    }
    legend->follows_field = density && !sprites->style.has_range;
    legend->serial = sprites->serial;
    if (coloring.categories) {
        drawn_categories_update(drawn, sprites);
        legend->id = mem_retain(sprites->id);
        describe_categories(legend, &coloring, own_tests, drawn);
    } else if (density && sprites_have_values(sprites)) {
        PRINT(legend->units, "weighted mean");
    } else if (density) {
        const bool weighted = sprites_has(sprites, COLUMN_WEIGHT) || sprites->style.weight != 1;
        PRINT(legend->units, "%s / %s", weighted ? "weight" : "count", area);
    }
}

void legends_finish(Legends *legends) {
    for (const Legend *legend = legends->items; legend < legends->items + legends->count;
         legend++) {
        mem_release(legend->id);
        mem_release(legend->column);
        mem_release(legend->texts);
    }
}

const Swatch *legends_swatch_at(const Legends *legends, double x, double y, const Legend **legend) {
    for (*legend = legends->items; *legend < legends->items + legends->count; ++*legend)
        for (size_t i = 0; i < MIN((*legend)->categories, MAX_SWATCHES); i++) {
            const float *place = (*legend)->swatches[i].place;
            if (x >= place[0] && y >= place[1] && x < place[2] && y < place[3])
                return &(*legend)->swatches[i];
        }
    return NULL;
}

static double heading_height(const Legend *legend) {
    return ROW + (*legend->units ? LINE : 0);
}

// The room for one legend's panel, which hangs from the top right. Drawing leaves what it took.
typedef struct Place {
    double left, top, right, bottom;
} Place;

static double body_top(const Legend *legend, const Place *place) {
    return place->top + PAD + heading_height(legend);
}

// Draws the panel and the heading for a body of this size. Returns the left edge of both.
static double draw_heading(const Legend *legend, Canvas *canvas, Place *place, double width,
                           double height) {
    width = fmax(width, canvas_text_width(FIGURE_TEXT, legend->title.text));
    width = fmax(width, canvas_text_width(TEXT, legend->units));
    double x = place->right - PAD - width;
    place->left = x - PAD;
    place->bottom = body_top(legend, place) + height + PAD;
    canvas_fill(canvas, place->left, place->top, width + 2 * PAD, place->bottom - place->top, 5,
                canvas->theme.panel);
    canvas_text(canvas, x, place->top + PAD, FIGURE_TEXT, canvas->theme.foreground,
                legend->title.text);
    canvas_text(canvas, x, place->top + PAD + ROW - 2, TEXT, canvas->theme.quiet, legend->units);
    return x;
}

static void draw_ramp(const Legend *legend, Canvas *canvas, double x, double y, double height) {
    double pixel = 1 / canvas->pixel_ratio, first = round(y / pixel);
    int rows = (int)(round((y + height) / pixel) - first);
    for (int i = 0; i < rows; i++) {
        uint32_t color = colormap_color(legend->colors, LEGEND_COLORS, 1 - i / fmax(rows - 1, 1));
        canvas_fill(canvas, x, (first + i) * pixel, BAR_WIDTH, pixel, 0, color);
    }
    uint32_t frame = canvas->theme.quiet; // an end of the ramp may have the background's colour
    double rule = canvas_rule_width(canvas);
    canvas_fill(canvas, x - rule, y - rule, BAR_WIDTH + 2 * rule, rule, 0, frame);
    canvas_fill(canvas, x - rule, y + height, BAR_WIDTH + 2 * rule, rule, 0, frame);
    canvas_fill(canvas, x - rule, y, rule, height, 0, frame);
    canvas_fill(canvas, x + BAR_WIDTH, y, rule, height, 0, frame);
}

// A block for the values past one end of the ramp, if they have a colour of their own.
static void draw_extreme(const Legend *legend, Canvas *canvas, Extreme extreme, double x,
                         double y) {
    double rule = canvas_rule_width(canvas);
    if (!(legend->given_extremes >> extreme & 1))
        return;
    canvas_fill(canvas, x - rule, y, BAR_WIDTH + 2 * rule, EXTREME_HEIGHT, 0, canvas->theme.quiet);
    canvas_fill(canvas, x, y + rule, BAR_WIDTH, EXTREME_HEIGHT - 2 * rule, 0,
                legend->extremes[extreme]);
}

static void draw_bar(const Legend *legend, Canvas *canvas, Place *place) {
    const double top = body_top(legend, place), room = place->bottom - PAD - top;
    const FieldRange *field = fields_range(&canvas->image->fields, legend->serial);
    Ticks ticks = {.count = 0};
    if (field || !legend->follows_field) // a field that is out of view has no range
        ticks_init(&ticks, field ? field->range : legend->range, legend->log, legend->dates);
    const double width = ticks_width(&ticks, FIGURE_TEXT);
    const double height = round(CLAMP(room - FIGURE_TEXT, SHORTEST_BAR, BAR_HEIGHT));
    double x =
        round(draw_heading(legend, canvas, place, LABEL_X + width, height + FIGURE_TEXT)) + 1;
    double y = top + FIGURE_TEXT / 2, rule = canvas_rule_width(canvas);
    draw_ramp(legend, canvas, x, y, height);
    draw_extreme(legend, canvas, EXTREME_OVER, x, y - EXTREME_HEIGHT);
    draw_extreme(legend, canvas, EXTREME_UNDER, x, y + height);
    for (int i = 0; i < ticks.count; i++) {
        const Tick *tick = &ticks.items[i];
        double level = y - rule + (height + rule) * (1 - tick->fraction);
        double length = *tick->label.text ? TICK : TICK / 2;
        canvas_fill(canvas, x + BAR_WIDTH, level, rule + length, rule, 0, canvas->theme.quiet);
        canvas_text(canvas, x + LABEL_X, level - FIGURE_TEXT / 2 + 0.5, FIGURE_TEXT,
                    canvas->theme.foreground, tick->label.text);
    }
}

// Swatches go down each column in turn. Those that are not `shown` are counted in one more place.
typedef struct SwatchLayout {
    double scale; // of the text and the swatches
    size_t shown, rows;
    double column_x[MAX_SWATCHES + 1], width;
    char rest[40];
} SwatchLayout;

static void lay_out_swatches(SwatchLayout *layout, const Legend *legend, const double *widths,
                             double room) {
    size_t hidden = legend->categories - layout->shown, places = layout->shown + (hidden > 0);
    size_t most_rows = (size_t)CLAMP(room / (ROW * layout->scale), 2, MAX_SWATCHES);
    size_t columns = places ? (places - 1) / most_rows + 1 : 1;
    layout->rows = (places + columns - 1) / columns;
    if (hidden)
        snprintf(layout->rest, sizeof layout->rest, "and %zu more", hidden);
    layout->width = 0;
    for (size_t i = 0; i < places; i++) {
        double *x = &layout->column_x[i / layout->rows];
        if (i % layout->rows == 0)
            *x = i ? round(layout->width + COLUMN_GAP * layout->scale) : 0;
        double width = i < layout->shown ? widths[i] : canvas_text_width(TEXT, layout->rest);
        layout->width = fmax(layout->width, *x + width * layout->scale);
    }
}

// The wider they spread the smaller they get, up to half of the picture. If all cannot be shown
// even so, one column has the first of them.
static void fit_swatches(SwatchLayout *layout, const Legend *legend, double across, double room) {
    enum { SIZES = 4 };
    double widths[MAX_SWATCHES] = {0};
    *layout = (SwatchLayout){.scale = 1, .shown = MIN(legend->categories, MAX_SWATCHES)};
    for (size_t i = 0; i < layout->shown; i++)
        widths[i] = LABEL_X + canvas_text_width(FIGURE_TEXT, legend->swatches[i].name.text);
    for (int i = 0; i < SIZES && legend->categories <= MAX_SWATCHES; i++) {
        layout->scale = 1 - i / 8.0;
        lay_out_swatches(layout, legend, widths, room);
        if (layout->width <= across * (3 + i) / 12 || layout->rows == layout->shown)
            return;
    }
    layout->scale = 1;
    layout->shown = (size_t)CLAMP(room / ROW, 2, MAX_SWATCHES) - 1;
    lay_out_swatches(layout, legend, widths, room);
}

static void draw_swatches(Legend *legend, Canvas *canvas, Place *place) {
    const double top = body_top(legend, place), room = place->bottom - PAD - top;
    SwatchLayout layout;
    fit_swatches(&layout, legend, place->right - place->left, room);
    double scale = layout.scale, side = round(BAR_WIDTH * scale);
    double left = round(draw_heading(legend, canvas, place, layout.width,
                                     ROW * scale * (double)layout.rows)) +
                  1;
    for (size_t i = 0; i < layout.shown + (*layout.rest != '\0'); i++) {
        double x = left + layout.column_x[i / layout.rows];
        double y = top + 3 + round(ROW * scale * (double)(i % layout.rows));
        if (i == layout.shown) {
            canvas_text(canvas, x, y, TEXT * scale, canvas->theme.quiet, layout.rest);
            break;
        }
        Swatch *swatch = &legend->swatches[i];
        canvas_fill(canvas, x - 1, y, side + 2, side + 2, 4 * scale, canvas->theme.quiet);
        canvas_fill(canvas, x, y + 1, side, side, 3 * scale,
                    (swatch->hidden ? canvas->theme.panel : swatch->color) | COLOR_ALPHA);
        const double width = canvas_text(
            canvas, x + LABEL_X * scale, y, FIGURE_TEXT * scale,
            swatch->hidden ? canvas->theme.quiet : canvas->theme.foreground, swatch->name.text);
        const double edges[] = {x - TICK, y - 2, x + LABEL_X * scale + width + TICK,
                                y - 2 + ROW * scale};
        for (int j = 0; j < 4 && canvas->image->width; j++)
            swatch->place[j] = (float)(edges[j] * canvas->pixel_ratio /
                                       (j % 2 ? canvas->image->height : canvas->image->width));
    }
}

double legends_draw(Legends *legends, Canvas *canvas, double bottom) {
    if (!legends->count)
        return 0;
    const double shortest = ROW + LINE + SHORTEST_BAR + FIGURE_TEXT + 3 * PAD;
    const size_t most_rows = (size_t)CLAMP((bottom - MARGIN) / shortest, 1, LIMIT_LEGENDS);
    const size_t columns = (legends->count - 1) / most_rows + 1;
    const size_t rows = (legends->count - 1) / columns + 1;
    double right = canvas->width - MARGIN;
    for (size_t first = 0; first < legends->count; first += rows) {
        const size_t end = MIN(first + rows, legends->count);
        double top = MARGIN, left = right;
        for (size_t i = first; i < end; i++) {
            Legend *legend = &legends->items[i];
            Place place = {right - canvas->width / (double)columns, top, right,
                           top + (bottom - top) / (double)(end - i)};
            if (legend->texts)
                draw_swatches(legend, canvas, &place);
            else
                draw_bar(legend, canvas, &place);
            top = round(place.bottom + PAD);
            left = fmin(left, place.left);
        }
        right = left - PAD;
    }
    return canvas->width - MARGIN - right;
}
