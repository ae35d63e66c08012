#include "server/ui/overlay/overlay_draw.h"

enum { HUD_LINE = 400 };

static const struct {
    const char *key, *effect;
    unsigned needs;
} KEYS[] = {
    {"drag", "orbit; in 2D, pan", HELP_NAVIGATION},
    {"right drag", "pan", HELP_NAVIGATION},
    {"wheel", "zoom", HELP_NAVIGATION},
    {"Shift, Alt wheel", "zoom a plot's x, y", HELP_NAVIGATION},
    {"double click", "centre on a sprite", HELP_NAVIGATION},
    {"Shift arrows", "orbit; with Alt, pan", HELP_NAVIGATION},
    {"+   -", "zoom", HELP_NAVIGATION},
    {"click, m", "mark, to read and measure", HELP_MARKS},
    {"g   Esc", "follow a mark, clear all", HELP_MARKS},
    {"Ctrl drag, a", "select; with Shift, by lasso", HELP_SELECTION},
    {"f   r", "fit, reset the view", HELP_NAVIGATION},
    {"x  y  z   u", "look along an axis, turn up", HELP_NAVIGATION},
    {"l   k", "take the lead, follow it", HELP_NAVIGATION | HELP_PEOPLE},
    {"space", "pause", 0},
    {"\u2190  \u2192", "step", HELP_TIMELINE},
    {"\u2191  \u2193", "faster, slower", HELP_SPEED},
    {"Home  End", "start, end", HELP_TIMELINE},
    {"o", "hide and show objects", HELP_WINDOW},
    {"s   e", "save a picture, a selection", HELP_WINDOW},
    {"c   Shift c", "copy as Python, a command", HELP_WINDOW},
    {"F11", "full screen", HELP_WINDOW},
    {"h", "these keys", 0},
};

GroupedNumber grouped(size_t number) {
    char digits[24];
    GroupedNumber result = {{0}};
    int count = snprintf(digits, sizeof digits, "%zu", number);
    for (int i = 0, at = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = digits[i];
    }
    return result;
}

static void draw_hud(Canvas *canvas, const Overlay *overlay, double width, const DrawStats *stats) {
    const Theme *theme = &canvas->theme;
    char line[HUD_LINE];
    double y = MARGIN;
    if (overlay->hud) {
        snprintf(line, sizeof line, "%s%s%s %s %s sprites%s", overlay->step,
                 stats->sampled ? "a sample of " : "", grouped(stats->sprites).text,
                 stats->sprites > overlay->sprites ? "images of" : "of",
                 grouped(overlay->sprites).text, overlay->statistics);
        y = canvas_paragraph(canvas, y, width, 18, theme->foreground, overlay->figure.title.text,
                             " ");
        y = canvas_paragraph(canvas, y, width, TEXT, theme->quiet, line, DOT);
    }
    y = canvas_paragraph(canvas, y, width, TEXT, theme->warning, overlay->last_error, " ");
    canvas_paragraph(canvas, y, width, TEXT, theme->foreground, overlay->notice, " ");
}

static void draw_centered(Canvas *canvas, double y, double size, uint32_t foreground,
                          const char *text) {
    canvas_text(canvas, (canvas->width - canvas_text_width(size, text)) / 2, y, size, foreground,
                text);
}

static void draw_welcome(Canvas *canvas, const Theme *theme, const char *address) {
    char line[160];
    snprintf(line, sizeof line, "spritecast.connect(\"%s\").create(\"stars\", xyz)", address);
    double width = canvas_text_width(16, line) + 48;
    double scale = CLAMP((canvas->width - 2 * MARGIN) / width, 0.25, 1);
    double y = canvas->height / 2 - 70 * scale;
    canvas_card(canvas, (canvas->width - width * scale) / 2, y - 22 * scale, width * scale,
                184 * scale);
    draw_centered(canvas, y + 54 * scale, 16 * scale, theme->quiet, line);
    snprintf(line, sizeof line, "Listening on %s", address);
    draw_centered(canvas, y, 26 * scale, theme->foreground, line);
    snprintf(line, sizeof line, "spritecast show FILE --connect %s", address);
    draw_centered(canvas, y + 80 * scale, 16 * scale, theme->quiet, line);
    draw_centered(canvas, y + 124 * scale, TEXT * scale, theme->quiet, "Press h for the keys");
}

