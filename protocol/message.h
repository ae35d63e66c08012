// A scanned message, decoded into calls. Decoding touches no shared state, so any thread may do it.
#pragma once

#include "protocol/methods.h"

typedef struct Call {
    MethodId method; // METHOD_COUNT when it is unknown
    Text name;
    Arg *args;
    Error error;        // why it cannot be applied, or was not
    struct Call *inner; // of a batch
    size_t inner_count;
    const void *early_stats; // of its message, or NULL: see server/methods/streaming_stats.h
} Call;

// It points into the bytes that it was decoded from. Zeroed, it is empty.
typedef struct Message {
    bool request;
    uint64_t id;
    bool negative_id;
    Call call;
    Arena arena;
    msgpack_unpacked unpacked;
    size_t charged;
} Message;

// Reads only what comes before the arguments, which is how a message too large to keep is
// answered. False, with `call.error` set, if the bytes are not an RPC message.
bool message_decode_head(Message *message, const uint8_t *data, size_t size);
// As above for a whole message, of which the scan counted `values`. Any other fault leaves it true,
// and is the call's error.
bool message_decode(Message *message, const uint8_t *data, size_t size, size_t values);
// Whether these bytes begin a `remove`, which must work however little memory is left.
bool message_is_remove(const uint8_t *data, size_t size);
// A guess, from a message's first bytes alone, at the id that its call names. It is empty if there
// is none to be had so cheaply. An integer's digits are put in `digits`.
Text message_peek_id(const uint8_t *data, size_t size, char digits[10]);
void message_finish(Message *message);
