// Frame pacing and progressive refinement: a window draws at once for a change, but at a display's
// rate, and again in full detail and supersampled once it is still.
#pragma once

#include <stdbool.h>

#define FRAME_SECONDS (1.0 / 60)
// A camera or a picture is at rest after this long.
#define REST_SECONDS 0.3

typedef enum Redraw {
    REDRAW_NONE,
    REDRAW_CHANGED,      // the picture has changed
    REDRAW_FULL_DETAIL,  // the one on screen is a sample
    REDRAW_SUPERSAMPLED, // it can be supersampled
    REDRAW_HUD, // only the HUD's statistics have changed, and it is not yet at rest or is slow
} Redraw;

// Zeroed, nothing has been drawn.
typedef struct FramePacer {
    double last_start, last_change;
    bool sampled, supersampled, slow; // the picture on screen
} FramePacer;

// What to draw now. For nothing, `wait` gets the seconds until that may change.
Redraw frame_pacer_next(FramePacer *pacer, bool changed, bool hud_changed, double now,
                        double *wait);
// A picture is done that took so many seconds.
void frame_pacer_presented(FramePacer *pacer, Redraw redraw, bool sampled, double seconds,
                           double now);
