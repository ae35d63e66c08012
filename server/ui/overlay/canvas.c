#include "server/ui/overlay/canvas.h"

#include "base/color.h"
#include "base/dynamic_array.h"

#include <math.h>

enum { LONGEST_LINE = 400 };

static const Theme DARK = {0xff48403c, 0xfff0ecea, 0xffb4aca6, 0xff5c6cf0, 0xb8ffffff},
                   LIGHT = {0xffd0cac6, 0xff201c1a, 0xff5c5652, 0xff2028c0, 0xc8ffffff};

void canvas_init(Canvas *canvas, Image *image, const Frame *frame, double pixel_ratio) {
    const uint32_t background = frame->setting.background;
    *canvas = (Canvas){.image = image,
                       .frame = frame,
                       .pixel_ratio = pixel_ratio,
                       .width = image->width / pixel_ratio,
                       .height = image->height / pixel_ratio,
                       .paragraph_left = MARGIN,
                       .theme = color_is_light(background) ? LIGHT : DARK};
    canvas->theme.panel = color_product(canvas->theme.panel, background);
    frame_view(frame, &canvas->view);
    font_init(&canvas->font);
}

void canvas_blend(Canvas *canvas, int x, int y, uint32_t color, uint32_t cover) {
    const Image *image = canvas->image;
    uint32_t alpha = byte_product(color >> 24, cover);
    if (!alpha || x < 0 || y < 0 || x >= image->width || y >= image->height)
        return;
    uint32_t *pixel = &image->pixels[(size_t)y * (size_t)image->width + (size_t)x];
    if (alpha == 255) {
        *pixel = color;
        return;
    }
    bool opaque = *pixel >= COLOR_ALPHA;
    uint32_t below = opaque ? *pixel : color_premultiply(*pixel);
    uint32_t sum = color_product(color | COLOR_ALPHA, alpha * 0x01010101U) +
                   color_product(below, (255 - alpha) * 0x01010101U);
    *pixel = opaque ? sum : color_unpremultiply(sum);
}

// The nearest edge of a pixel. What is far outside any picture comes nearer, to fit an int.
static int pixel_edge(const Canvas *canvas, double points) {
    return (int)lround(fmin(fmax(points * canvas->pixel_ratio, -1e8), 1e8));
}

void canvas_fill(Canvas *canvas, double x, double y, double width, double height, double radius,
                 uint32_t color) {
    if (!(width > 0 && height > 0))
        return;
    int left = pixel_edge(canvas, x), right = MAX(pixel_edge(canvas, x + width), left + 1);
    int top = pixel_edge(canvas, y), bottom = MAX(pixel_edge(canvas, y + height), top + 1);
    radius *= canvas->pixel_ratio;
    for (int j = MAX(top, 0); j < MIN(bottom, canvas->image->height); j++)
        for (int i = MAX(left, 0); i < MIN(right, canvas->image->width); i++) {
            double dx = radius - MIN(i - left, right - 1 - i) - 0.5,
                   dy = radius - MIN(j - top, bottom - 1 - j) - 0.5;
            canvas_blend(canvas, i, j, color,
                         dx > 0 && dy > 0 ? color_byte(radius + 0.5 - hypot(dx, dy)) : 255);
        }
}

double canvas_rule_width(const Canvas *canvas) {
    return fmax(round(canvas->pixel_ratio), 1) / canvas->pixel_ratio;
}

// The share of a pixel, centred at `at`, that lies between `low` and `high`.
static double overlap(double at, double low, double high) {
    return fmax(0, fmin(at + 0.5, high) - fmax(at - 0.5, low));
}

void canvas_taper(Canvas *canvas, const double from[2], const double to[2], double from_width,
                  double to_width, uint32_t color) {
    double scale = canvas->pixel_ratio, points = hypot(to[0] - from[0], to[1] - from[1]);
    if (!(points > 0))
        return;
    double cosine = (to[0] - from[0]) / points, sine = (to[1] - from[1]) / points;
    double length = points * scale, reach = fmax(from_width, to_width) / 2 + 2 / scale;
    int left = pixel_edge(canvas, fmin(from[0], to[0]) - reach);
    int right = pixel_edge(canvas, fmax(from[0], to[0]) + reach);
    int top = pixel_edge(canvas, fmin(from[1], to[1]) - reach);
    int bottom = pixel_edge(canvas, fmax(from[1], to[1]) + reach);
    for (int j = MAX(top, 0); j < MIN(bottom, canvas->image->height); j++)
        for (int i = MAX(left, 0); i < MIN(right, canvas->image->width); i++) {
            double dx = i + 0.5 - from[0] * scale, dy = j + 0.5 - from[1] * scale;
            double along = dx * cosine + dy * sine, across = dy * cosine - dx * sine;
            double half = (from_width + (to_width - from_width) * along / length) * scale / 2;
            double cover = overlap(along, 0, length) * overlap(across, -half, half);
            canvas_blend(canvas, i, j, color, color_byte(cover));
        }
}