static const char *next_line(const char *text) {
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

static void draw_tooltip(Canvas *canvas, const Tooltip *tooltip) {
    double width = 0, height = PAD;
    for (const char *line = tooltip->text; *line; line = next_line(line), height += LINE)
        width = fmax(width, canvas_text_width(TEXT, line) + 2 * PAD);
    double x = tooltip->x / canvas->pixel_ratio + 14, y = tooltip->y / canvas->pixel_ratio + 14;
    x = x + width > canvas->width ? fmax(0, x - 28 - width) : x;
    y = y + height > canvas->height ? fmax(0, y - 28 - height) : y;
    canvas_card(canvas, x, y, width, height);
    const char *line = tooltip->text;
    for (int i = 0; *line; i++, line = next_line(line))
        canvas_text(canvas, x + PAD, y + PAD - 1 + i * LINE, TEXT,
                    i ? canvas->theme.quiet : canvas->theme.foreground, line);
}

static void draw_help(Canvas *canvas, const Theme *theme, unsigned help) {
    int lines = (help & HELP_CTRL) != 0;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        lines += !(KEYS[i].needs & ~help);
    double width = 340, height = lines * LINE + 2 * MARGIN + PAD;
    double x = (canvas->width - width) / 2, y = (canvas->height - height) / 2;
    canvas_card(canvas, x, y, width, height);
    y += MARGIN + PAD / 2 + 2;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (!(KEYS[i].needs & ~help)) {
            canvas_text(canvas, x + 20, y, TEXT, theme->foreground, KEYS[i].key);
            canvas_text(canvas, x + 130, y, TEXT, theme->quiet, KEYS[i].effect);
            y += LINE;
        }
    if (help & HELP_CTRL)
        canvas_text(canvas, x + 20, y, TEXT, ACCENT, "A program takes the keys: add Ctrl");
}

// At the bottom left, in as many columns as it takes.
static void draw_readout(Canvas *canvas, const char *text, double bottom) {
    const double floor = canvas->height - bottom - MARGIN;
    const int rows = (int)fmax((floor - canvas->height / 4) / LINE, 4);
    for (double x = MARGIN; *text && x < canvas->width;) {
        double width = 0;
        int count = 0;
        for (const char *line = text; *line && count < rows; line = next_line(line), count++)
            width = fmax(width, canvas_text_width(TEXT, line) + 2 * PAD);
        const double top = floor - count * LINE - PAD;
        canvas_card(canvas, x, top, width, floor - top);
        for (int i = 0; i < count; i++, text = next_line(text))
            canvas_text(canvas, x + PAD, top + PAD - 1 + i * LINE, TEXT,
                        *text == ' ' ? canvas->theme.quiet : canvas->theme.foreground, text);
        x += width + PAD;
    }
}

void overlay_draw(RenderJob *job) {
    Overlay *overlay = job->overlay;
    Image *image = &job->image;
    const Frame *frame = job->drawing.frame;
    const Margins margins = frame->margins;
    if (job->underlay)
        memcpy(image->pixels, job->underlay, image_area(image) * sizeof *image->pixels);
    if (!overlay)
        return;
    // A figure shrinks with a small plot's margins. Controls keep their size.
    const bool shrinks = overlay->figure_only && margins_exist(margins);
    Canvas canvas;
    canvas_init(&canvas, image, frame, shrinks ? margins.pixel_ratio : overlay->pixel_ratio);
    const double offset_end = plot_axes_draw(&overlay->plot_axes, &canvas);
    canvas.paragraph_left = fmax(MARGIN, offset_end / canvas.pixel_ratio);
    if (margins_exist(margins))
        canvas.paragraph_center =
            (margins.left + plot_width(margins, image->width) / 2.0) / canvas.pixel_ratio;
    const Theme *theme = &canvas.theme;
    highlights_draw(&overlay->highlights, &canvas);
    double taken = figure_draw(&overlay->figure, &overlay->charts, &canvas, overlay->panel.bottom);
    if (overlay->figure_only) {
        figure_draw_heading(&overlay->figure, &canvas, taken);
        return;
    }
    if (*overlay->address && !overlay->help)
        draw_welcome(&canvas, theme, overlay->address);
    draw_hud(&canvas, overlay, canvas.width - canvas.paragraph_left - MARGIN - taken, &job->stats);
    draw_readout(&canvas, overlay->readout, overlay->panel.bottom);
    panel_draw(&overlay->panel, &canvas);
    if (*overlay->tooltip.text && !overlay->help)
        draw_tooltip(&canvas, &overlay->tooltip);
    if (overlay->help)
        draw_help(&canvas, theme, overlay->help);
}
