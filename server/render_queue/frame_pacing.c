#include "server/render_queue/frame_pacing.h"

#include <math.h>

// A picture that takes longer than this is not supersampled.
#define SLOWEST_SMOOTHED 0.5

static Due wanted(const Pacer *pacer, bool changed, bool new_figures, bool resting) {
    if (changed)
        return DUE_CHANGE;
    if (pacer->sampled)
        return resting ? DUE_EXACT : DUE_NOTHING;
    if (resting && !pacer->slow && (!pacer->smooth || new_figures))
        return DUE_SMOOTH;
    return new_figures ? DUE_FIGURES : DUE_NOTHING;
}

Due pacer_next(Pacer *pacer, bool changed, bool new_figures, double now, double *wait) {
    double until_rest = pacer->last_change + REST_SECONDS - now;
    double until_turn = pacer->last_start + FRAME_SECONDS - now;
    Due due = wanted(pacer, changed, new_figures, until_rest <= 0);
    *wait = due ? until_turn : until_rest > 0 ? until_rest : INFINITY;
    if (!due || until_turn > 0)
        return DUE_NOTHING;
    // Timers are a millisecond coarse, so the pace is kept from the moment that a frame was due.
    pacer->last_start = fmax(pacer->last_start + FRAME_SECONDS, now - FRAME_SECONDS / 4);
    *wait = INFINITY;
    return due;
}

void pacer_shown(Pacer *pacer, Due due, bool sampled, double seconds, double now) {
    pacer->sampled = sampled;
    pacer->smooth = due == DUE_SMOOTH;
    if (due != DUE_SMOOTH)
        pacer->slow = seconds > SLOWEST_SMOOTHED;
    if (due == DUE_CHANGE)
        pacer->last_change = now;
}
