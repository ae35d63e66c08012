// Moves a key's value between the wire and the member that its row of base/keys/scene_keys.h names.
#pragma once

#include "protocol/msgpack_writer.h"
#include "renderer/model/struct_reflection.h"

// A pointer takes the Arg's `prepared`.
void member_store(void *holder, Member member, const Arg *arg);
// Stores each key that the map sent.
void members_store(void *holder, const Member *members, const Arg *map);
void members_store_defaults(void *holder, const Member *members, const Key *keys);
// For numbers and texts. An infinite number, like an absent text, is nil.
void member_write(MsgpackWriter *writer, const void *holder, Member member, const Key *key);
// An array of some of them.
void write_texts(MsgpackWriter *writer, const StringTable *texts, size_t first, size_t count);
