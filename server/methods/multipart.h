// Joins the parts of a `create`, `update` or `append`, so that it applies whole or not at all.
#pragma once

#include "base/dynamic_array.h"
#include "protocol/message.h"
#include "renderer/model/sprites.h"

// A message as it came, in the reference-counted block that holds it.
typedef struct RawMessage {
    Text bytes;
    const void *block;
} RawMessage;

// Retains the block, or copies the bytes if they have none. False when memory runs out.
bool raw_message_keep(RawMessage *kept, RawMessage raw);
// Refuses a `part` that is none, or unless it `follows` the one before.
bool part_check_turn(int index, int count, bool follows, Error *error);

typedef DYN_ARRAY(const Rows *) PieceList;

// What one connection has sent so far. Zeroed, it is empty.
typedef struct Multipart {
    Sprites *rows; // in no scene; NULL when it is empty
    Sprites *keys; // holds `keys` as its one column, or is NULL
    MethodId method;
    int next, count; // of its parts
    DYN_ARRAY(size_t) indices;
    // Of the arrays of `links` and `faces`, by key.
    PieceList pieces[ELEMENT_TABLE_COUNT][LINKS_SIZE_PX + 1];
    struct History *history; // or NULL
    DYN_ARRAY(RawMessage) messages;
} Multipart;

// For each prepared call, before change_apply(). It leaves alone a call that is no part. It keeps
// the rows of an early part, which then has no effect, and gives the last part the rows of all. A
// failure is the call's error, and empties `multipart`. `raw` is the call's message, which a
// recording needs, or else NULL; its block may be NULL.
void multipart_join(Multipart *multipart, Call *call, Arena *arena, const RawMessage *raw);
void multipart_finish(Multipart *multipart);

// Whether the call is a part that multipart_join() has not seen, and one that it has kept.
bool call_is_stray_part(const Call *call);
bool call_is_early_part(const Call *call);
// The messages of the parts before a last one, if they were given. Returns how many.
size_t call_earlier_messages(const Call *call, const RawMessage **messages);
