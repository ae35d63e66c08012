// Writes an object's style, transform and links as `get` returns them.
#pragma once

#include "protocol/writer.h"
#include "renderer/model/instant.h"

// `texture` is the id of its texture, or NULL.
void write_style(Writer *writer, const Instant *now, const Text *texture);
void write_transform(Writer *writer, const Instant *now);
void write_links(Writer *writer, const Links *links);
void write_where(Writer *writer, const Where *where);
