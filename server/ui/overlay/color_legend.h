// What an object's colours mean: a bar with ticks, or a swatch for each category.
#pragma once

#include "renderer/model/sprites.h"
#include "server/ui/overlay/canvas.h"
#include "server/ui/overlay/drawn_categories.h"

#define FIGURE_TEXT 16.0 // in points

enum { LEGEND_COLORS = 256 };

typedef struct Swatch {
    uint32_t color;
    SafeText name;
} Swatch;

typedef struct Legend {
    SafeText title; // without one there is no legend
    char units[96];
    bool log, dates;
    double range[2];
    bool follows_field; // the picture has the range, under the object's serial
    uint64_t serial;
    uint32_t colors[LEGEND_COLORS];
    uint32_t extremes[EXTREME_COUNT];
    unsigned given_extremes;
    bool categorical;
    size_t categories; // that are drawn; the first of them have swatches
    Swatch swatches[MAX_SWATCHES];
} Legend;

// For a zeroed legend and an object with up-to-date stats. It stays empty if no numbers or texts
// give the colours. `area` names the unit that a density is over.
void legend_describe(Legend *legend, Object object, const char *area, DrawnCategories *drawn);
// At the top right, reaching no lower than `bottom`. Returns the width that it took.
double legend_draw(const Legend *legend, Canvas *canvas, double bottom);
