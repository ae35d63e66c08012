// A copy of an object with other colours, sizes and filters, which shares its rows.
#pragma once

#include "base/error.h"
#include "renderer/model/sprites.h"

enum { AS_IN_SCENE = -1 };

// What a look changes in one object. It borrows, unless a Look holds it.
typedef struct ObjectLook {
    const Text *id;
    bool hidden, has_range;
    bool recolors;        // by the next, or with none to the style's one colour
    const Text *color_by; // a data column, or else "x", "y", "z" or "value"
    int colormap, norm;   // or AS_IN_SCENE
    double range[2];
    double scale;       // of its sizes
    const Where *where; // that its rows must pass too
} ObjectLook;

// The columns that any object may be coloured and filtered by, beside its data. The last is
// `value`, and the others are the parts of `position`.
enum { OWN_COLUMN_COUNT = 4, OWN_VALUE = 3 };
extern const char *const OWN_COLUMNS[OWN_COLUMN_COUNT];

// A new version, with up-to-date stats. NULL, with the error set, if the changes do not suit it.
const Sprites *restyled(Object object, const ObjectLook *changes, Error *error);
