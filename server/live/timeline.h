// What users play, pause and scrub: a recording, a client's timeline, or else a live run's history,
// in which each has a place of their own. With none, playing and pausing work the scene clock.
#pragma once

#include "server/live/rewind.h"

// A client's timeline. Zeroed, there is none.
typedef struct ClientTimeline {
    ListNode link;
    double steps, step;
    double rate; // 0 if users cannot change it
    bool playing;
} ClientTimeline;

typedef enum TimelineKind {
    TIMELINE_IS_ABSENT,
    TIMELINE_IS_FROM_CLIENT,
    TIMELINE_IS_RECORDED,
    TIMELINE_IS_HISTORY,
} TimelineKind;

typedef struct Timeline {
    TimelineKind kind;
    bool playing, present; // the second is of a history
    double steps, step;    // `step` is -1 before a recording's first mark
    double first;          // the earliest step of a history
    double rate;           // while it plays; as in ClientTimeline
    double time, duration; // of a recording
    double fraction;       // of the way through
} Timeline;

// A change to the timeline. NAN leaves a member as it is.
typedef struct Seek {
    double step, time, playing, rate;
} Seek;

#define SEEK_NOTHING ((Seek){NAN, NAN, NAN, NAN})

// Applies the `timeline` calls of a call that the scene has accepted.
void timeline_apply(LiveScene *live, ClientTimeline *client, const Call *call);
void timeline_remove(LiveScene *live, ClientTimeline *client);

Timeline timeline_of(LiveScene *live, const Rewind *rewind);
bool timeline_seek(LiveScene *live, Rewind *rewind, Seek seek, Error *error);

// Playing from the end starts again.
Seek seek_playing(LiveScene *live, const Rewind *rewind, bool playing);
// It pauses too.
Seek seek_by_steps(LiveScene *live, const Rewind *rewind, int steps);
Seek seek_fraction(LiveScene *live, const Rewind *rewind, double fraction);
Seek seek_faster(LiveScene *live, const Rewind *rewind, double factor);
