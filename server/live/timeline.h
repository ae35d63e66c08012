// What users play, pause and scrub: a recording, or else a timeline that a client offers. With
// neither, playing and pausing work the scene clock.
#pragma once

#include "server/live/live_scene.h"

// A client's timeline. Zeroed, it offers none.
typedef struct Offer {
    ListNode link;
    double steps, step;
    double rate; // 0 if users cannot change it
    bool playing;
} Offer;

typedef enum TimelineKind {
    TIMELINE_IS_ABSENT,
    TIMELINE_IS_OFFERED,
    TIMELINE_IS_RECORDED
} TimelineKind;

typedef struct Timeline {
    TimelineKind kind;
    bool playing;
    double steps, step;    // `step` is -1 before a recording's first mark
    double rate;           // while it plays; as in Offer
    double time, duration; // of a recording
    double share;          // of the way through
} Timeline;

// What a user asks for. NAN leaves a member as it is.
typedef struct Seek {
    double step, time, playing, rate;
} Seek;

#define SEEK_NOTHING ((Seek){NAN, NAN, NAN, NAN})

// Applies the `timeline` calls of a call that the scene has accepted.
void timeline_offer(LiveScene *live, Offer *offer, const Call *call);
void timeline_withdraw(LiveScene *live, Offer *offer);

Timeline timeline_of(const LiveScene *live);
bool timeline_seek(LiveScene *live, Seek seek, Error *error);

// Playing from the end starts again.
Seek seek_playing(const LiveScene *live, bool playing);
// It pauses too.
Seek seek_by_steps(const LiveScene *live, int steps);
Seek seek_share(const LiveScene *live, double share);
Seek seek_faster(const LiveScene *live, double factor);
