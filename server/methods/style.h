// Writes an object's style and transform as `get` returns them.
#pragma once

#include "protocol/writer.h"
#include "renderer/model/instant.h"

// `texture` is the id of its texture, or NULL.
void write_style(Writer *writer, const Instant *now, const Text *texture);
void write_transform(Writer *writer, const Instant *now);
