// Joins the parts of a `batch`, so that all its calls apply at one scene time.
#pragma once

#include "server/methods/multipart.h"

// A prepared part, which outlives its call. It is a reference-counted block.
typedef struct BatchPart {
    RawMessage raw;
    Message message;
} BatchPart;

// What one connection has sent so far. Zeroed, it is empty.
typedef struct Batch {
    DYN_ARRAY(BatchPart *) parts;
    int count; // of all its parts
} Batch;

// Both leave alone a call that is no part of a batch, and a failure is the call's error.

// Before change_prepare(), on any thread. It prepares the inner calls, and takes them out of the
// call. `raw` is the call's message, of which the scan counted `values`; its block may be NULL.
void batch_prepare(Call *call, Arena *arena, RawMessage raw, size_t values);
// Before change_apply(). It keeps an early part, and gives the last the inner calls of all. One of
// those may be the last part of `multipart`. A failure empties the batch.
void batch_join(Batch *batch, Multipart *multipart, Call *call, Arena *arena);
void batch_finish(Batch *batch);

// The parts that a last one was joined from, itself included. Returns how many, or 0 for any other.
size_t call_batch_parts(const Call *call, BatchPart *const **parts);