void canvas_line(Canvas *canvas, double x0, double y0, double x1, double y1, double width,
                 uint32_t color) {
    canvas_taper(canvas, (double[]){x0, y0}, (double[]){x1, y1}, width, width, color);
}

// In pixels; if it runs `upward`, x counts up from the picture's top. A glyph that there is no
// memory for is left out.
static void draw_glyph(Canvas *canvas, int glyph, float size, double x, int baseline,
                       uint32_t color, bool upward) {
    float shift = (float)(x - floor(x));
    InkBox box = font_ink_box(&canvas->font, glyph, size, shift);
    uint8_t *cover = mem_zalloc((size_t)box.width * (size_t)box.height);
    if (!cover)
        return;
    font_cover(&canvas->font, glyph, size, shift, cover, box.width);
    for (int j = 0; j < box.height; j++)
        for (int i = 0; i < box.width; i++) {
            const int along = (int)floor(x) + box.left + i, down = baseline + box.top + j;
            canvas_blend(canvas, upward ? down : along, upward ? -1 - along : down, color,
                         cover[j * box.width + i]);
        }
    mem_release(cover);
}

double canvas_text(Canvas *canvas, double x, double y, double size, uint32_t color,
                   const char *text) {
    int baseline = pixel_edge(canvas, y + FONT_ASCENT * size);
    bool in_view = color >> 24 && y + size > 0 && y * canvas->pixel_ratio < canvas->image->height;
    LineWalk walk = {.rest = text_of(text)};
    while (font_next(&canvas->font, &walk)) {
        double origin = x + walk.x * size;
        if (in_view && origin > -2 * size && origin < canvas->width)
            draw_glyph(canvas, walk.glyph, (float)(size * canvas->pixel_ratio),
                       origin * canvas->pixel_ratio, baseline, color, false);
    }
    return walk.width * size;
}

void canvas_text_upward(Canvas *canvas, double x, double y, double size, uint32_t color,
                        const char *text) {
    LineWalk walk = {.rest = text_of(text)};
    while (font_next(&canvas->font, &walk))
        draw_glyph(canvas, walk.glyph, (float)(size * canvas->pixel_ratio),
                   (walk.x * size - y) * canvas->pixel_ratio,
                   pixel_edge(canvas, x + FONT_ASCENT * size), color, true);
}

double canvas_text_width(double size, const char *text) {
    Font font;
    font_init(&font);
    LineWalk walk = {.rest = text_of(text)};
    while (font_next(&font, &walk))
        continue;
    return walk.width * size;
}

double canvas_text_within(Canvas *canvas, double x, double middle, double align, double room,
                          double size, uint32_t color, const char *text) {
    char shown[LONGEST_LINE];
    int length = snprintf(shown, sizeof shown, "%s", text);
    double width;
    while ((width = canvas_text_width(size, shown)) > room && length) {
        length = (int)text_valid_size((Text){text, (size_t)length - 1});
        snprintf(shown, sizeof shown, "%.*s\u2026", length, text);
    }
    canvas_text(canvas, x - align * width, middle - size / 2, size, color, shown);
    return width;
}

void canvas_card(Canvas *canvas, double x, double y, double width, double height) {
    canvas_fill(canvas, x - 1, y - 1, width + 2, height + 2, 7, canvas->theme.edge);
    canvas_fill(canvas, x, y, width, height, 6, canvas->theme.panel | COLOR_ALPHA);
}

void canvas_badge(Canvas *canvas, double x, double y, double size, uint32_t foreground,
                  const char *text) {
    canvas_fill(canvas, x, y, canvas_text_width(size, text) + 2 * PAD, size + PAD, 5,
                canvas->theme.panel);
    canvas_text(canvas, x + PAD, y + PAD / 2, size, foreground, text);
}

double canvas_paragraph(Canvas *canvas, double y, double width, double size, uint32_t foreground,
                        const char *text, const char *gap) {
    while (*text) {
        char line[LONGEST_LINE];
        snprintf(line, sizeof line, "%s", text);
        size_t length = strlen(line);
        for (size_t i = length; --i;)
            if (!strncmp(text + i, gap, strlen(gap))) {
                if (canvas_text_width(size, line) + 2 * PAD <= width)
                    break;
                line[length = i] = '\0';
            }
        const double centered = canvas->paragraph_center - canvas_text_width(size, line) / 2 - PAD;
        canvas_badge(canvas, fmax(centered, canvas->paragraph_left), y, size, foreground, line);
        y += size + PAD + 2;
        text += length;
        text += strncmp(text, gap, strlen(gap)) ? 0 : strlen(gap);
    }
    return y;
}
