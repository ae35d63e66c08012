// When a window draws: at once for a change, but at a display's pace, and again more finely once it
// is still.
#pragma once

#include <stdbool.h>

#define FRAME_SECONDS (1.0 / 60)
// A camera or a picture is at rest after this long.
#define REST_SECONDS 0.3

typedef enum Due {
    DUE_NOTHING,
    DUE_CHANGE,  // the picture has changed
    DUE_EXACT,   // the one on show is a sample
    DUE_SMOOTH,  // it can be supersampled
    DUE_FIGURES, // only the HUD's figures have changed, and it is not yet at rest or is slow
} Due;

// Zeroed, nothing has been drawn.
typedef struct Pacer {
    double last_start, last_change;
    bool sampled, smooth, slow; // the picture on show
} Pacer;

// What to draw now. For nothing, `wait` gets the seconds until that may change.
Due pacer_next(Pacer *pacer, bool changed, bool new_figures, double now, double *wait);
// A picture is done that took so many seconds.
void pacer_shown(Pacer *pacer, Due due, bool sampled, double seconds, double now);
