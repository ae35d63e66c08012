#include "server/overlay/overlay.h"

#include "base/color.h"
#include "server/overlay/canvas.h"
#include "server/overlay/guides.h"

#include <stdio.h>

// In points.
#define MARGIN 12.0
#define PAD 7.0
#define TEXT 14.0
#define LINE 19.0
#define TIMELINE 28.0
#define ACCENT 0xfff0a850U

typedef struct Theme {
    uint32_t edge, ink, quiet, warning, panel;
} Theme;

static const Theme DARK = {0xff48403c, 0xfff0ecea, 0xffb4aca6, 0xff5c6cf0, 0xb8000000},
                   LIGHT = {0xffd0cac6, 0xff201c1a, 0xff5c5652, 0xff2028c0, 0xc8000000};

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

static double text_width(Canvas *canvas, double size, const char *text) {
    return canvas_text(canvas, 0, 0, size, 0, text);
}

// A panel that hides what is behind it.
static void draw_card(Canvas *canvas, const Theme *theme, double x, double y, double width,
                      double height) {
    canvas_fill(canvas, x - 1, y - 1, width + 2, height + 2, 7, theme->edge);
    canvas_fill(canvas, x, y, width, height, 6, theme->panel | COLOR_ALPHA);
}

// One line on a panel.
static void draw_chip(Canvas *canvas, const Theme *theme, double x, double y, double size,
                      uint32_t ink, const char *text) {
    canvas_fill(canvas, x, y, text_width(canvas, size, text) + 2 * PAD, size + PAD, 5,
                theme->panel);
    canvas_text(canvas, x + PAD, y + PAD / 2, size, ink, text);
}

// Where the next line of the HUD goes, and how wide it may be.
typedef struct Flow {
    Canvas *canvas;
    const Theme *theme;
    double y, width;
} Flow;

// Text that is too wide is broken where it has `gap`.
static void draw_lines(Flow *flow, double size, uint32_t ink, const char *text, const char *gap) {
    while (*text) {
        char line[HUD_LINE];
        size_t length = (size_t)snprintf(line, sizeof line, "%s", text);
        for (size_t i = length; --i;)
            if (!strncmp(text + i, gap, strlen(gap))) {
                if (text_width(flow->canvas, size, line) + 2 * PAD <= flow->width)
                    break;
                line[length = i] = '\0';
            }
        draw_chip(flow->canvas, flow->theme, MARGIN, flow->y, size, ink, line);
        flow->y += size + PAD + 2;
        text += length + (text[length] ? strlen(gap) : 0);
    }
}

static void draw_hud(Flow flow, const Overlay *overlay, size_t drawn) {
    char line[HUD_LINE] = "";
    if (overlay->hud)
        snprintf(line, sizeof line, "%s%s of %s sprites%s", overlay->step, grouped(drawn).text,
                 grouped(overlay->sprites).text, overlay->figures);
    draw_lines(&flow, 18, flow.theme->ink, overlay->title, " ");
    draw_lines(&flow, TEXT, flow.theme->quiet, line, DOT);
    draw_lines(&flow, TEXT, flow.theme->warning, overlay->refusal, " ");
    draw_lines(&flow, TEXT, flow.theme->ink, overlay->notice, " ");
}

static void draw_centered(Canvas *canvas, double y, double size, uint32_t ink, const char *text) {
    canvas_text(canvas, (canvas->width - text_width(canvas, size, text)) / 2, y, size, ink, text);
}

static void draw_welcome(Canvas *canvas, const Theme *theme, const char *address) {
    char line[160];
    snprintf(line, sizeof line, "spritecast.connect(\"%s\").create(\"stars\", xyz)", address);
    double width = text_width(canvas, 16, line) + 48;
    double scale = CLAMP((canvas->width - 2 * MARGIN) / width, 0.25, 1);
    double y = canvas->height / 2 - 70 * scale;
    draw_card(canvas, theme, (canvas->width - width * scale) / 2, y - 22 * scale, width * scale,
              184 * scale);
    draw_centered(canvas, y + 54 * scale, 16 * scale, theme->quiet, line);
    snprintf(line, sizeof line, "Listening on %s", address);
    draw_centered(canvas, y, 26 * scale, theme->ink, line);
    snprintf(line, sizeof line, "spritecast show FILE --connect %s", address);
    draw_centered(canvas, y + 80 * scale, 16 * scale, theme->quiet, line);
    draw_centered(canvas, y + 124 * scale, TEXT * scale, theme->quiet, "Press h for the keys");
}

typedef struct Tick {
    double share; // of the way up the bar
    char text[32];
} Tick;

enum { MOST_TICKS = 9 };

// The ends of the range, and round values that are clear of them.
static int make_ticks(const double range[2], Tick ticks[MOST_TICKS]) {
    double span = range[1] - range[0], values[MOST_TICKS] = {range[0], range[1]};
    // Enough digits to tell the ends apart, however far from 0 they are.
    double ratio = fmax(fabs(range[0]), fabs(range[1])) / fabs(span);
    int digits = ratio > 1 && ratio < 1e14 ? 3 + (int)log10(ratio) : 3, count = 2;
    double step = round_length(fabs(span) / 2.5), first = ceil(fmin(range[0], range[1]) / step);
    for (int i = 0; i < MOST_TICKS - 2; i++)
        if (fabs(((first + i) * step - range[0]) / span - 0.5) < 0.39)
            values[count++] = (first + i) * step + 0.0; // never -0
    for (int i = 0; i < count; i++) {
        ticks[i].share = i < 2 ? i : (values[i] - range[0]) / span;
        snprintf(ticks[i].text, sizeof ticks[i].text, "%.*g",
                 fabs(values[i]) >= 1e3 && fabs(values[i]) < 1e6 ? MAX(digits, 6) : digits,
                 values[i]);
    }
    return count;
}

