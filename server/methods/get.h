// An object as `get` returns it.
#pragma once

#include "protocol/msgpack_writer.h"
#include "renderer/model/animation.h"

// From any thread. `texture` is the id of its texture, or NULL.
void describe_object(MsgpackWriter *result, const AnimatedObject *now, const Text *texture);
