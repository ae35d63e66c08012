// Frames that were presented, kept so that a click is picked in the one that the user saw.
#pragma once

#include "base/linked_list.h"
#include "server/viewport/viewport.h"

// A frame as it was presented to a user. Zeroed, it is none.
typedef struct PresentedFrame {
    const Frame *frame;
    uint64_t number, steps;
    uint64_t version, camera_moves; // seat_version() and CameraMotion.moves, at the snapshot
    double height_in_points;
    OverlayLevel overlay;
    bool animated, sampled;
    bool lost; // it has no frame, though a user saw one, and no other may stand for it
} PresentedFrame;

// Copies `from`, or for NULL clears `to`, which holds a reference to its frame.
void presented_frame_set(PresentedFrame *to, const PresentedFrame *from);

// A first-in, first-out cache, limited in count, in age and to a share of the memory budget.
typedef struct FrameHistory {
    ListNode entries; // oldest first
    size_t count, bytes;
    double max_age; // in seconds; it may be infinite
} FrameHistory;

void frame_history_init(FrameHistory *history, double max_age);
// Evicts all but the newest `count`.
void frame_history_trim(FrameHistory *history, size_t count);
// It is not kept if memory runs out.
void frame_history_add(FrameHistory *history, const PresentedFrame *presented);
// NULL if it has been evicted.
const PresentedFrame *frame_history_find(FrameHistory *history, uint64_t number);
void frame_history_evict_before(FrameHistory *history, uint64_t number);
// Evicts what is too old, or all if memory is under pressure. Returns the seconds until more is too
// old.
double frame_history_expire(FrameHistory *history);