// Returns the width that it took.
static double draw_legend(Canvas *canvas, const Theme *theme, const Overlay *overlay) {
    const double bar = 12;
    Tick ticks[MOST_TICKS];
    int count = make_ticks(overlay->legend.range, ticks);
    double width = text_width(canvas, TEXT, overlay->legend.name);
    for (int i = 0; i < count; i++)
        width = fmax(width, bar + PAD + text_width(canvas, TEXT, ticks[i].text));
    double x = canvas->width - MARGIN - PAD - width, y = MARGIN + PAD + LINE + PAD;
    canvas_fill(canvas, x - PAD, MARGIN, width + 2 * PAD, LEGEND_STEPS + LINE + 4 * PAD, 5,
                theme->panel);
    canvas_text(canvas, x, MARGIN + PAD, TEXT, theme->ink, overlay->legend.name);
    for (int i = 0; i < LEGEND_STEPS; i++)
        canvas_fill(canvas, x, y + i, bar, 1, 0, overlay->legend.colors[LEGEND_STEPS - 1 - i]);
    for (int i = 0; i < count; i++) {
        double level = y + round((LEGEND_STEPS - 1) * (1 - ticks[i].share));
        canvas_fill(canvas, x + bar, level, 3, 1, 0, theme->quiet);
        canvas_text(canvas, x + bar + PAD, level - TEXT / 2, TEXT, theme->quiet, ticks[i].text);
    }
    return width + 3 * PAD;
}

static void draw_timeline(Canvas *canvas, const Theme *theme, const Overlay *overlay) {
    double length = canvas->width - 2 * MARGIN, y = canvas->height - TIMELINE / 2;
    double played = length * overlay->timeline.share;
    canvas_fill(canvas, 0, canvas->height - TIMELINE, canvas->width, TIMELINE, 0, theme->panel);
    canvas_fill(canvas, MARGIN, y - 2, length, 4, 2, theme->quiet & 0x70ffffff);
    canvas_fill(canvas, MARGIN, y - 2, played, 4, 2, ACCENT);
    canvas_fill(canvas, MARGIN + played - 6, y - 6, 12, 12, 6, theme->ink);
    draw_chip(canvas, theme, MARGIN, canvas->height - TIMELINE - TEXT - PAD - 6, TEXT, theme->ink,
              overlay->timeline.text);
}

static void draw_tip(Canvas *canvas, const Theme *theme, const Label *tip) {
    Label copy = *tip;
    char *lines[4], *rest = copy.text;
    int count = 0;
    double width = 0;
    for (; rest && count < (int)COUNT_OF(lines); count++) {
        lines[count] = strsep(&rest, "\n");
        width = fmax(width, text_width(canvas, TEXT, lines[count]) + 2 * PAD);
    }
    double height = count * LINE + PAD, x = tip->x / canvas->density + 14,
           y = tip->y / canvas->density + 14;
    x = x + width > canvas->width ? fmax(0, x - 28 - width) : x;
    y = y + height > canvas->height ? fmax(0, y - 28 - height) : y;
    draw_card(canvas, theme, x, y, width, height);
    for (int i = 0; i < count; i++)
        canvas_text(canvas, x + PAD, y + PAD - 1 + i * LINE, TEXT, i ? theme->quiet : theme->ink,
                    lines[i]);
}

static void draw_help(Canvas *canvas, const Theme *theme, const Overlay *overlay) {
    int count = (int)COUNT_OF(KEYS) - (*overlay->timeline.text ? 0 : PLAYBACK_KEYS);
    double width = 290, height = (count + overlay->keys_need_ctrl) * LINE + 2 * MARGIN + PAD;
    double x = (canvas->width - width) / 2, y = (canvas->height - height) / 2;
    draw_card(canvas, theme, x, y, width, height);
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
    Theme chosen = color_is_light(overlay->background) ? LIGHT : DARK;
    chosen.panel |= overlay->background & ~COLOR_ALPHA; // so it shows only over sprites
    const Theme *theme = &chosen;
    Canvas canvas;
    canvas_init(&canvas, image, overlay->density);
    for (int i = 0; i < 3; i++)
        if (*overlay->axes[i].text)
            draw_chip(&canvas, theme, overlay->axes[i].x / canvas.density + 2,
                      overlay->axes[i].y / canvas.density - TEXT - PAD - 2, TEXT, AXIS_COLORS[i],
                      overlay->axes[i].text);
    if (*overlay->address && !overlay->help)
        draw_welcome(&canvas, theme, overlay->address);
    double legend = *overlay->legend.name ? draw_legend(&canvas, theme, overlay) : 0;
    draw_hud((Flow){&canvas, theme, MARGIN, canvas.width - 2 * MARGIN - legend}, overlay,
             stats->sprites);
    if (*overlay->timeline.text)
        draw_timeline(&canvas, theme, overlay);
    if (*overlay->tip.text && !overlay->help)
        draw_tip(&canvas, theme, &overlay->tip);
    if (overlay->help)
        draw_help(&canvas, theme, overlay);
}
