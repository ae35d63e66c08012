// A view of a live run's past. It is one person's or one call's, and changes nothing for others.
#pragma once

#include "server/live/live_scene.h"

// Zeroed, it shows the present.
typedef struct Rewind {
    Scene *past;      // reference-counted, or NULL
    bool scrubbed;    // it shows a kept step, and not just the moment at which it was paused
    bool playing;     // through the kept steps
    double rate, due; // 0 for 1; the time at which to go on to the next
    uint64_t version; // rises with each change
} Rewind;

// Gives a past scene the present camera and frame size.
void past_scene_refresh(Scene *past, Scene *present);
// A reference-counted scene as it was at a kept step, refreshed. NULL, with the error set, if that
// is not kept or memory runs out.
Scene *past_scene_at(LiveScene *live, double step, Error *error);

void rewind_to_present(Rewind *rewind);
// Holds the present as it is now, unless the past is on show already.
bool rewind_pause(Rewind *rewind, LiveScene *live, Error *error);
// Goes to the kept step that is nearest. Where `step` is not kept, it is never the one on show, so
// that single steps get across gaps.
bool rewind_seek(Rewind *rewind, LiveScene *live, double step, Error *error);
// From a kept step it plays on through the others, and from a mere pause it returns at once.
void rewind_play(Rewind *rewind);
// Returns the seconds until it should be called again.
double rewind_poll(Rewind *rewind, LiveScene *live);

// What is on show.
static inline Scene *rewind_scene(const Rewind *rewind, LiveScene *live) {
    return rewind->past ? rewind->past : &live->scene;
}
