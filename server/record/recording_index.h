// Where a recording's steps and keyframes are, and where it ends.
#pragma once

#include "base/dynamic_array.h"
#include "server/record/file_format.h"

typedef struct PlayPosition {
    uint64_t offset; // of the record that follows
    double moment;
} PlayPosition;

typedef struct StepMark {
    PlayPosition place;
    uint64_t count; // of the steps up to here
} StepMark;

typedef struct Keyframe {
    PlayPosition place;
    uint64_t saved_at; // in the file that has it
} Keyframe;

// Zeroed, it is empty.
typedef struct RecordingIndex {
    DYN_ARRAY(StepMark) marks; // `step.number` can skip numbers, so there may be fewer than steps
    DYN_ARRAY(Keyframe) keyframes;
    uint64_t steps;
    PlayPosition end;
} RecordingIndex;

// An entry that is out of order is passed over. False when memory runs out.
bool index_add(RecordingIndex *index, IndexEntry entry);
// Notes a record that starts at `offset`, in a keyframe that starts at `keyframe_at` if it is of
// one.
bool index_add_record(RecordingIndex *index, const StoredRecord *record, uint64_t offset,
                      uint64_t keyframe_at);
// A block of all its entries, or NULL when memory runs out.
IndexEntry *index_entries(const RecordingIndex *index, size_t *count);
void index_finish(RecordingIndex *index);

#define STEP_SECONDS (1.0 / 30) // for which each is shown, where steps are played with no clock
