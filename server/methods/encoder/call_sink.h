// Where the encoder's calls go.
#pragma once

#include "protocol/msgpack_writer.h"

// Takes one whole message, a notification. The writer is reused once `take` returns, but the sink
// may retain the owners of its attachments, which are the scene's own chunks. False stops the
// encoder.
typedef struct CallSink {
    bool (*take)(void *context, const MsgpackWriter *message);
    void *context;
} CallSink;
