// Writes an object's style and transform as `get` returns them.
#pragma once

#include "protocol/msgpack_writer.h"
#include "renderer/model/animation.h"

// `texture` is the id of its texture, or NULL.
void write_style(MsgpackWriter *writer, const AnimatedObject *now, const Text *texture);
void write_transform(MsgpackWriter *writer, const AnimatedObject *now);
// One key's value, as it is stored.
void write_style_key(MsgpackWriter *writer, const Style *style, int key, const Text *texture);
// A new block. NULL, with the error set, if the tests are not sound.
const Where *where_decode(const Arg *arg, Error *error);
void write_where(MsgpackWriter *writer, const Where *where);
