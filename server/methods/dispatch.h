// The calls that change a scene. They know nothing of connections, so a recording replays through
// the same code as a live client.
#pragma once

#include "server/methods/camera.h"
#include "server/methods/transaction.h"

// Does the slow part, which needs no scene: converts columns and decodes images. Any thread may.
// Large columns may borrow from `bytes`, the reference-counted block of the message, which has
// `size` bytes. A failure becomes the error of the call, or of the inner call, that caused it.
void change_prepare(Call *call, Arena *arena, const void *bytes, size_t size);
// The same for a client's copy of its scene. That is never drawn, and the message is kept for
// sending in any case, so every large column borrows from it and is not read.
void change_prepare_for_mirror(Call *call, Arena *arena, const void *bytes, size_t size);
// Whether that may take long, although the message is small.
bool change_is_slow(const Call *call);

// Applies a prepared call whole, or sets its error and changes nothing. `result` may be NULL; it is
// left empty for nil.
bool change_apply(Scene *scene, Call *call, MsgpackWriter *result);

// False for a call that was refused, and for a `camera` or `clock` that only asks.
bool call_has_effect(const Call *call);
