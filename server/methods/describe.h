// An object as `get` returns it.
#pragma once

#include "protocol/writer.h"
#include "renderer/model/instant.h"

// From any thread. `texture` is the id of its texture, or NULL.
void describe_object(Writer *result, const Instant *now, const Text *texture);
