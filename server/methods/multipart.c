#include "server/methods/multipart.h"

#include "server/methods/column_args.h"
#include "server/methods/restore_history.h"

// What a part's `part` is prepared as.
typedef struct JoinedParts {
    bool early;
    size_t message_count;
    const Piece *messages;
} JoinedParts;

static bool is_edit(const Call *call) {
    return call->method < METHOD_COUNT && METHODS[call->method].edits;
}

static const Arg *part_of(const Call *call) {
    return is_edit(call) && call->args && arg_given(&call->args[EDIT_PART]) ? &call->args[EDIT_PART]
                                                                            : NULL;
}

static const JoinedParts *joined_of(const Call *call) {
    return part_of(call) ? part_of(call)->prepared : NULL;
}

bool call_is_stray_part(const Call *call) {
    return part_of(call) && !joined_of(call);
}

bool call_is_early_part(const Call *call) {
    return joined_of(call) && joined_of(call)->early;
}

size_t call_earlier_messages(const Call *call, const Piece **messages) {
    const JoinedParts *joined = joined_of(call);
    *messages = joined ? joined->messages : NULL;
    return joined ? joined->message_count : 0;
}

void upload_finish(Upload *upload) {
    for (size_t i = 0; i < upload->messages.count; i++)
        mem_release(upload->messages.items[i].block);
    mem_release(upload->rows);
    mem_release(upload->history);
    VECTOR_FINISH(&upload->indices);
    VECTOR_FINISH(&upload->pairs);
    VECTOR_FINISH(&upload->messages);
    *upload = (Upload){0};
}

bool part_check_turn(int index, int count, bool follows, Error *error) {
    if (index >= count)
        return INVALID(error, "part: expected [index, count] with the index below the count");
    return follows || INVALID(error,
                              "part: [%d, %d] does not follow the part before it, which failed or "
                              "was not sent; nothing has changed",
                              index, count);
}

static bool take_turn(Upload *upload, const Call *call, Error *error) {
    int index = arg_int(part_of(call)), count = (int)part_of(call)->number[1];
    Text id = call->args[EDIT_ID].text;
    if (!index) {
        upload_finish(upload);
        *upload = (Upload){.rows = sprites_create(), .method = call->method, .count = count};
        if (!upload->rows || !(upload->rows->id = text_copy(id)))
            return false;
    }
    bool follows = upload->rows && upload->next == index && upload->count == count &&
                   upload->method == call->method && text_equal(*upload->rows->id, id);
    if (!part_check_turn(index, count, follows, error))
        return false;
    upload->next++;
    return true;
}

static Arg *pairs_of(const Arg *args) {
    Arg *pairs = args[EDIT_LINKS].keys ? (Arg *)&args[EDIT_LINKS].keys[LINKS_PAIRS] : NULL;
    return pairs && pairs->prepared ? pairs : NULL;
}

static bool check_only_rows(const Arg *args, const Columns *columns, Error *error) {
    bool more = args[EDIT_STYLE].sent || args[EDIT_TRANSFORM].sent || arg_sent(&args[EDIT_OFFSET]);
    more |=
        columns->drops_data || args[EDIT_LINKS].sent != (pairs_of(args) ? 1U << LINKS_PAIRS : 0);
    more |= !history_has_only_rows(&args[EDIT_HISTORY]);
    for (const SentColumn *sent = columns->sent; sent < columns->end; sent++)
        more |= !sent->prepared;
    return !more || INVALID(error, "part: only the last part may hold anything but rows");
}

static bool add_rows(Sprites *rows, const Columns *columns, Error *error) {
    Selection added = {rows->count, columns->count, NULL};
    return columns_match(rows, columns, error) && rows_extend(rows, added.count) &&
           columns_write(rows, columns, added);
}

