// A user's marks and selection, drawn over the sprites.
#pragma once

#include "server/ui/inspect/inspection.h"
#include "server/ui/overlay/control_panel.h"

// Zeroed, there are none.
typedef struct Highlights {
    int mark_count;
    double marks[MAX_MARKS][3];  // in the world; NaN for one that is gone
    const SelectedNow *selected; // or NULL; it holds a reference
    size_t outline_count;        // of the rectangle or the lasso that is being drawn
    float outline[MAX_OUTLINE][2];
} Highlights;

void highlights_draw(const Highlights *highlights, Canvas *canvas);
