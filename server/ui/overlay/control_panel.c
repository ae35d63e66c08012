#include "server/ui/overlay/control_panel.h"

#include "base/dynamic_array.h"

#include <math.h>

#define SMALL 13.0
#define BOX 14.0
#define ON_ACCENT 0xff201408U

double widget_fraction(const Widget *widget, double x) {
    double fraction = (x - widget->x - TRACK_INSET) / fmax(1, widget->width - 2 * TRACK_INSET);
    return CLAMP(fraction, 0, 1);
}

const Widget *panel_find(const Panel *panel, double x, double y) {
    for (int i = panel->count - 1; i >= 0; i--)
        if (widget_holds(&panel->widgets[i], x / panel->pixel_ratio, y / panel->pixel_ratio))
            return &panel->widgets[i];
    return NULL;
}

static double draw_text(Canvas *canvas, double x, double middle, double align, double room,
                        uint32_t foreground, const char *text) {
    return canvas_text_within(canvas, x, middle, align, room, SMALL, foreground, text);
}

static void draw_track(Canvas *canvas, const Widget *widget, double y) {
    double x = widget->x + TRACK_INSET, length = widget->width - 2 * TRACK_INSET;
    double done = length * widget->fraction, knob = widget->pressed ? 7 : 6;
    canvas_fill(canvas, x, y - 2, length, 4, 2, canvas->theme.quiet & 0x70ffffff);
    canvas_fill(canvas, x, y - 2, done, 4, 2, ACCENT);
    canvas_fill(canvas, x + done - knob, y - knob, 2 * knob, 2 * knob, knob,
                canvas->theme.foreground);
}

// Returns the colour for what is written on it.
static uint32_t draw_button(Canvas *canvas, double x, double y, double width, double height,
                            bool lit) {
    const Theme *theme = &canvas->theme;
    canvas_fill(canvas, x, y, width, height, 5, lit ? ACCENT : theme->edge);
    if (!lit)
        canvas_fill(canvas, x + 1, y + 1, width - 2, height - 2, 4, theme->panel | 0xff000000);
    return lit ? ON_ACCENT : theme->foreground;
}

static void draw_play(Canvas *canvas, const Widget *widget, double middle) {
    double x = widget->x + widget->width / 2;
    uint32_t foreground =
        draw_button(canvas, widget->x, widget->y, widget->width, widget->height, widget->pressed);
    for (int bar = 0; widget->on && bar < 2; bar++)
        canvas_fill(canvas, x - 4 + 5 * bar, middle - 5, 3, 10, 0, foreground);
    if (!widget->on)
        canvas_taper(canvas, (double[]){x - 4, middle}, (double[]){x + 6, middle}, 11, 0,
                     foreground);
}

static void draw_checkbox(Canvas *canvas, double x, double middle, bool on) {
    draw_button(canvas, x, middle - BOX / 2, BOX, BOX, on);
    if (on) {
        canvas_line(canvas, x + 3, middle, x + 6.4, middle + 3.4, 1.8, ON_ACCENT);
        canvas_line(canvas, x + 5.6, middle + 3.4, x + 11, middle - 3.4, 1.8, ON_ACCENT);
    }
}

// It points down at a list that is open, and else to the right.
static void draw_arrow(Canvas *canvas, double x, double y, bool open) {
    double across = open ? 0 : 3, down = open ? 3 : 0;
    canvas_taper(canvas, (double[]){x - across, y - down}, (double[]){x + across, y + down}, 8, 0,
                 canvas->theme.quiet);
}

static void draw_card(Canvas *canvas, const Widget *card) {
    canvas_card(canvas, card->x, card->y, card->width, card->height);
    if (card->number < 1)
        canvas_fill(canvas, card->x + card->width - 5,
                    card->y + 4 + card->fraction * (card->height - 8), 3,
                    card->number * (card->height - 8), 1.5, canvas->theme.quiet);
}

// Its label at the left, and its value ending at `right`.
static void draw_pair(Canvas *canvas, const Widget *row, double right, double middle) {
    double left = row->x + TRACK_INSET, room = right - left - PAD;
    double for_value = fmax(room * 0.55, room - canvas_text_width(SMALL, row->label));
    room -= draw_text(canvas, right, middle, 1, for_value, canvas->theme.foreground, row->value);
    draw_text(canvas, left, middle, 0, room, canvas->theme.quiet, row->label);
}

static void draw_widget(Canvas *canvas, const Widget *widget) {
    const Theme *theme = &canvas->theme;
    double left = widget->x + TRACK_INSET, right = widget->x + widget->width - TRACK_INSET;
    double middle = widget->y + widget->height / 2, centre = (left + right) / 2;
    uint32_t foreground;
    switch (widget->kind) {
    case WIDGET_CARD:
        draw_card(canvas, widget);
        break;
    case WIDGET_TIMELINE:
        canvas_fill(canvas, widget->x, widget->y, widget->width, widget->height, 0, theme->panel);
        draw_track(canvas, widget, middle);
        break;
    case WIDGET_STATUS:
        canvas_badge(canvas, widget->x, middle - (TEXT + PAD) / 2, TEXT, theme->foreground,
                     widget->label);
        break;
    case WIDGET_PLAY:
        draw_play(canvas, widget, middle);
        break;
    case WIDGET_HEADING:
        draw_text(canvas, left, middle, 0, right - left, theme->foreground, widget->label);
        draw_arrow(canvas, right - 4, middle, widget->on);
        break;
    case WIDGET_OBJECT:
    case WIDGET_TOGGLE:
        draw_checkbox(canvas, left, middle, widget->on);
        draw_text(canvas, left + BOX + PAD, middle, 0, right - left - BOX - PAD,
                  widget->on ? theme->foreground : theme->quiet, widget->label);
        break;
    case WIDGET_SLIDER:
        draw_pair(canvas, widget, right, widget->y + 11);
        draw_track(canvas, widget, widget->y + 28);
        break;
    case WIDGET_CHOICE:
        draw_pair(canvas, widget, right - BOX, middle);
        draw_arrow(canvas, right - 4, middle, widget->on);
        break;
    case WIDGET_OPTION:
        draw_text(canvas, left + BOX, middle, 0, right - left - BOX,
                  widget->on || widget->pressed ? ACCENT : theme->foreground, widget->label);
        break;
    case WIDGET_BUTTON:
        foreground = draw_button(canvas, left, widget->y + 2, right - left, widget->height - 4,
                                 widget->pressed);
        draw_text(canvas, centre, middle, 0.5, right - left - PAD, foreground, widget->label);
        break;
    default: // a tool
        foreground = draw_button(canvas, widget->x, widget->y, widget->width, widget->height,
                                 widget->pressed || widget->on);
        draw_text(canvas, centre, middle, 0.5, widget->width, foreground, widget->label);
    }
}

void panel_draw(const Panel *panel, Canvas *canvas) {
    for (int i = 0; i < panel->count; i++)
        draw_widget(canvas, &panel->widgets[i]);
}
