#include "server/overlay/overlay.h"

#include <stdio.h>

// In points.
#define TIMELINE 28.0
#define ACCENT 0xfff0a850U

static const char *const KEYS[][2] = {
    {"drag", "orbit; in 2D, pan"},
    {"right drag", "pan"},
    {"wheel", "zoom"},
    {"double click", "centre on a sprite"},
    {"f", "fit the view"},
    {"x  y  z", "look along an axis"},
    {"space", "pause"},
    {"s", "save a screenshot"},
    {"F11", "full screen"},
    {"h", "these keys"},
    {"\u2190  \u2192", "step"},
    {"\u2191  \u2193", "faster, slower"},
    {"Home  End", "start, end"},
};
enum { PLAYBACK_KEYS = 3, HUD_LINE = 400 };

Grouped grouped(size_t number) {
    char digits[24];
    Grouped result = {{0}};
    int count = snprintf(digits, sizeof digits, "%zu", number);
    for (int i = 0, at = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = digits[i];
    }
    return result;
}

bool timeline_holds(double y, int height, double density) {
    return y >= height - TIMELINE * density;
}

double timeline_share(double x, int width, double density) {
    return (x - MARGIN * density) / fmax(1, width - 2 * MARGIN * density);
}

static void draw_hud(Canvas *canvas, const Overlay *overlay, double width, size_t drawn) {
    const Theme *theme = &canvas->theme;
    char line[HUD_LINE];
    double y = MARGIN;
    if (overlay->hud) {
        snprintf(line, sizeof line, "%s%s of %s sprites%s", overlay->step, grouped(drawn).text,
                 grouped(overlay->sprites).text, overlay->figures);
        y = canvas_paragraph(canvas, y, width, 18, theme->ink, overlay->figure.title.text, " ");
        y = canvas_paragraph(canvas, y, width, TEXT, theme->quiet, line, DOT);
    }
    y = canvas_paragraph(canvas, y, width, TEXT, theme->warning, overlay->refusal, " ");
    canvas_paragraph(canvas, y, width, TEXT, theme->ink, overlay->notice, " ");
}

static void draw_centered(Canvas *canvas, double y, double size, uint32_t ink, const char *text) {
    canvas_text(canvas, (canvas->width - canvas_text_width(size, text)) / 2, y, size, ink, text);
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
    draw_centered(canvas, y, 26 * scale, theme->ink, line);
    snprintf(line, sizeof line, "spritecast show FILE --connect %s", address);
    draw_centered(canvas, y + 80 * scale, 16 * scale, theme->quiet, line);
    draw_centered(canvas, y + 124 * scale, TEXT * scale, theme->quiet, "Press h for the keys");
}

static void draw_timeline(Canvas *canvas, const Theme *theme, const Overlay *overlay) {
    double length = canvas->width - 2 * MARGIN, y = canvas->height - TIMELINE / 2;
    double played = length * overlay->timeline.share;
    canvas_fill(canvas, 0, canvas->height - TIMELINE, canvas->width, TIMELINE, 0, theme->panel);
    canvas_fill(canvas, MARGIN, y - 2, length, 4, 2, theme->quiet & 0x70ffffff);
    canvas_fill(canvas, MARGIN, y - 2, played, 4, 2, ACCENT);
    canvas_fill(canvas, MARGIN + played - 6, y - 6, 12, 12, 6, theme->ink);
    canvas_chip(canvas, MARGIN, canvas->height - TIMELINE - TEXT - PAD - 6, TEXT, theme->ink,
                overlay->timeline.text);
}

static void draw_tip(Canvas *canvas, const Theme *theme, const Label *tip) {
    Label copy = *tip;
    char *lines[4], *rest = copy.text;
    int count = 0;
    double width = 0;
    for (; rest && count < (int)COUNT_OF(lines); count++) {
        lines[count] = strsep(&rest, "\n");
        width = fmax(width, canvas_text_width(TEXT, lines[count]) + 2 * PAD);
    }
    double height = count * LINE + PAD, x = tip->x / canvas->density + 14,
           y = tip->y / canvas->density + 14;
    x = x + width > canvas->width ? fmax(0, x - 28 - width) : x;
    y = y + height > canvas->height ? fmax(0, y - 28 - height) : y;
    canvas_card(canvas, x, y, width, height);
    for (int i = 0; i < count; i++)
        canvas_text(canvas, x + PAD, y + PAD - 1 + i * LINE, TEXT, i ? theme->quiet : theme->ink,
                    lines[i]);
}

static void draw_help(Canvas *canvas, const Theme *theme, const Overlay *overlay) {
    int count = (int)COUNT_OF(KEYS) - (*overlay->timeline.text ? 0 : PLAYBACK_KEYS);
    double width = 290, height = (count + overlay->keys_need_ctrl) * LINE + 2 * MARGIN + PAD;
    double x = (canvas->width - width) / 2, y = (canvas->height - height) / 2;
    canvas_card(canvas, x, y, width, height);
    y += MARGIN + PAD / 2 + 2;
    for (int i = 0; i < count; i++) {
        canvas_text(canvas, x + 20, y + i * LINE, TEXT, theme->ink, KEYS[i][0]);
        canvas_text(canvas, x + 130, y + i * LINE, TEXT, theme->quiet, KEYS[i][1]);
    }
    if (overlay->keys_need_ctrl)
        canvas_text(canvas, x + 20, y + count * LINE, TEXT, ACCENT,
                    "A program takes the keys: add Ctrl");
}

void overlay_draw(const Overlay *overlay, Image *image, const DrawStats *stats) {
    Canvas canvas;
    canvas_init(&canvas, image, overlay->density, overlay->background);
    const Theme *theme = &canvas.theme;
    double bottom = *overlay->timeline.text ? 2 * TIMELINE : 0;
    double taken = figure_draw(&overlay->figure, &canvas, bottom);
    if (*overlay->address && !overlay->help)
        draw_welcome(&canvas, theme, overlay->address);
    draw_hud(&canvas, overlay, canvas.width - 2 * MARGIN - taken, stats->sprites);
    if (*overlay->timeline.text)
        draw_timeline(&canvas, theme, overlay);
    if (*overlay->tip.text && !overlay->help)
        draw_tip(&canvas, theme, &overlay->tip);
    if (overlay->help)
        draw_help(&canvas, theme, overlay);
}
