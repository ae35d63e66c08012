// A scene's whole state among a recording's records, so that a seek need not replay from the start
// and damage has an end. It is the calls of the state encoder.
#pragma once

#include "server/record/block_reader.h"
#include "server/record/block_writer.h"
#include "server/scene/scene_state.h"

// About the bytes that are replayed in the time that it takes to load this state.
uint64_t keyframe_cost(const SceneState *state);
// The same for one record.
static inline uint64_t record_cost(uint64_t size) {
    return size + 1024;
}
// The cost of the records that should lie between two keyframes of this cost.
uint64_t keyframe_gap(uint64_t cost);

bool keyframe_write(BlockWriter *writer, const SceneState *state, double moment);
// From the reader's present place. After a failure the scene holds a part.
bool keyframe_load(BlockReader *reader, Scene *scene, Error *error);
