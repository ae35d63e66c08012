// What the C tests share. They need no socket and no GL.
#pragma once

#include "protocol/framing.h"
#include "server/methods/dispatch.h"
#include "server/methods/multipart.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(bool holds, const char *text, const char *file, int line) {
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    abort();
}

// Encodes values written as in JSON, but with single quotes and with spaces for commas and colons.
// `~` is nil, and a `#` before a number of rows gives that many positions as a typed map.
void encode(MsgpackWriter *writer, const char *text);

// Decodes, prepares and applies the bytes of one message, as the server would. Returns the call's
// error, or in a batch the first one.
Error apply_bytes(Scene *scene, const uint8_t *data, size_t size);
// The same, on a connection that may be sending a call in parts.
Error apply_part(Scene *scene, Multipart *multipart, const uint8_t *data, size_t size);
// The same, for a method and its arguments in the notation above.
Error apply(Scene *scene, const char *method, const char *arguments);
// All that `get` and the pixels tell of a scene, as a hash.
uint64_t scene_digest(Scene *scene);

// Calls that between them use every scene-changing method, as method and arguments.
extern const char *const SAMPLE_CALLS[][2];
extern const size_t SAMPLE_CALL_COUNT;
void encode_call(MsgpackWriter *writer, const char *method, const char *arguments);

// The file holds one keyframe, from its start.
bool keyframe_to_file(Scene *scene, FILE *file);
bool keyframe_from_file(Scene *scene, FILE *file);