static bool add_lists(Upload *upload, const Arg *args) {
    const size_t *indices = args[EDIT_INDICES].prepared;
    const List *pairs = pairs_of(args) ? pairs_of(args)->prepared : NULL;
    for (size_t i = 0; indices && i < args[EDIT_INDICES].array.shape[0]; i++)
        if (!VECTOR_PUSH(&upload->indices, indices[i]))
            return false;
    for (size_t i = 0; pairs && i < pairs->count; i++)
        if (!VECTOR_PUSH(&upload->pairs, pairs->items[i]))
            return false;
    return history_extend(&upload->history, args[EDIT_HISTORY].prepared);
}

bool raw_message_keep(Piece *kept, Piece raw) {
    if (!mem_retain(raw.block))
        raw.block = raw.bytes.data = mem_copy(raw.bytes.data, raw.bytes.size);
    *kept = raw;
    return raw.block;
}

static bool keep_message(Upload *upload, Piece raw) {
    return VECTOR_RESERVE(&upload->messages, upload->messages.count + 1) &&
           raw_message_keep(&upload->messages.items[upload->messages.count++], raw);
}

static bool hand_over_lists(Upload *upload, Arg *args, Arena *arena, Error *error) {
    Arg *indices = &args[EDIT_INDICES], *pairs = pairs_of(args);
    if ((upload->indices.count && !arg_given(indices)) || (upload->pairs.count && !pairs))
        return INVALID(error, "%s: missing, but an earlier part has it",
                       upload->pairs.count && !pairs ? "links.pairs" : "indices");
    if (upload->history && !arg_given(&args[EDIT_HISTORY]))
        return INVALID(error, "history: missing, but an earlier part has it");
    if (upload->history &&
        !(args[EDIT_HISTORY].prepared = arena_hold(arena, mem_retain(upload->history))))
        return false;
    if (upload->indices.count) {
        indices->array.shape[0] = upload->indices.count;
        indices->prepared = arena_hold(arena, mem_retain(upload->indices.items));
        if (!indices->prepared)
            return false;
    }
    if (upload->pairs.count / 2 > LIMIT_LINKS)
        return FAIL(error, ERROR_LIMIT_EXCEEDED, "links.pairs: the limit is %d links", LIMIT_LINKS);
    if (!upload->pairs.count)
        return true;
    List *list = arena_hold(arena, list_create(upload->pairs.count));
    if (list)
        memcpy(list->items, upload->pairs.items, list->count * sizeof *list->items);
    pairs->prepared = list;
    return list;
}

static bool hand_over_messages(Upload *upload, JoinedParts *joined, Arena *arena) {
    for (size_t i = 0; i < upload->messages.count; i++)
        if (!arena_hold(arena, mem_retain(upload->messages.items[i].block)))
            return false;
    joined->message_count = upload->messages.count;
    joined->messages = arena_hold(arena, mem_retain(upload->messages.items));
    return joined->messages || !joined->message_count;
}

static bool join(Upload *upload, Call *call, Arena *arena, const Piece *raw) {
    Arg *args = call->args;
    Error *error = &call->error;
    Columns columns;
    JoinedParts *joined = arena_alloc(arena, sizeof *joined);
    if (!joined || !take_turn(upload, call, error) ||
        !columns_read(&columns, upload->rows, args, error))
        return false;
    args[EDIT_PART].prepared = joined;
    joined->early = upload->next < upload->count;
    if ((joined->early && !check_only_rows(args, &columns, error)) ||
        !add_rows(upload->rows, &columns, error) || !add_lists(upload, args))
        return false;
    if (joined->early)
        return !raw || keep_message(upload, *raw);
    return columns_take_all(&columns, upload->rows, arena, error) &&
           hand_over_lists(upload, args, arena, error) && hand_over_messages(upload, joined, arena);
}

void upload_join(Upload *upload, Call *call, Arena *arena, const Piece *raw) {
    // An edit that could not be decoded may have been a first part, which ends what came before.
    if (!part_of(call) && (!is_edit(call) || call->args))
        return;
    if (!call->error.code && !join(upload, call, arena, raw) && !call->error.code)
        error_set_no_memory(&call->error);
    if (call->error.code || !call_is_early_part(call))
        upload_finish(upload);
}
