// What an object's colours mean: a bar with ticks, or a swatch for each category.
#pragma once

#include "protocol/limits.h"
#include "renderer/model/color_scale.h"
#include "server/ui/overlay/canvas.h"
#include "server/ui/overlay/drawn_categories.h"

#define FIGURE_TEXT 16.0 // in points

enum { LEGEND_COLORS = 256 };

typedef struct Swatch {
    uint32_t color, code;
    SafeText name;
    bool hidden;    // by the user, who can click it to have it back
    float place[4]; // once it is drawn: its left, top, right and bottom, in shares of the picture
} Swatch;

typedef struct Legend {
    SafeText title;
    char units[96];
    bool log, dates;
    double range[2];
    bool follows_field; // the picture has the range, under the object's serial
    uint64_t serial;
    uint32_t colors[LEGEND_COLORS];
    uint32_t extremes[EXTREME_COUNT];
    unsigned given_extremes;
    const Text *id, *column; // of categories; it holds references to these and the next
    const StringTable *texts;
    size_t categories; // that are drawn; the first of them have swatches
    Swatch swatches[MAX_SWATCHES];
} Legend;

typedef struct Legends {
    size_t count;
    Legend items[LIMIT_LEGENDS];
} Legends;

// What the legend of an object with up-to-date stats explains. It has no colours if no numbers or
// texts give them.
ColorScale legend_color_scale(Object object);
// Adds the object's, if it has one, to legends that started zeroed. `area` names a density's unit.
// The categories that `own_tests` exclude are listed too. It may be NULL.
void legends_add(Legends *legends, Object object, const char *area, const Where *own_tests,
                 DrawnCategories *drawn);
void legends_finish(Legends *legends);
// The one that was drawn at these shares of the picture's sides, or NULL.
const Swatch *legends_swatch_at(const Legends *legends, double x, double y, const Legend **legend);
// In columns from the top right, reaching no lower than `bottom`. Returns the width that they took.
double legends_draw(Legends *legends, Canvas *canvas, double bottom);
