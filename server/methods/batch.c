#include "server/methods/batch.h"

#include "server/methods/dispatch.h"

// What a part's `part` is prepared as.
typedef struct Prepared {
    BatchPart *own;
    BatchPart *const *all; // of the last part, once it is joined
    size_t count;
} Prepared;

static Arg *part_of(const Call *call) {
    return call->method == METHOD_BATCH && call->args && arg_given(&call->args[BATCH_PART])
               ? &call->args[BATCH_PART]
               : NULL;
}

size_t call_batch_parts(const Call *call, BatchPart *const **parts) {
    const Prepared *prepared = part_of(call) ? part_of(call)->prepared : NULL;
    *parts = prepared ? prepared->all : NULL;
    return prepared ? prepared->count : 0;
}

static void part_finish(void *block) {
    BatchPart *part = block;
    message_finish(&part->message);
    mem_release(part->raw.block);
}

void batch_finish(Batch *batch) {
    for (size_t i = 0; i < batch->parts.count; i++)
        mem_release(batch->parts.items[i]);
    DYN_ARRAY_FINISH(&batch->parts);
    *batch = (Batch){0};
}

void batch_prepare(Call *call, Arena *arena, RawMessage raw, size_t values) {
    if (call->error.code || !part_of(call))
        return;
    call->inner_count = 0;
    Prepared *prepared = arena_alloc(arena, sizeof *prepared);
    BatchPart *part = prepared ? arena_hold(arena, mem_object(sizeof *part, part_finish)) : NULL;
    if (!part || !raw_message_keep(&part->raw, raw)) {
        error_set_no_memory(&call->error);
        return;
    }
    // Decoded calls point into their message, so these come from the bytes that are kept.
    Message *message = &part->message;
    message_decode(message, (const uint8_t *)part->raw.bytes.data, raw.bytes.size, values);
    change_prepare(&message->call, &message->arena, part->raw.block, raw.bytes.size);
    call->error = message->call.error;
    prepared->own = part;
    part_of(call)->prepared = prepared;
}

static void end_uploads(Multipart *multipart, Message *message) {
    for (size_t i = 0; i < message->call.inner_count; i++) {
        Call *call = &message->call.inner[i];
        multipart_join(multipart, call, &message->arena, NULL);
        if (!call->error.code && call_is_early_part(call)) {
            error_set(&call->error, ERROR_INVALID_ARGUMENT,
                      "part: a batch can hold only the last of an upload");
            multipart_finish(multipart);
        }
    }
}

static bool hand_over(Batch *batch, Call *call, Prepared *prepared, Arena *arena) {
    size_t total = 0;
    for (size_t i = 0; i < batch->parts.count; i++) {
        if (!arena_hold(arena, mem_retain(batch->parts.items[i])))
            return false;
        total += batch->parts.items[i]->message.call.inner_count;
    }
    call->inner = arena_alloc(arena, total * sizeof(Call));
    prepared->all = arena_hold(arena, mem_retain(batch->parts.items));
    if (!call->inner || !prepared->all)
        return false;
    for (; prepared->count < batch->parts.count; prepared->count++) {
        const Call *from = &prepared->all[prepared->count]->message.call;
        memcpy(call->inner + call->inner_count, from->inner, from->inner_count * sizeof(Call));
        call->inner_count += from->inner_count;
    }
    batch_finish(batch);
    return true;
}

static bool join(Batch *batch, Multipart *multipart, Call *call, Arena *arena) {
    Prepared *prepared = (Prepared *)part_of(call)->prepared;
    int index = arg_int(part_of(call)), count = (int)part_of(call)->number[1];
    if (!index) {
        batch_finish(batch);
        batch->count = count;
    }
    bool follows = batch->count == count && batch->parts.count == (size_t)index;
    if (!part_check_turn(index, count, follows, &call->error) ||
        !DYN_ARRAY_PUSH(&batch->parts, prepared->own))
        return false;
    mem_retain(prepared->own);
    end_uploads(multipart, &prepared->own->message);
    return index + 1 < count || hand_over(batch, call, prepared, arena);
}

void batch_join(Batch *batch, Multipart *multipart, Call *call, Arena *arena) {
    // A batch that could not be decoded may have been a part.
    if (call->method != METHOD_BATCH || (call->args && !part_of(call)))
        return;
    if (!call->error.code && !join(batch, multipart, call, arena) && !call->error.code)
        error_set_no_memory(&call->error);
    if (!call->error.code)
        return;
    batch_finish(batch);
    if (part_of(call)) // it may have held the upload's last part
        multipart_finish(multipart);
}
