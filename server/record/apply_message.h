// Applies stored messages to a scene, through the same code as a client's. They are not trusted.
#pragma once

#include "server/methods/batch.h"
#include "server/scene/scene.h"

// The calls of which only some parts have been replayed. Zeroed, there are none.
typedef struct Replay {
    Multipart multipart;
    Batch batch;
} Replay;

// `bytes` is a reference-counted block with one message, from which large columns may borrow. The
// error is the call's, or in a batch the first one.
bool replay_message(Replay *replay, Scene *scene, const uint8_t *bytes, size_t size, Error *error);
// Drops those calls.
void replay_finish(Replay *replay);

static inline bool replay_between_parts(const Replay *replay) {
    return replay->multipart.rows || replay->batch.count;
}
