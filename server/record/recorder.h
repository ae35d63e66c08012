// Turns calls into records, and appends them to a recording through base/async_writer.h.
#pragma once

#include "protocol/message.h"
#include "server/record/file_format.h"
#include "server/scene/scene.h"

typedef struct Recorder Recorder;

// Never overwrites a file. Positions are rounded to multiples of a `precision` that is not 0.
// `wake` is called, from any thread, as writes finish.
Recorder *recorder_open(const char *path, const Scene *scene, double precision,
                        void (*wake)(void *), void *context, Error *error);
// Writes what is left. False if any of the recording was lost.
bool recorder_close(Recorder *recorder);

// When a call was applied.
typedef struct Timestamp {
    double wall, time;
    uint64_t steps; // the count after it, if it marked any, or else 0
} Timestamp;

// Records what was accepted of a call that came as `message`. `block` holds that, or is NULL.
void recorder_add_call(Recorder *recorder, Timestamp timestamp, const Call *call, Text message,
                       const void *block);
// The same for a batch, with the camera that it left as one more call. A record of its own would
// come after the batch's step marks.
void recorder_add_batch_with_camera(Recorder *recorder, Timestamp timestamp, const Call *batch,
                                    const Scene *scene);
// The camera that a refit, or the call just added, has left, exactly as it is stored.
void recorder_add_camera_outcome(Recorder *recorder, const Scene *scene, RecordKind kind);
// These record a change that came from no call.
void recorder_add_camera(Recorder *recorder, const Scene *scene, RecordKind kind);
void recorder_add_rate(Recorder *recorder, const Scene *scene);
// Just after a call has been added, with all that it came to.
void recorder_add_keyframe_if_due(Recorder *recorder, Scene *scene);

// Bytes handed over so far, and how many of those no longer wait for the disk.
uint64_t recorder_queued(const Recorder *recorder);
uint64_t recorder_written(const Recorder *recorder);
// The wall time of the latest record.
double recorder_last_wall(const Recorder *recorder);
// Why it has stopped, or NULL.
const Error *recorder_failure(const Recorder *recorder);
