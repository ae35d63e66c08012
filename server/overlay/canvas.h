// Rectangles and text on a finished picture. Coordinates are in points: pixels over the density.
#pragma once

#include "renderer/image/image.h"

#include <stb_truetype.h>

typedef struct Canvas {
    Image *image;
    double density, width, height;
    stbtt_fontinfo font;
} Canvas;

void canvas_init(Canvas *canvas, Image *image, double density);
// Colours have straight alpha.
void canvas_fill(Canvas *canvas, double x, double y, double width, double height, double radius,
                 uint32_t color);
// `y` is the top of the line, which is `size` high. Returns the width; alpha 0 only measures.
double canvas_text(Canvas *canvas, double x, double y, double size, uint32_t color,
                   const char *text);
