// Moves a `look` between the wire and a Look.
#pragma once

#include "protocol/msgpack_writer.h"
#include "server/viewport/viewport.h"

// A new look: `old`, but for the keys and the objects that the map has. The changes must suit the
// scene's objects, which must exist if it is `strict`. NULL, with the error set, otherwise.
Look *look_decode(const Look *old, const Arg *map, Scene *scene, bool strict, Error *error);
void write_look(MsgpackWriter *writer, const Look *look);
// As `view.clip` has them.
void write_planes(MsgpackWriter *writer, const double (*planes)[4], int count);
