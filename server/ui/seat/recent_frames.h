// Recent pictures, so that a click can land in the one that a person saw.
#pragma once

#include "renderer/frame/frame.h"

// A picture that someone may click on. Zeroed, it is none.
typedef struct ShownFrame {
    const Frame *frame; // it holds a reference
    uint64_t number, steps;
    bool lost; // it has no frame, though a person saw one, and no other may stand for it
} ShownFrame;

// `from` may be NULL, for none.
void shown_frame_set(ShownFrame *showing, const ShownFrame *from);

enum { MOST_REMEMBERED = 4096 };

// Zeroed, it is empty.
typedef struct RecentFrames {
    struct {
        ShownFrame showing;
        double time;
        size_t bytes; // about what it holds that the next does not
    } ring[MOST_REMEMBERED];
    size_t first, count, bytes;
    uint64_t last_number;
    bool lasting; // pictures stay as long as there is room, and not only for a second
} RecentFrames;

void recent_frames_finish(RecentFrames *history);
void recent_frames_add(RecentFrames *history, const ShownFrame *showing);
// NULL if it is too old.
const ShownFrame *recent_frames_find(RecentFrames *history, uint64_t number);
// Lets go of the pictures that came before this one.
void recent_frames_drop_before(RecentFrames *history, uint64_t number);
// Lets go of all but the newest `count`.
void recent_frames_keep_last(RecentFrames *history, size_t count);
// Lets go of what is too old, and returns the seconds until more is.
double recent_frames_expire(RecentFrames *history);
