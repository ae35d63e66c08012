// Joins the parts of a `create`, `update` or `append`, so that it applies whole or not at all.
#pragma once

#include "base/dynamic_array.h"
#include "protocol/message.h"
#include "renderer/model/sprites.h"

// A message as it came, in the reference-counted block that holds it.
typedef struct Piece {
    Text bytes;
    const void *block;
} Piece;

// Retains the block, or copies the bytes if they have none. False when memory runs out.
bool raw_message_keep(Piece *kept, Piece raw);
// Refuses a `part` that is none, or unless it `follows` the one before.
bool part_check_turn(int index, int count, bool follows, Error *error);

// What one connection has sent so far. Zeroed, it is empty.
typedef struct Upload {
    Sprites *rows; // in no scene; NULL when it is empty
    MethodId method;
    int next, count; // of its parts
    VECTOR(size_t) indices;
    VECTOR(uint32_t) pairs;
    struct History *history; // or NULL
    VECTOR(Piece) messages;
} Upload;

// For each prepared call, before change_apply(). It leaves alone a call that is no part. It keeps
// the rows of an early part, which then has no effect, and gives the last part the rows of all. A
// failure is the call's error, and empties `multipart`. `raw` is the call's message, which a
// recording needs, or else NULL; its block may be NULL.
void upload_join(Upload *upload, Call *call, Arena *arena, const Piece *raw);
void upload_finish(Upload *upload);

// Whether the call is a part that upload_join() has not seen, and one that it has kept.
bool call_is_stray_part(const Call *call);
bool call_is_early_part(const Call *call);
// The messages of the parts before a last one, if they were given. Returns how many.
size_t call_earlier_messages(const Call *call, const Piece **messages);
