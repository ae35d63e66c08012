#include "server/render_queue/frame_pacing.h"

#include <math.h>

// A picture that takes longer than this is not supersampled.
#define MAX_SUPERSAMPLED_SECONDS 0.5

static Redraw wanted(const FramePacer *pacer, bool changed, bool hud_changed, bool resting) {
    if (changed)
        return REDRAW_CHANGED;
    if (pacer->sampled)
        return resting ? REDRAW_FULL_DETAIL : REDRAW_NONE;
    if (resting && !pacer->slow && (!pacer->supersampled || hud_changed))
        return REDRAW_SUPERSAMPLED;
    return hud_changed ? REDRAW_HUD : REDRAW_NONE;
}

Redraw frame_pacer_next(FramePacer *pacer, bool changed, bool hud_changed, double now,
                        double *wait) {
    double until_rest = pacer->last_change + REST_SECONDS - now;
    double until_next_frame = pacer->last_start + FRAME_SECONDS - now;
    Redraw redraw = wanted(pacer, changed, hud_changed, until_rest <= 0);
    *wait = redraw ? until_next_frame : until_rest > 0 ? until_rest : INFINITY;
    if (!redraw || until_next_frame > 0)
        return REDRAW_NONE;
    // Timers are a millisecond coarse, so the pace is kept from the moment that a frame was due.
    pacer->last_start = fmax(pacer->last_start + FRAME_SECONDS, now - FRAME_SECONDS / 4);
    *wait = INFINITY;
    return redraw;
}

void frame_pacer_presented(FramePacer *pacer, Redraw redraw, bool sampled, double seconds,
                           double now) {
    pacer->sampled = sampled;
    pacer->supersampled = redraw == REDRAW_SUPERSAMPLED;
    if (redraw != REDRAW_SUPERSAMPLED)
        pacer->slow = seconds > MAX_SUPERSAMPLED_SECONDS;
    if (redraw == REDRAW_CHANGED)
        pacer->last_change = now;
}
