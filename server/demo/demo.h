// The built-in demo: an ordinary client, which talks to the server over its socket.
#pragma once

#include "protocol/msgpack_writer.h"

// Sends the scene, and returns once the server has it.
bool demo_send(const char *address, const char *token, Error *error);
// Writes the calls that make the scene.
void demo_write_scene(MsgpackWriter *writer);
