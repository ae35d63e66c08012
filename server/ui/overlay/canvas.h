// Shapes and text on a finished picture. Coordinates are in points: pixels over the pixel ratio.
// Colours have straight alpha.
#pragma once

#include "renderer/font/font.h"
#include "renderer/frame/frame.h"
#include "renderer/image/image.h"

#include <stdio.h>

// Formatted text, to an array or to the end of what it holds.
#define PRINT(buffer, ...) snprintf(buffer, sizeof(buffer), __VA_ARGS__)
#define APPEND(buffer, ...)                                                                        \
    snprintf((buffer) + strlen(buffer), sizeof(buffer) - strlen(buffer), __VA_ARGS__)

// In points.
#define MARGIN 12.0
#define PAD 7.0
#define TEXT 14.0
#define LINE 19.0

// Colours that suit a background. A panel has the background's own, so it shows only over sprites.
typedef struct Theme {
    uint32_t edge, foreground, quiet, warning, panel;
} Theme;

typedef struct Canvas {
    Image *image;
    const Frame *frame; // that the picture is of
    View view;
    double pixel_ratio, width, height;
    double paragraph_center, paragraph_left; // lines are centred if they can stay right of this
    Theme theme;
    Font font;
} Canvas;

void canvas_init(Canvas *canvas, Image *image, const Frame *frame, double pixel_ratio);
// At a pixel, which `cover` 255 covers whole.
void canvas_blend(Canvas *canvas, int x, int y, uint32_t color, uint32_t cover);
// Its edges are moved to those of pixels, and it is never thinner than one.
void canvas_fill(Canvas *canvas, double x, double y, double width, double height, double radius,
                 uint32_t color);
// About a point, in whole pixels, so that all the rules are alike.
double canvas_rule_width(const Canvas *canvas);
// A smooth line with square ends, whose width changes evenly from one end to the other.
void canvas_taper(Canvas *canvas, const double from[2], const double to[2], double from_width,
                  double to_width, uint32_t color);
void canvas_line(Canvas *canvas, double x0, double y0, double x1, double y1, double width,
                 uint32_t color);

// The first line of `text`. `y` is the top of the line, which is `size` high. Returns the width.
double canvas_text(Canvas *canvas, double x, double y, double size, uint32_t color,
                   const char *text);
// The same, a quarter turn anticlockwise: it starts at `y`, and `x` is the top of the line.
void canvas_text_upward(Canvas *canvas, double x, double y, double size, uint32_t color,
                        const char *text);
// Text that is wider than `room` is cut, and ends in an ellipsis. `align` is 0 for text that starts
// at `x`, and 1 for text that ends there. Returns its width.
double canvas_text_within(Canvas *canvas, double x, double middle, double align, double room,
                          double size, uint32_t color, const char *text);
double canvas_text_width(double size, const char *text);

// A panel that hides what is behind it.
void canvas_card(Canvas *canvas, double x, double y, double width, double height);
// One line on a panel, which is 2 * PAD wider and PAD higher than the text.
void canvas_badge(Canvas *canvas, double x, double y, double size, uint32_t foreground,
                  const char *text);
// Badges one below another, from `y`. Text that is wider than `width` is broken
// where it has `gap`. Returns where the next would go.
double canvas_paragraph(Canvas *canvas, double y, double width, double size, uint32_t foreground,
                        const char *text, const char *gap);
