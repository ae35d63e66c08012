#include "server/overlay/canvas.h"

#include "base/color.h"
#include "base/vector.h"

#include <math.h>

// DejaVu Sans, embedded by the build. stb_truetype trusts its input, and gets no other font.
extern const unsigned char FONT[];

void canvas_init(Canvas *canvas, Image *image, double density) {
    *canvas = (Canvas){image, density, image->width / density, image->height / density, {0}};
    stbtt_InitFont(&canvas->font, FONT, 0);
}

static void blend_pixel(Image *image, int x, int y, uint32_t color, uint32_t cover) {
    if (!cover || x < 0 || y < 0 || x >= image->width || y >= image->height)
        return;
    uint32_t *pixel = &image->pixels[(size_t)y * (size_t)image->width + (size_t)x];
    uint32_t alpha = byte_product(color >> 24, cover), opaque = *pixel >= COLOR_ALPHA;
    uint32_t sum =
        color_product(color | COLOR_ALPHA, alpha * 0x01010101U) +
        color_product(opaque ? *pixel : color_premultiply(*pixel), (255 - alpha) * 0x01010101U);
    *pixel = opaque ? sum : color_unpremultiply(sum);
}

void canvas_fill(Canvas *canvas, double x, double y, double width, double height, double radius,
                 uint32_t color) {
    double scale = canvas->density;
    int left = (int)lround(x * scale), right = (int)lround((x + width) * scale);
    int top = (int)lround(y * scale), bottom = (int)lround((y + height) * scale);
    radius *= scale;
    for (int j = MAX(top, 0); j < MIN(bottom, canvas->image->height); j++)
        for (int i = MAX(left, 0); i < MIN(right, canvas->image->width); i++) {
            double dx = radius - MIN(i - left, right - 1 - i) - 0.5,
                   dy = radius - MIN(j - top, bottom - 1 - j) - 0.5;
            blend_pixel(canvas->image, i, j, color,
                        dx > 0 && dy > 0 ? color_byte(radius + 0.5 - hypot(dx, dy)) : 255);
        }
}

static void draw_glyph(Canvas *canvas, int glyph, float scale, double x, int baseline,
                       uint32_t color) {
    int width, height, left, top;
    unsigned char *cover = stbtt_GetGlyphBitmapSubpixel(
        &canvas->font, scale, scale, (float)(x - floor(x)), 0, glyph, &width, &height, &left, &top);
    for (int j = 0; cover && j < height; j++)
        for (int i = 0; i < width; i++)
            blend_pixel(canvas->image, (int)floor(x) + left + i, baseline + top + j, color,
                        cover[j * width + i]);
    stbtt_FreeBitmap(cover, NULL);
}

double canvas_text(Canvas *canvas, double x, double y, double size, uint32_t color,
                   const char *text) {
    float scale = stbtt_ScaleForPixelHeight(&canvas->font, (float)(size * canvas->density));
    int ascent, advance;
    stbtt_GetFontVMetrics(&canvas->font, &ascent, NULL, NULL);
    int baseline = (int)lround(y * canvas->density + (double)ascent * scale);
    double pen = x * canvas->density;
    uint32_t character;
    Text rest = text_of(text);
    for (size_t used; (used = text_decode(rest, &character));
         rest = (Text){rest.data + used, rest.size - used}) {
        int glyph = stbtt_FindGlyphIndex(&canvas->font, (int)character);
        if (color >> 24 && pen < canvas->image->width)
            draw_glyph(canvas, glyph, scale, pen, baseline, color);
        stbtt_GetGlyphHMetrics(&canvas->font, glyph, &advance, NULL);
        pen += (double)advance * scale;
    }
    return pen / canvas->density - x;
}
