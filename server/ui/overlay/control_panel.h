// The controls that are drawn over a picture, laid out. It is plain data, in points.
#pragma once

#include "server/ui/overlay/canvas.h"

typedef enum WidgetKind {
    WIDGET_CARD, // behind a list; `fraction` and `number` are its scroll bar's start and length
    WIDGET_TIMELINE,
    WIDGET_STATUS, // the timeline's text
    WIDGET_PLAY,
    WIDGET_FIT,
    WIDGET_RESTORE,
    WIDGET_LEAD,
    WIDGET_FOLLOW,
    WIDGET_SAVE,
    WIDGET_OBJECTS,
    WIDGET_HELP,
    WIDGET_HEADING,
    WIDGET_OBJECT,
    WIDGET_SLIDER,
    WIDGET_TOGGLE,
    WIDGET_BUTTON,
    WIDGET_CHOICE,
    WIDGET_OPTION,
    WIDGET_CHARTS, // only for input: they are drawn with the figure
} WidgetKind;

typedef enum ListKind {
    LIST_KIND_NONE,
    LIST_KIND_CONTROLS,
    LIST_KIND_OBJECTS,
    LIST_KIND_COUNT
} ListKind;

typedef struct Widget {
    WidgetKind kind;
    ListKind list;
    double x, y, width, height;
    char label[128], value[72];
    bool on, pressed;
    double fraction; // where its knob is
    double min, max; // of a slider
    double number;   // the value that a click gives its control
    int control_type;
    Text id; // borrowed from the scene, so not for the render thread
} Widget;

// The row at the top of a list, and the last that may be.
typedef struct ScrollRange {
    int first, last_first;
} ScrollRange;

enum { MAX_WIDGETS = 96, MAX_OUTLINE = 256 }; // the second is of a lasso's corners

typedef struct Panel {
    double pixel_ratio;
    double bottom; // how much of the picture's bottom it takes
    ScrollRange lists[LIST_KIND_COUNT];
    int count;
    Widget widgets[MAX_WIDGETS]; // back to front
} Panel;

#define ACCENT 0xfff0a850U
// Between the ends of a slider or the timeline and those of its track.
#define TRACK_INSET 12.0

static inline bool widget_holds(const Widget *widget, double x, double y) {
    return x >= widget->x && x < widget->x + widget->width && y >= widget->y &&
           y < widget->y + widget->height;
}

static inline Widget *panel_add(Panel *panel, Widget widget) {
    panel->widgets[panel->count] = widget;
    return &panel->widgets[panel->count++];
}

// How far along its track a place is, from 0 to 1.
double widget_fraction(const Widget *widget, double x);
// The widget in front at a pixel, or NULL.
const Widget *panel_find(const Panel *panel, double x, double y);
void panel_draw(const Panel *panel, Canvas *canvas);
